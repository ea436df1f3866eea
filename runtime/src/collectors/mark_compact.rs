//! Sliding mark-compact: the "Lisp 2" algorithm.
//!
//! Live objects slide to the start of the heap and keep their order, so all free words end up in
//! one piece and allocation stays a bump of `r15`. The invariant that shapes it: no object moves
//! until every pointer to it holds its new address.

use super::phases::Collection;
use crate::abi::memory_map::HEAP;
use crate::abi::{Address, Event, Phase};
use crate::heap::{Heap, Object, Worklist, roots};
use crate::machine::memory::{Refused, slot};
use crate::machine::step::announce;

pub fn collect(heap: &mut Heap, worklist: &mut Worklist) -> Result<(), Refused> {
    let collection = Collection::begin(heap);
    mark(&collection, worklist)?;
    let top = forward(&collection, heap);
    redirect(&collection, heap);
    compact(&collection, heap);
    heap.rewind(top);
    collection.finish();
    Ok(())
}

/// Wrong on purpose: objects move, and the pointers to them are left behind.
pub fn collect_without_redirecting(
    heap: &mut Heap,
    worklist: &mut Worklist,
) -> Result<(), Refused> {
    let collection = Collection::begin(heap);
    mark(&collection, worklist)?;
    let top = forward(&collection, heap);
    compact(&collection, heap);
    heap.rewind(top);
    collection.finish();
    Ok(())
}

/// Marks everything that the roots reach. The worklist stands in for recursion.
#[inline(never)]
fn mark(collection: &Collection, worklist: &mut Worklist) -> Result<(), Refused> {
    collection.enter(Phase::Mark);
    for (index, root) in roots::all().enumerate() {
        match Object::of(slot(root).get()) {
            Some(object) => shade(root, object, worklist)?,
            None if index < roots::NARRATED => announce(Event::Ignore { slot: root }),
            None => {}
        }
        while let Some(grey) = worklist.pop() {
            announce(Event::Scan { object: grey.address() });
            for field in grey.fields() {
                if let Some(object) = Object::of(slot(field).get()) {
                    shade(field, object, worklist)?;
                }
            }
        }
    }
    Ok(())
}

#[inline(always)]
fn shade(slot: Address, object: Object, worklist: &mut Worklist) -> Result<(), Refused> {
    if object.is_marked() {
        announce(Event::Seen { slot, object: object.address() });
    } else {
        object.mark();
        worklist.push(object)?;
        announce(Event::Mark { slot, object: object.address() });
    }
    Ok(())
}

/// Gives each marked object the next free address. Returns the end of the last.
#[inline(never)]
fn forward(collection: &Collection, heap: &Heap) -> Address {
    collection.enter(Phase::Forward);
    let (mut scan, mut free) = (HEAP, HEAP);
    for object in heap.marked_objects() {
        if scan < object.address() {
            announce(Event::Skip { from: scan, to: object.address(), free });
        }
        let words = object.words();
        object.forward_to(free);
        announce(Event::Forward { object: object.address(), to: free });
        scan = object.address().plus_words(words);
        free = free.plus_words(words);
    }
    if scan < heap.top() {
        announce(Event::Skip { from: scan, to: heap.top(), free });
    }
    free
}

/// Rewrites every pointer, on the stack and in live objects, to where its object is going.
#[inline(never)]
fn redirect(collection: &Collection, heap: &Heap) {
    collection.enter(Phase::Redirect);
    roots::all().for_each(redirect_slot);
    for object in heap.marked_objects() {
        object.fields().for_each(redirect_slot);
    }
}

#[inline(always)]
fn redirect_slot(address: Address) {
    let old = slot(address).get();
    if let Some(object) = Object::of(old) {
        let new = old.retarget(object.forwarding_address());
        slot(address).set(new);
        announce(Event::Redirect { slot: address, old, new });
    }
}

/// Moves the objects, lowest first, so that none lands on one that has yet to move.
#[inline(never)]
fn compact(collection: &Collection, heap: &Heap) {
    collection.enter(Phase::Compact);
    for object in heap.marked_objects() {
        let to = object.forwarding_address();
        object.unmark();
        object.move_to(to);
        announce(Event::Move { from: object.address(), to });
    }
}
