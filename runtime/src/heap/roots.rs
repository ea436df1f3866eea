//! Finds the program's frames, and in them the slots that hold values.
//!
//! Saved `rbp`s link the frames. The return address into each one selects the stack map that the
//! compiler wrote for that call, so no slot is ever guessed at.

use crate::abi::{Address, CallSite, RootRun};
use crate::machine::TRACED;
use crate::machine::memory::{Variable, config, state, table};

/// Only among this many roots is one that holds no pointer worth a step of its own.
pub const NARRATED: usize = 8;

#[derive(Clone, Copy)]
pub struct Frame {
    pub rbp: Address,
    pub call: &'static CallSite,
}

/// The address of every root, from the top of the stack down.
#[inline(always)]
pub fn all() -> impl Iterator<Item = Address> {
    frames().flat_map(|frame| {
        if TRACED {
            state!(trace.root_frame).set([frame.rbp, Address(frame.call.return_address.into())]);
        }
        frame.roots()
    })
}

/// The program's frames, innermost first. There are none unless the program called the runtime.
#[inline(always)]
pub fn frames() -> impl Iterator<Item = Frame> {
    let read = |address| Variable::<Address>::at(address).get();
    let entry_rsp = state!(entry_rsp).get();
    let innermost = (entry_rsp.0 != 0)
        .then(|| call_site(read(entry_rsp)))
        .flatten()
        .map(|call| Frame { rbp: state!(entry_rbp).get(), call });
    core::iter::successors(innermost, move |callee| {
        let return_address = read(callee.rbp.plus_words(1));
        // Deep stacks are mostly one call repeated.
        let repeated = return_address.0 == u64::from(callee.call.return_address);
        let call = if repeated { callee.call } else { call_site(return_address)? };
        Some(Frame { rbp: read(callee.rbp), call })
    })
}

impl Frame {
    #[inline(always)]
    pub fn roots(self) -> impl Iterator<Item = Address> {
        table::<RootRun>(self.call.roots).iter().flat_map(move |run| {
            let first = self.rbp.plus_bytes(run.rbp_offset_bytes.into());
            (0..run.slots).map(move |index| first.plus_words(index.into()))
        })
    }
}

/// `None` for `main`'s return address, which leads out of the program.
fn call_site(return_address: Address) -> Option<&'static CallSite> {
    let sites = table::<CallSite>(config().call_sites);
    let found = sites.binary_search_by_key(&return_address.0, |site| site.return_address.into());
    sites.get(found.ok()?)
}
