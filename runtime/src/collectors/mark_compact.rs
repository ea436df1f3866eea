//! Sliding mark-compact: the "Lisp 2" algorithm.
//!
//! Live objects slide to the start of the heap and keep their order, so all free words end up in
//! one piece and allocation stays a bump of `r15`. The invariant that shapes it: no object moves
//! until every pointer to it holds its new address.

use super::phases::Collection;
use super::plan::{Extent, Plan, Request};
use super::{copying, marking};
use crate::abi::memory_map::HEAP;
use crate::abi::{Address, Event, Phase};
use crate::heap::{Heap, Object, roots};
use crate::machine::memory::{Refused, slot};
use crate::machine::step::announce;

pub struct MarkCompact;

impl Plan for MarkCompact {
    fn collect(&mut self, heap: &mut Heap, _request: Request) -> Result<Extent, Refused> {
        let (collection, end) = (Collection::begin(heap), heap.top());
        mark(&collection, heap)?;
        let new_end = forward(&collection, heap, end);
        redirect(&collection, heap, end);
        compact(&collection, heap, end);
        rewind(heap, new_end);
        collection.finish(heap);
        Ok(Extent::Whole)
    }
}

impl MarkCompact {
    pub const fn new() -> MarkCompact {
        MarkCompact
    }
}

pub fn mark(collection: &Collection, heap: &mut Heap) -> Result<(), Refused> {
    collection.enter(Phase::Mark);
    marking::mark(&mut heap.worklist)
}

/// Gives each marked object below `end` the next free address. Returns the end of the last.
#[inline(never)]
pub fn forward(collection: &Collection, heap: &Heap, end: Address) -> Address {
    collection.enter(Phase::Forward);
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
pub fn redirect(collection: &Collection, heap: &Heap, end: Address) {
    collection.enter(Phase::Redirect);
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
pub fn compact(collection: &Collection, heap: &Heap, end: Address) {
    collection.enter(Phase::Compact);
    for object in heap.marked_objects(end) {
        let to = object.take_forwarding_address();
        object.unmark();
        object.move_to(to);
        announce(Event::Move { from: object.address(), to });
    }
}

/// Moves `r15` back to the end of the live objects. All the words above are free.
pub fn rewind(heap: &mut Heap, new_end: Address) {
    heap.release(new_end..heap.top());
    heap.set_run(new_end..heap.end());
    heap.set_used_words(new_end.words_from(HEAP));
}
