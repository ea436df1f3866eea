//! Mark-sweep, as in the Lox VM of Crafting Interpreters: mark what is live, and put the rest on a
//! free list. Nothing moves, so the heap can fragment.
//!
//! Because nothing moves, it can also do without stack maps. A conservative collection takes any
//! word of the stack that holds an object's address for a pointer. That is safe, but a number or a
//! stale word can keep garbage alive.

use super::free_list::{self, FreeList};
use super::phases::Collection;
use super::{Outcome, Plan, collector, marking};
use crate::abi::memory_map::HEAP;
use crate::abi::{Address, Collector, Phase, Value};
use crate::heap::{Heap, Object, WordFlags, roots};
use crate::machine::memory::slot;

pub struct MarkSweep {
    free: FreeList,
    /// During a conservative collection, where objects start.
    starts: WordFlags,
}

impl Plan for MarkSweep {
    fn collect(&mut self, heap: &mut Heap, _thorough: bool) -> Outcome<bool> {
        self.free.give_back(heap);
        let collection = Collection::begin(heap);
        collection.enter(Phase::Mark);
        let is_conservative = collector() == Collector::Conservative;
        if is_conservative {
            self.mark_conservatively(heap)?;
        } else {
            marking::mark(&mut heap.worklist)?;
        }
        collection.enter(Phase::Sweep);
        self.free.sweep(heap);
        if is_conservative {
            collection.finish_inexact(heap)?
        } else {
            collection.finish(heap)
        }
        Ok(true)
    }

    fn refill(&mut self, heap: &mut Heap, words: u64) -> Outcome<bool> {
        Ok(self.free.take(heap, words))
    }

    fn adopt(&mut self, heap: &mut Heap, old_words: u64) -> Outcome {
        self.free.adopt(heap, old_words);
        Ok(())
    }
}

impl MarkSweep {
    pub const fn new() -> MarkSweep {
        MarkSweep { free: FreeList::new(), starts: WordFlags::new() }
    }

    #[inline(never)]
    fn mark_conservatively(&mut self, heap: &mut Heap) -> Outcome {
        self.find_starts(heap)?;
        for word in roots::every_word() {
            let address = Address(slot(word).get().0 & !Value::TAG_MASK);
            if (HEAP..heap.end()).contains(&address) && self.starts.get(address) {
                marking::shade(word, Object::at(address), &mut heap.worklist)?;
                marking::drain(&mut heap.worklist, u64::MAX, marking::shade)?;
            }
        }
        Ok(())
    }

    /// Every word is in an object or a free piece, so the heap can be walked from its start.
    fn find_starts(&mut self, heap: &Heap) -> Outcome {
        self.starts.cover(heap)?;
        self.starts.clear(heap);
        let mut at = HEAP;
        while at < heap.end() {
            let free_words = free_list::size(at);
            self.starts.replace(at, free_words == 0);
            at = if free_words == 0 { Object::at(at).end() } else { at.plus_words(free_words) };
        }
        Ok(())
    }
}
