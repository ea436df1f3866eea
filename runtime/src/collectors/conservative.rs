//! Conservative mark-sweep, which does without stack maps.
//!
//! It takes any word of the stack that holds an object's address for a pointer. That is safe because
//! nothing moves, but a number or a stale word can keep garbage alive.

use super::free_list::{self, FreeList};
use super::marking;
use super::phases::Collection;
use super::plan::{Extent, Plan, Request, Room};
use crate::abi::memory_map::HEAP;
use crate::abi::{Address, Phase, Value};
use crate::heap::{Heap, Object, WordFlags, roots};
use crate::machine::memory::{Refused, slot};

pub struct Conservative {
    free: FreeList,
    /// During a collection, where objects start.
    starts: WordFlags,
}

impl Plan for Conservative {
    fn collect(&mut self, heap: &mut Heap, _request: Request) -> Result<Extent, Refused> {
        self.free.give_back(heap);
        let collection = Collection::begin(heap);
        collection.enter(Phase::Mark);
        self.mark_conservatively(heap)?;
        collection.enter(Phase::Sweep);
        self.free.sweep(heap);
        collection.finish_inexact(heap)?;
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

impl Conservative {
    pub const fn new() -> Conservative {
        Conservative { free: FreeList::new(), starts: WordFlags::new() }
    }

    #[inline(never)]
    fn mark_conservatively(&mut self, heap: &mut Heap) -> Result<(), Refused> {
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
    fn find_starts(&mut self, heap: &Heap) -> Result<(), Refused> {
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
