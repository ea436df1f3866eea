//! Cheney's breadth-first copying, for the collectors that copy.
//!
//! The copies themselves are the queue. Those below `scan` point only to copies; those from `scan`
//! to `free` may still point to the originals.

use crate::abi::{Address, Event};
use crate::heap::{Object, roots};
use crate::machine::TRACED;
use crate::machine::memory::{slot, state};
use crate::machine::step::announce;
use core::ops::Range;

pub struct Copier {
    /// Objects elsewhere stay where they are.
    condemned: Range<Address>,
    scan: Address,
    free: Address,
}

impl Copier {
    pub fn new(condemned: Range<Address>, to: Address) -> Copier {
        show_queue(to);
        Copier { condemned, scan: to, free: to }
    }

    #[inline(never)]
    pub fn forward_roots(&mut self) {
        let _infallible = roots::visit(|root, _| {
            self.forward(root);
            Ok(())
        });
    }

    /// Makes the pointer at `address` lead to the copy, making that first if there is none.
    #[inline(always)]
    pub fn forward(&mut self, address: Address) {
        let old = slot(address).get();
        let Some(object) =
            Object::of(old).filter(|object| self.condemned.contains(&object.address()))
        else {
            return;
        };
        let copy = object.copy_address().unwrap_or_else(|| {
            let to = self.free;
            self.free = to.plus_words(object.copy_to(to));
            to
        });
        redirect(address, copy);
    }

    /// Returns the end of the copies.
    #[inline(never)]
    pub fn scan(mut self) -> Address {
        while self.scan < self.free {
            let copy = Object::at(self.scan);
            show_queue(self.scan);
            announce(Event::Queue { scan: self.scan, free: self.free });
            copy.fields().for_each(|field| self.forward(field));
            self.scan = copy.end();
        }
        show_queue(Address(0));
        self.free
    }
}

/// Tells the debugger where the queue starts.
fn show_queue(start: Address) {
    if TRACED {
        state!(trace.queue_start).set(start);
    }
}

#[inline(always)]
pub fn redirect(address: Address, to: Address) {
    let old = slot(address).get();
    slot(address).set(old.retarget(to));
    announce(Event::Redirect { slot: address, old, new: old.retarget(to) });
}
