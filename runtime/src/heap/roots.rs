//! Finds the program's frames, and in them the slots and registers that hold values.
//!
//! Saved `rbp`s link the frames. The return address into each one selects the stack map that the
//! compiler wrote for that call, so no slot is ever guessed at.

use super::Object;
use crate::abi::memory_map::{STACK_BOTTOM, saved_register};
use crate::abi::{Address, CallSite, Event, RootRun};
use crate::machine::TRACED;
use crate::machine::memory::{Refused, Variable, config, slot, state, table};
use crate::machine::step::announce;

/// Only among this many roots is one that holds no pointer worth a step of its own.
const NARRATED: usize = 8;

#[derive(Clone, Copy)]
pub struct Frame {
    pub rbp: Address,
    pub call: &'static CallSite,
}

/// Calls `visitor` with each root that points to an object, from the top of the stack down.
#[inline(always)]
pub fn visit(
    mut visitor: impl FnMut(Address, Object) -> Result<(), Refused>,
) -> Result<(), Refused> {
    let mut count = 0;
    for frame in frames() {
        frame.publish();
        for root in frame.roots() {
            match Object::of(slot(root).get()) {
                Some(object) => visitor(root, object)?,
                None if count < NARRATED => announce(Event::Ignore { slot: root }),
                None => {}
            }
            count += 1;
        }
    }
    Ok(())
}

/// The address of every root.
#[inline(always)]
pub fn all() -> impl Iterator<Item = Address> {
    frames().inspect(|frame| frame.publish()).flat_map(Frame::roots)
}

/// The address of every word of the program's stack, root or not, and of the registers that are.
pub fn every_word() -> impl Iterator<Item = Address> {
    let mut next = state!(entry_rsp).get();
    frames().inspect(|frame| frame.publish()).flat_map(move |frame| {
        let end = frame.slots().last().map_or(frame.rbp, |last| last.plus_words(1).max(frame.rbp));
        let start = core::mem::replace(&mut next, end);
        frame
            .registers()
            .chain((0..end.words_from(start)).map(move |index| start.plus_words(index)))
    })
}

/// The depth of the program's stack. It is zero unless the program called the runtime.
pub fn stack_words() -> u64 {
    let rsp = state!(entry_rsp).get();
    if rsp.0 == 0 { 0 } else { STACK_BOTTOM.words_from(rsp) }
}

/// The program's frames, innermost first. There are none unless the program called the runtime.
#[inline(always)]
pub fn frames() -> impl Iterator<Item = Frame> {
    frames_from(state!(entry_rsp).get(), state!(entry_rbp).get())
}

/// Those of a collector of the user's own, if that has called the runtime in its turn.
pub fn collector_frames() -> impl Iterator<Item = Frame> {
    frames_from(state!(user.inner_rsp).get(), state!(user.inner_rbp).get())
}

#[inline(always)]
fn frames_from(rsp: Address, rbp: Address) -> impl Iterator<Item = Frame> {
    let read = |address| Variable::<Address>::at(address).get();
    let innermost =
        (rsp.0 != 0).then(|| call_site(read(rsp))).flatten().map(|call| Frame { rbp, call });
    core::iter::successors(innermost, move |callee| {
        let return_address = read(callee.rbp.plus_words(1));
        // Deep stacks are mostly one call repeated.
        let repeated = return_address.0 == u64::from(callee.call.return_address);
        let call = if repeated { callee.call } else { call_site(return_address)? };
        Some(Frame { rbp: read(callee.rbp), call })
    })
}

impl Frame {
    /// So that the debugger can name the roots that are visited next.
    #[inline(always)]
    pub fn publish(self) {
        if TRACED {
            state!(trace.root_frame).set([self.rbp, Address(self.call.return_address.into())]);
        }
    }

    #[inline(always)]
    pub fn roots(self) -> impl Iterator<Item = Address> {
        self.registers().chain(self.slots())
    }

    #[inline(always)]
    fn registers(self) -> impl Iterator<Item = Address> {
        let mut left = self.call.registers;
        core::iter::from_fn(move || {
            let number = (left != 0).then(|| left.trailing_zeros())?;
            left &= left - 1;
            Some(saved_register(number))
        })
    }

    #[inline(always)]
    fn slots(self) -> impl Iterator<Item = Address> {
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
