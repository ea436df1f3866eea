//! Cheney's semispace collector.
//!
//! The program allocates in one half of the heap. A collection copies what is live to the other,
//! and the halves change roles. Garbage is never looked at, so it costs nothing; the price is that
//! half the heap is always empty.

use super::copying::Copier;
use super::phases::Collection;
use super::plan::{Extent, Plan, Request};
use crate::abi::memory_map::HEAP;
use crate::abi::{Address, Phase};
use crate::heap::Heap;
use crate::machine::memory::{Refused, state};
use core::ops::Range;

pub struct Semispace;

impl Plan for Semispace {
    fn collect(&mut self, heap: &mut Heap, _request: Request) -> Result<Extent, Refused> {
        let collection = Collection::begin(heap);
        let (from, to) = spaces();
        let mut copier = Copier::new(from.clone(), to.start);
        collection.enter(Phase::Roots);
        copier.forward_roots();
        collection.enter(Phase::Scan);
        let free = copier.scan();
        heap.release(from.start..heap.top());
        flip(heap, to, free);
        collection.enter(Phase::Flip);
        collection.finish(heap);
        Ok(Extent::Whole)
    }

    /// What is live stays put, in whichever of the new, larger halves holds it all.
    fn adopt(&mut self, heap: &mut Heap, _old_words: u64) -> Result<(), Refused> {
        let half = heap.size_words() / 2;
        // Until the lower half reaches past the live objects, the old boundary has to stand.
        if heap.top() <= HEAP.plus_words(half) {
            state!(spaces.upper_half).set(HEAP.plus_words(half));
            state!(spaces.from_space).set(HEAP);
        }
        heap.set_run(heap.top()..spaces().0.end);
        Ok(())
    }

    fn space_factor(&self) -> u64 {
        2
    }

    fn usable_words(&self, heap: &Heap) -> u64 {
        heap.size_words() / 2
    }
}

impl Semispace {
    pub const fn new() -> Semispace {
        Semispace
    }
}

/// From-space, then to-space. They are always the same size.
fn spaces() -> (Range<Address>, Range<Address>) {
    let boundary = state!(spaces.upper_half).get();
    let (lower, upper) = (HEAP..boundary, boundary..boundary.plus_words(boundary.words_from(HEAP)));
    if state!(spaces.from_space).get() == HEAP { (lower, upper) } else { (upper, lower) }
}

fn flip(heap: &mut Heap, to: Range<Address>, free: Address) {
    state!(spaces.from_space).set(to.start);
    if to.start == HEAP {
        // The heap may have grown while the live objects were in the way.
        state!(spaces.upper_half).set(HEAP.plus_words(heap.size_words() / 2));
    }
    heap.set_run(free..spaces().0.end);
    heap.set_used_words(free.words_from(to.start));
}
