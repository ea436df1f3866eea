//! Mark-sweep, as in the Lox VM of Crafting Interpreters: mark what is live, and put the rest on a
//! free list. Nothing moves, so the heap can fragment.

use super::free_list::FreeList;
use super::marking;
use super::phases::Collection;
use super::plan::{Extent, Plan, Request, Room};
use crate::abi::Phase;
use crate::heap::Heap;
use crate::machine::memory::Refused;

pub struct MarkSweep {
    free: FreeList,
}

impl Plan for MarkSweep {
    fn collect(&mut self, heap: &mut Heap, _request: Request) -> Result<Extent, Refused> {
        self.free.give_back(heap);
        let collection = Collection::begin(heap);
        collection.enter(Phase::Mark);
        marking::mark(&mut heap.worklist)?;
        collection.enter(Phase::Sweep);
        self.free.sweep(heap);
        collection.finish(heap);
        Ok(Extent::Whole)
    }

    fn refill(&mut self, heap: &mut Heap, words: u64) -> Result<Room, Refused> {
        Ok(self.free.take(heap, words))
    }

    fn adopt(&mut self, heap: &mut Heap, old_words: u64) -> Result<(), Refused> {
        self.free.adopt(heap, old_words);
        Ok(())
    }
}

impl MarkSweep {
    pub const fn new() -> MarkSweep {
        MarkSweep { free: FreeList::new() }
    }
}
