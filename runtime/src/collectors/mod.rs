//! The slow path of allocation: look for room, then collect, then grow, and only then fail.
//!
//! Compiled code bumps `r15` through one run of free words. A collector is a `Plan`: it finds the
//! next run, and it makes more by collecting. To add one, write its file and list it in `catalogue.rs`.
//! All decisions about sizes and timing are in [`sizing`].

mod any_plan;
mod conservative;
mod copying;
mod free_list;
mod generational;
mod immix;
mod incremental;
mod log;
mod mark_compact;
mod mark_sweep;
mod marking;
mod no_collector;
mod no_redirect;
mod phases;
mod plan;
mod semispace;
mod sizing;
pub mod user;

use crate::abi::{Address, Collector, Event, Value};
use crate::heap::Heap;
use crate::machine::memory::{Refused, chosen_collector};
use crate::machine::step::announce;
use crate::report::OutOfMemory;
use any_plan::AnyPlan;
use plan::{Extent, Request, Room};
use sizing::{growth, stress};

pub struct Allocator {
    heap: Heap,
    plan: AnyPlan,
}

impl Allocator {
    /// Leaves `needed_words` free at `r15`.
    pub fn reserve(&mut self, needed_words: u64) -> Result<(), OutOfMemory> {
        if stress::is_on() && self.plan.get().can_collect() {
            announce(Event::Requested { by_stress: true });
        } else if self.look_for_room(needed_words)? == Room::Found {
            return Ok(());
        } else {
            announce(Event::Full { needed_words, free_words: self.free_words() });
        }
        let mut extent = self.collect_and_resize(Request::Any, needed_words)?;
        while self.refill(needed_words)? == Room::NotFound {
            match extent {
                Extent::Partial => {
                    extent = self.collect_and_resize(Request::Whole, needed_words)?
                }
                Extent::Whole => self.grow_or_fail(needed_words)?,
            }
        }
        Ok(())
    }

    /// Collects though the heap is not full.
    pub fn collect(&mut self) -> Result<(), Refused> {
        if self.plan.get().can_collect() {
            announce(Event::Requested { by_stress: false });
            self.plan.get().collect(&mut self.heap, Request::Whole)?;
        }
        Ok(())
    }

    pub fn barrier(&mut self, slot: Address, old: Value) -> Result<(), Refused> {
        self.plan.get().barrier(&mut self.heap, slot, old)
    }

    pub const fn new() -> Allocator {
        Allocator { heap: Heap::new(), plan: AnyPlan::new(Collector::None) }
    }

    pub fn start(&mut self) -> Result<(), Refused> {
        self.plan = AnyPlan::new(chosen_collector());
        let plan = self.plan.get();
        self.heap.start(growth::initial_words(plan.space_factor()))?;
        plan.adopt(&mut self.heap, 0)
    }

    /// An incremental collection may end during a refill, and then the heap may be due to grow.
    fn look_for_room(&mut self, words: u64) -> Result<Room, Refused> {
        let was_collecting = phases::is_collecting();
        let room = self.refill(words)?;
        if was_collecting
            && !phases::is_collecting()
            && let Some(new_words) = self.plan.get().larger_size(&self.heap, words, Extent::Whole)
        {
            self.grow_to(new_words)?;
            return self.refill(words);
        }
        Ok(room)
    }

    fn collect_and_resize(
        &mut self,
        request: Request,
        needed_words: u64,
    ) -> Result<Extent, Refused> {
        let plan = self.plan.get();
        let extent = plan.collect(&mut self.heap, request)?;
        if let Some(new_words) = plan.larger_size(&self.heap, needed_words, extent) {
            self.grow_to(new_words)?;
        }
        Ok(extent)
    }

    /// For when even a whole collection has left no run that is long enough.
    fn grow_or_fail(&mut self, needed_words: u64) -> Result<(), OutOfMemory> {
        match growth::for_a_longer_run(&self.heap, needed_words, self.plan.get().space_factor()) {
            Some(new_words) => Ok(self.grow_to(new_words)?),
            None => Err(OutOfMemory::Full {
                needed_words,
                free_words: self.free_words(),
                heap_words: self.heap.size_words(),
            }),
        }
    }

    fn refill(&mut self, words: u64) -> Result<Room, Refused> {
        self.plan.get().refill(&mut self.heap, words)
    }

    fn grow_to(&mut self, new_words: u64) -> Result<(), Refused> {
        let old_words = self.heap.size_words();
        self.heap.grow_to(new_words)?;
        self.plan.get().adopt(&mut self.heap, old_words)?;
        announce(Event::Grow { old_words, new_words });
        Ok(())
    }

    fn free_words(&mut self) -> u64 {
        self.plan.get().usable_words(&self.heap).saturating_sub(self.heap.used_words())
    }
}
