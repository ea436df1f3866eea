//! A generational collector, laid out as in Appel's "Simple Generational Garbage Collection and Fast
//! Allocation".
//!
//! ```text
//! [ old objects | reserve | nursery ]
//! ```
//!
//! Most objects die young, so a minor collection looks only at the nursery, and promotes its
//! survivors into the reserve, which must be at least as large. It must know of every old
//! field that points to a young object: the write barrier keeps those in the remembered set. When
//! the old objects leave too little room, a major collection mark-compacts the whole heap. That
//! needs no reserve, so until then the nursery has all the free words.

use super::copying::Copier;
use super::mark_compact;
use super::phases::Collection;
use super::plan::{Extent, Plan, Request, Room};
use super::sizing::nursery::{self, NurseryPolicy};
use crate::abi::memory_map::{HEAP, REMEMBERED};
use crate::abi::{Address, Event, Phase, Value};
use crate::heap::{Heap, WordFlags};
use crate::machine::memory::{Refused, WordStack, slot, state};
use crate::machine::step::announce;

pub struct Generational {
    /// The addresses of the old fields that point to young objects.
    remembered: WordStack,
    /// A flag for each of those fields, so that none is remembered twice.
    is_remembered: WordFlags,
    policy: NurseryPolicy,
}

impl Generational {
    /// Copies the live young objects to the end of the old ones.
    #[inline(never)]
    fn minor(&mut self, heap: &mut Heap) -> Result<Extent, Refused> {
        let collection = begin(heap, Extent::Partial);
        let young = nursery_start()..heap.top().max(nursery_start());
        let mut copier = Copier::new(young.clone(), old_end());
        collection.enter(Phase::Roots);
        copier.forward_roots();
        collection.enter(Phase::Remembered);
        while let Some(address) = self.next_remembered() {
            copier.forward(address);
        }
        collection.enter(Phase::Scan);
        let new_end = copier.scan();
        heap.release(young);
        self.policy.note_promoted(new_end.words_from(old_end()));
        self.make_survivors_old(heap, new_end);
        collection.finish_inexact(heap)?;
        Ok(Extent::Partial)
    }

    /// Mark-compacts the old and the young objects together.
    fn major(&mut self, heap: &mut Heap) -> Result<Extent, Refused> {
        let (collection, end) = (begin(heap, Extent::Whole), heap.top().max(old_end()));
        while self.next_remembered().is_some() {}
        mark_compact::mark(&collection, heap)?;
        let new_end = mark_compact::forward(&collection, heap, end);
        mark_compact::redirect(&collection, heap, end);
        mark_compact::compact(&collection, heap, end);
        heap.release(new_end..end);
        self.make_survivors_old(heap, new_end);
        collection.finish(heap);
        Ok(Extent::Whole)
    }
}

impl Plan for Generational {
    fn collect(&mut self, heap: &mut Heap, request: Request) -> Result<Extent, Refused> {
        include_objects_born_old(heap);
        let nursery_words = heap.end().words_from(nursery_start());
        let has_reserve = nursery_start().words_from(old_end()) >= nursery_words;
        if request == Request::Whole
            || !has_reserve
            || self.policy.prefers_major(heap, nursery_words)
        {
            self.major(heap)
        } else {
            self.minor(heap)
        }
    }

    fn barrier(&mut self, _heap: &mut Heap, address: Address, _old: Value) -> Result<(), Refused> {
        let is_young =
            slot(address).get().heap_target().is_some_and(|target| target >= nursery_start());
        if is_young && address < nursery_start() && !self.is_remembered.replace(address, true) {
            self.remembered.push(address.0)?;
            state!(spaces.remembered_count).set(self.remembered.length());
            announce(Event::Remember { slot: address });
        }
        Ok(())
    }

    fn refill(&mut self, heap: &mut Heap, words: u64) -> Result<Room, Refused> {
        include_objects_born_old(heap);
        if heap.top() <= nursery_start() {
            self.open_nursery(heap);
            let old_end = old_end();
            // An object that is too large for the nursery is born old. The nursery is empty here,
            // so none of its fields needs to be remembered.
            if (heap.run_words() + 1..=heap.end().words_from(old_end)).contains(&words) {
                set_nursery_start(heap.end().plus_words(1));
                heap.set_run(old_end..old_end.plus_words(words));
            }
        }
        Ok(Room::in_current_run(heap, words))
    }

    fn adopt(&mut self, heap: &mut Heap, old_words: u64) -> Result<(), Refused> {
        if old_words == 0 {
            state!(spaces.old_end).set(HEAP);
        }
        self.open_nursery(heap);
        self.is_remembered.cover(heap)
    }

    fn space_factor(&self) -> u64 {
        nursery::SPACE_FACTOR
    }

    fn larger_size(&mut self, heap: &Heap, needed_words: u64, extent: Extent) -> Option<u64> {
        self.policy.larger_size(heap, needed_words, extent)
    }
}

impl Generational {
    pub const fn new() -> Generational {
        Generational {
            remembered: WordStack::new(REMEMBERED),
            is_remembered: WordFlags::new(),
            policy: NurseryPolicy::new(),
        }
    }

    fn make_survivors_old(&self, heap: &mut Heap, old_end: Address) {
        state!(spaces.old_end).set(old_end);
        self.open_nursery(heap);
        heap.set_used_words(old_end.words_from(HEAP));
    }

    fn open_nursery(&self, heap: &mut Heap) {
        let words = self.policy.nursery_words(heap, heap.end().words_from(old_end()));
        set_nursery_start(HEAP.plus_words(heap.size_words() - words));
        heap.set_run(nursery_start()..heap.end());
    }

    #[inline(always)]
    fn next_remembered(&mut self) -> Option<Address> {
        let address = Address(self.remembered.pop()?);
        self.is_remembered.replace(address, false);
        state!(spaces.remembered_count).set(self.remembered.length());
        Some(address)
    }
}

fn begin(heap: &Heap, extent: Extent) -> Collection {
    let collection = Collection::begin(heap);
    state!(spaces.is_partial).set(u64::from(extent == Extent::Partial));
    collection
}

/// Moves the end of the old objects past any that the program has just allocated there.
fn include_objects_born_old(heap: &Heap) {
    if heap.top() < nursery_start() {
        state!(spaces.old_end).set(heap.top().max(old_end()));
    }
}

fn old_end() -> Address {
    state!(spaces.old_end).get()
}

fn nursery_start() -> Address {
    state!(spaces.nursery).get()
}

fn set_nursery_start(start: Address) {
    state!(spaces.nursery).set(start);
    state!(spaces.barrier_floor).set(start.0);
}
