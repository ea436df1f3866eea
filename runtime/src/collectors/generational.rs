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
use super::phases::Collection;
use super::{Outcome, Plan, mark_compact, sizing};
use crate::abi::memory_map::{HEAP, MAX_GROWN_HEAP_WORDS, REMEMBERED};
use crate::abi::{Address, Event, Phase, Value};
use crate::heap::{Heap, WordFlags, note_written};
use crate::machine::memory::{WordStack, config, slot, state};
use crate::machine::step::announce;

/// Under stress, one collection in this many is major, so that both kinds are exercised.
const STRESS_MAJOR_EVERY: u64 = 8;

/// The nursery doubles, up to this, while more than one word in [`SURVIVAL`] outlives a collection.
const LARGEST_NURSERY_WORDS: u64 = 3 << 19;
const SURVIVAL: u64 = 32;

pub struct Generational {
    /// What suits the program. A small one stays in the cache; a large one gives objects time to die.
    nursery_words: u64,
    /// What the old objects may grow to before the next major collection.
    old_limit_words: u64,
    remembered: WordStack,
    /// Which slots those are, so that none is there twice.
    is_remembered: WordFlags,
}

impl Plan for Generational {
    fn collect(&mut self, heap: &mut Heap, thorough: bool) -> Outcome<bool> {
        close_run(heap);
        let nursery_words = heap.end().words_from(nursery_start());
        let lacks_reserve = nursery_start().words_from(old_end()) < nursery_words;
        let is_due = config().stress != 0
            && state!(collections).get() % STRESS_MAJOR_EVERY == STRESS_MAJOR_EVERY - 1;
        let is_major = thorough || lacks_reserve || self.is_cramped(heap, nursery_words) || is_due;
        let collection = Collection::begin(heap);
        state!(spaces.is_partial).set(u64::from(!is_major));
        let old_end =
            if is_major { self.major(&collection, heap)? } else { self.minor(&collection, heap) };
        state!(spaces.old_end).set(old_end);
        self.open_nursery(heap);
        heap.set_used_words(old_end.words_from(HEAP));
        if is_major {
            collection.finish(heap)
        } else {
            collection.finish_inexact(heap)?
        }
        Ok(is_major)
    }

    fn refill(&mut self, heap: &mut Heap, words: u64) -> Outcome<bool> {
        close_run(heap);
        if heap.top() <= nursery_start() {
            self.open_nursery(heap);
            let old_end = old_end();
            // Too large for the nursery, it is born old. With no young objects, it can point to none.
            if (heap.run_words() + 1..=heap.end().words_from(old_end)).contains(&words) {
                set_nursery_start(heap.end().plus_words(1));
                heap.set_run(old_end..old_end.plus_words(words));
            }
        }
        Ok(words <= heap.run_words())
    }

    fn barrier(&mut self, _heap: &mut Heap, address: Address, _old: Value) -> Outcome {
        let is_young =
            slot(address).get().heap_target().is_some_and(|target| target >= nursery_start());
        if is_young && address < nursery_start() && !self.is_remembered.replace(address, true) {
            note_written(REMEMBERED.plus_words(self.remembered.length()), 1);
            self.remembered.push(address.0)?;
            state!(spaces.remembered_count).set(self.remembered.length());
            announce(Event::Remember { slot: address });
        }
        Ok(())
    }

    fn adopt(&mut self, heap: &mut Heap, old_words: u64) -> Outcome {
        if old_words == 0 {
            state!(spaces.old_end).set(HEAP);
        }
        self.open_nursery(heap);
        self.is_remembered.cover(heap)
    }

    fn wanted_words(&mut self, heap: &Heap, needed_words: u64, was_thorough: bool) -> u64 {
        if is_small(heap) {
            return if was_thorough { sizing::wanted_words(heap, needed_words, 2) } else { 0 };
        }
        if was_thorough {
            // Room in proportion to what is live pays for the next major collection.
            let live = heap.used_words() + needed_words.min(MAX_GROWN_HEAP_WORDS);
            self.old_limit_words = live + (live / 2).max((2 * live).min(LARGEST_NURSERY_WORDS));
        }
        let nursery_words = self.nursery_words.max(sizing::stack_words());
        sizing::worthwhile(heap, needed_words, self.old_limit_words + 2 * nursery_words)
    }

    fn space_factor(&self) -> u64 {
        2
    }
}

impl Generational {
    pub const fn new() -> Generational {
        Generational {
            nursery_words: sizing::WORKING_WORDS,
            old_limit_words: 0,
            remembered: WordStack::new(REMEMBERED),
            is_remembered: WordFlags::new(),
        }
    }

    /// Each of these returns the new end of the old objects.
    #[inline(never)]
    fn minor(&mut self, collection: &Collection, heap: &mut Heap) -> Address {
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
        if new_end.words_from(old_end()) * SURVIVAL > self.nursery_words {
            self.nursery_words = LARGEST_NURSERY_WORDS.min(2 * self.nursery_words);
        }
        heap.release(young);
        new_end
    }

    fn major(&mut self, collection: &Collection, heap: &mut Heap) -> Outcome<Address> {
        while self.next_remembered().is_some() {}
        let end = heap.top().max(old_end());
        mark_compact::slide(collection, heap, end)
    }

    fn open_nursery(&self, heap: &mut Heap) {
        let free_words = heap.end().words_from(old_end());
        let with_reserve = (free_words / 2).min(self.preferred_nursery_words(heap));
        let words = if self.is_cramped(heap, with_reserve) { free_words } else { with_reserve };
        set_nursery_start(HEAP.plus_words(heap.size_words() - words));
        heap.set_run(nursery_start()..heap.end());
    }

    /// Whether a nursery of this size is too small to be worth a minor collection.
    fn is_cramped(&self, heap: &Heap, nursery_words: u64) -> bool {
        nursery_words * 2 < self.preferred_nursery_words(heap).max(4)
    }

    /// Every minor collection reads the whole stack, so a deep one needs a nursery to match.
    fn preferred_nursery_words(&self, heap: &Heap) -> u64 {
        let most = heap.size_words() / if is_small(heap) { 3 } else { 2 };
        self.nursery_words.max(sizing::stack_words()).min(most)
    }

    #[inline(always)]
    fn next_remembered(&mut self) -> Option<Address> {
        let address = Address(self.remembered.pop()?);
        self.is_remembered.replace(address, false);
        state!(spaces.remembered_count).set(self.remembered.length());
        Some(address)
    }
}

/// Counts an object that was born old among the old ones.
fn close_run(heap: &Heap) {
    if heap.top() < nursery_start() {
        state!(spaces.old_end).set(heap.top().max(old_end()));
    }
}

/// Then it is sized for being watched, and not for speed.
fn is_small(heap: &Heap) -> bool {
    heap.size_words() < 2 * sizing::WORKING_WORDS || config().stress != 0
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
