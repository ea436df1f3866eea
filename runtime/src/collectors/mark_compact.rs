//! Sliding mark-compact: the "Lisp 2" algorithm.
//!
//! Live objects slide to the start of the heap and keep their order, so all free words end up in
//! one piece and allocation stays a bump of `r15`. The invariant that shapes it: no object moves
//! until every pointer to it holds its new address.

use super::phases::Collection;
use super::{Outcome, Plan, collector, copying, marking};
use crate::abi::memory_map::HEAP;
use crate::abi::{Address, Collector, Event, Phase};
use crate::heap::{Heap, Object, roots};
use crate::machine::memory::slot;
use crate::machine::step::announce;

pub struct MarkCompact;

impl MarkCompact {
    pub const fn new() -> MarkCompact {
        MarkCompact
    }
}

impl Plan for MarkCompact {
    fn collect(&mut self, heap: &mut Heap, _thorough: bool) -> Outcome<bool> {
        let collection = Collection::begin(heap);
        let top = slide(&collection, heap, heap.top())?;
        heap.set_run(top..heap.end());
        heap.set_used_words(top.words_from(HEAP));
        collection.finish(heap);
        Ok(true)
    }

    fn refill(&mut self, heap: &mut Heap, words: u64) -> Outcome<bool> {
        Ok(words <= heap.run_words())
    }

    fn adopt(&mut self, heap: &mut Heap, _old_words: u64) -> Outcome {
        heap.set_run(heap.top()..heap.end());
        Ok(())
    }
}

/// Compacts the live objects below `end`, and returns where they now end.
pub fn slide(collection: &Collection, heap: &mut Heap, end: Address) -> Outcome<Address> {
    collection.enter(Phase::Mark);
    marking::mark(&mut heap.worklist)?;
    collection.enter(Phase::Forward);
    let top = forward(heap, end);
    // Leaving this out is wrong on purpose: objects move, and the pointers to them stay behind.
    if collector() != Collector::NoRedirect {
        collection.enter(Phase::Redirect);
        redirect(heap, end);
    }
    collection.enter(Phase::Compact);
    compact(heap, end);
    heap.release(top..end);
    Ok(top)
}

/// Gives each marked object the next free address. Returns the end of the last.
#[inline(never)]
fn forward(heap: &Heap, end: Address) -> Address {
    let (mut scan, mut free) = (HEAP, HEAP);
    for object in heap.marked_objects(end) {
        if scan < object.address() {
            announce(Event::Skip { from: scan, to: object.address(), free });
        }
        let words = object.words();
        object.forward_to(free);
        announce(Event::Forward { object: object.address(), to: free });
        scan = object.address().plus_words(words);
        free = free.plus_words(words);
    }
    if scan < end {
        announce(Event::Skip { from: scan, to: end, free });
    }
    free
}

/// Rewrites every pointer, on the stack and in live objects, to where its object is going.
#[inline(never)]
fn redirect(heap: &Heap, end: Address) {
    roots::all().for_each(redirect_slot);
    for object in heap.marked_objects(end) {
        object.fields().for_each(redirect_slot);
    }
}

#[inline(always)]
fn redirect_slot(address: Address) {
    if let Some(object) = Object::of(slot(address).get()) {
        copying::redirect(address, object.forwarding_address());
    }
}

/// Moves the objects, lowest first, so that none lands on one that has yet to move.
#[inline(never)]
fn compact(heap: &Heap, end: Address) {
    for object in heap.marked_objects(end) {
        let to = object.take_forwarding_address();
        object.unmark();
        object.move_to(to);
        announce(Event::Move { from: object.address(), to });
    }
}
