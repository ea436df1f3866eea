//! The slow path of allocation: when to collect, when to grow, and when to give up.
//!
//! Compiled code bumps `r15` through one run of free words. A collector is a [`Plan`]: it finds the
//! next run, and it makes more by collecting. To add one, write its file and list it in [`Plans`].

mod copying;
mod free_list;
mod generational;
mod immix;
mod incremental;
mod mark_compact;
mod mark_sweep;
mod marking;
pub mod own;
mod phases;
mod semispace;
mod sizing;

use crate::abi::{Address, Collector, Event, Value};
use crate::heap::Heap;
use crate::machine::memory::{Refused, config, state};
use crate::machine::step::announce;

type Outcome<T = ()> = Result<T, Refused>;

trait Plan {
    /// The heap has grown from `old_words`, or is new.
    fn adopt(&mut self, heap: &mut Heap, old_words: u64) -> Outcome;

    /// Gives the program a run of at least `words`, if there is one.
    fn refill(&mut self, heap: &mut Heap, words: u64) -> Outcome<bool>;

    /// Returns whether all garbage went, as it must if `thorough`.
    fn collect(&mut self, heap: &mut Heap, thorough: bool) -> Outcome<bool>;

    /// How many words of heap it takes to hold one of objects.
    fn space_factor(&self) -> u64 {
        1
    }

    /// The size to grow to after a collection, if that is larger. Only a thorough one says what is live.
    fn wanted_words(&mut self, heap: &Heap, needed_words: u64, was_thorough: bool) -> u64 {
        if was_thorough { sizing::wanted_words(heap, needed_words, self.space_factor()) } else { 0 }
    }

    /// The program has just replaced `old` in `slot`, with a word of at least the barrier's floor.
    fn barrier(&mut self, _heap: &mut Heap, _slot: Address, _old: Value) -> Outcome {
        Ok(())
    }
}

pub struct Allocator {
    heap: Heap,
    plans: Plans,
}

struct Plans {
    mark_compact: mark_compact::MarkCompact,
    mark_sweep: mark_sweep::MarkSweep,
    semispace: semispace::Semispace,
    generational: generational::Generational,
    immix: immix::Immix,
    incremental: incremental::Incremental,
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

impl Plans {
    fn chosen(&mut self) -> &mut dyn Plan {
        match collector() {
            Collector::MarkCompact | Collector::NoRedirect | Collector::None | Collector::Own => {
                &mut self.mark_compact
            }
            Collector::MarkSweep | Collector::Conservative => &mut self.mark_sweep,
            Collector::Semispace => &mut self.semispace,
            Collector::Generational => &mut self.generational,
            Collector::Immix => &mut self.immix,
            Collector::Incremental => &mut self.incremental,
        }
    }
}

impl Allocator {
    pub const fn new() -> Allocator {
        let plans = Plans {
            mark_compact: mark_compact::MarkCompact,
            mark_sweep: mark_sweep::MarkSweep::new(),
            semispace: semispace::Semispace,
            generational: generational::Generational::new(),
            immix: immix::Immix::new(),
            incremental: incremental::Incremental::new(),
        };
        Allocator { heap: Heap::new(), plans }
    }

    pub fn start(&mut self) -> Outcome {
        let plan = self.plans.chosen();
        self.heap.start(sizing::initial_words(plan.space_factor()))?;
        plan.adopt(&mut self.heap, 0)
    }

    /// Leaves `needed_words` free at `r15`.
    pub fn reserve(&mut self, needed_words: u64) -> Result<(), OutOfMemory> {
        let by_stress = config().stress != 0 && collector() != Collector::None;
        if by_stress {
            announce(Event::Requested { by_stress });
        } else if self.refill_on_the_way(needed_words)? {
            return Ok(());
        } else {
            announce(Event::Full { needed_words, free_words: self.free_words() });
        }
        let mut was_thorough = self.run_collector(false, needed_words)?;
        while !self.refill(needed_words)? {
            let factor = self.plans.chosen().space_factor();
            if !was_thorough {
                was_thorough = self.run_collector(true, needed_words)?;
            } else if !self.grow_to(sizing::words_for_a_larger_run(
                &self.heap,
                needed_words,
                factor,
            ))? {
                return Err(OutOfMemory::Full {
                    needed_words,
                    free_words: self.free_words(),
                    heap_words: self.heap.size_words(),
                });
            }
        }
        Ok(())
    }

    /// Collects though the heap is not full.
    pub fn collect(&mut self) -> Outcome {
        if collector() != Collector::None {
            announce(Event::Requested { by_stress: false });
            self.plans.chosen().collect(&mut self.heap, true)?;
        }
        Ok(())
    }

    pub fn barrier(&mut self, slot: Address, old: Value) -> Outcome {
        self.plans.chosen().barrier(&mut self.heap, slot, old)
    }

    fn refill(&mut self, words: u64) -> Outcome<bool> {
        self.plans.chosen().refill(&mut self.heap, words)
    }

    /// An incremental collection may end during a refill, and then the heap may be due to grow.
    fn refill_on_the_way(&mut self, words: u64) -> Outcome<bool> {
        let was_collecting = state!(phase).get() != 0;
        let found = self.refill(words)?;
        let has_ended = was_collecting && state!(phase).get() == 0;
        if has_ended && self.grow_to(sizing::wanted_words(&self.heap, words, 1))? {
            self.refill(words)
        } else {
            Ok(found)
        }
    }

    fn run_collector(&mut self, thorough: bool, needed_words: u64) -> Outcome<bool> {
        let plan = self.plans.chosen();
        let was_thorough =
            collector() == Collector::None || plan.collect(&mut self.heap, thorough)?;
        let wanted = plan.wanted_words(&self.heap, needed_words, was_thorough);
        self.grow_to(wanted)?;
        Ok(was_thorough)
    }

    /// False if that is no larger than it is.
    fn grow_to(&mut self, new_words: u64) -> Outcome<bool> {
        let old_words = self.heap.size_words();
        if new_words > old_words {
            self.heap.grow_to(new_words)?;
            self.plans.chosen().adopt(&mut self.heap, old_words)?;
            announce(Event::Grow { old_words, new_words });
        }
        Ok(new_words > old_words)
    }

    fn free_words(&mut self) -> u64 {
        let usable =
            self.heap.size_words() / if collector() == Collector::Semispace { 2 } else { 1 };
        usable.saturating_sub(self.heap.used_words())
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
