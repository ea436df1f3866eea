//! The slow path of allocation: when to collect, with which collector, and when to give up.

mod mark_compact;
mod phases;
mod sizing;

use crate::abi::memory_map::HEAP;
use crate::abi::{Collector, Event};
use crate::heap::{Heap, Worklist};
use crate::machine::memory::{Refused, config, state};
use crate::machine::step::announce;

pub struct Allocator {
    heap: Heap,
    worklist: Worklist,
}

pub enum OutOfMemory {
    /// The heap is as large as it may be.
    Full {
        needed_words: u64,
        free_words: u64,
        heap_words: u64,
    },
    Refused,
}

/// What one collection achieved.
pub struct Summary {
    pub used_words_before: u64,
    pub used_words_after: u64,
    pub heap_words: u64,
}

impl Allocator {
    pub const fn new() -> Allocator {
        Allocator { heap: Heap::new(), worklist: Worklist::new() }
    }

    pub fn start(&mut self) -> Result<(), Refused> {
        state!(top).set(HEAP);
        self.heap.grow_to(sizing::initial_words())?;
        self.set_limit();
        Ok(())
    }

    /// Leaves `needed_words` free at `r15`. `log` hears of any collection.
    pub fn reserve(&mut self, needed_words: u64, log: fn(Summary)) -> Result<(), OutOfMemory> {
        let free_words = self.heap.free_words();
        if needed_words > free_words {
            announce(Event::Full { needed_words, free_words });
            self.run_collector(log)?;
        } else {
            self.collect(true, log)?;
        }
        self.grow_for(needed_words)?;
        self.set_limit();
        let (free_words, heap_words) = (self.heap.free_words(), self.heap.size_words());
        if needed_words > free_words {
            return Err(OutOfMemory::Full { needed_words, free_words, heap_words });
        }
        Ok(())
    }

    /// Collects though the heap is not full.
    pub fn collect(&mut self, by_stress: bool, log: fn(Summary)) -> Result<(), Refused> {
        if collector() != Collector::None {
            announce(Event::Requested { by_stress });
        }
        self.run_collector(log)
    }

    fn run_collector(&mut self, log: fn(Summary)) -> Result<(), Refused> {
        let collect = match collector() {
            Collector::MarkCompact => mark_compact::collect,
            Collector::NoRedirect => mark_compact::collect_without_redirecting,
            Collector::None => return Ok(()),
        };
        let used_words_before = self.heap.used_words();
        collect(&mut self.heap, &mut self.worklist)?;
        let (used_words_after, heap_words) = (self.heap.used_words(), self.heap.size_words());
        log(Summary { used_words_before, used_words_after, heap_words });
        Ok(())
    }

    fn grow_for(&mut self, needed_words: u64) -> Result<(), Refused> {
        let old_words = self.heap.size_words();
        let new_words = sizing::wanted_words(&self.heap, needed_words);
        let fits = self.heap.used_words() + needed_words <= new_words;
        if new_words > old_words && fits {
            self.heap.grow_to(new_words)?;
            announce(Event::Grow { old_words, new_words });
        }
        Ok(())
    }

    fn set_limit(&self) {
        // Under stress nothing ever seems to fit, so every allocation comes to `reserve`.
        state!(limit).set(if config().stress != 0 { HEAP } else { self.heap.end() });
    }
}

impl From<Refused> for OutOfMemory {
    fn from(_: Refused) -> OutOfMemory {
        OutOfMemory::Refused
    }
}

fn collector() -> Collector {
    Collector::from_code(config().collector).unwrap_or(Collector::None)
}
