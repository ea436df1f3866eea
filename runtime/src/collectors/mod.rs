//! The slow path of allocation: when to collect, when to grow, and when to give up.
//!
//! Compiled code bumps `r15` through one run of free words. A collector is a [`Plan`]: it finds the
//! next run, and it makes more by collecting. To add one, write its file and list it in `catalogue.rs`.

mod copying;
mod free_list;
mod generational;
mod immix;
mod incremental;
mod log;
mod mark_compact;
mod mark_sweep;
mod marking;
mod phases;
mod semispace;
mod sizing;
pub mod user;

use crate::abi::{Address, Collector, Event, Value};
use crate::heap::Heap;
use crate::machine::memory::{Refused, config, state};
use crate::machine::step::announce;
use crate::report::OutOfMemory;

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
    plan: AnyPlan,
}

macro_rules! declare_plans {
    ($($(#[$doc:meta])* $variant:ident $name:literal $plan:ty, $phases:tt, $free:ident $traits:tt;)*) => {
        /// There is no allocator for a `Box<dyn Plan>`.
        enum AnyPlan { $($variant($plan),)* }

        impl AnyPlan {
            const fn new(collector: Collector) -> AnyPlan {
                match collector { $(Collector::$variant => AnyPlan::$variant(<$plan>::new()),)* }
            }

            fn get(&mut self) -> &mut dyn Plan {
                match self { $(AnyPlan::$variant(plan) => plan,)* }
            }
        }
    };
}
catalogue!(declare_plans);

impl Allocator {
    pub const fn new() -> Allocator {
        Allocator { heap: Heap::new(), plan: AnyPlan::new(Collector::None) }
    }

    pub fn start(&mut self) -> Outcome {
        self.plan = AnyPlan::new(collector());
        let plan = self.plan.get();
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
            let factor = self.plan.get().space_factor();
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
            self.plan.get().collect(&mut self.heap, true)?;
        }
        Ok(())
    }

    pub fn barrier(&mut self, slot: Address, old: Value) -> Outcome {
        self.plan.get().barrier(&mut self.heap, slot, old)
    }

    fn refill(&mut self, words: u64) -> Outcome<bool> {
        self.plan.get().refill(&mut self.heap, words)
    }

    /// An incremental collection may end during a refill, and then the heap may be due to grow.
    fn refill_on_the_way(&mut self, words: u64) -> Outcome<bool> {
        let was_collecting = state!(phase).get() != 0;
        let found = self.refill(words)?;
        let has_ended = was_collecting && state!(phase).get() == 0;
        let wanted =
            if has_ended { self.plan.get().wanted_words(&self.heap, words, true) } else { 0 };
        if self.grow_to(wanted)? { self.refill(words) } else { Ok(found) }
    }

    fn run_collector(&mut self, thorough: bool, needed_words: u64) -> Outcome<bool> {
        let plan = self.plan.get();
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
            self.plan.get().adopt(&mut self.heap, old_words)?;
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

fn collector() -> Collector {
    Collector::from_code(config().collector).unwrap_or(Collector::None)
}
