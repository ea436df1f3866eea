//! Counts, times and logs collections, and announces their phases.

use super::log;
use crate::abi::memory_map::{MILESTONE_COUNT, MILESTONES};
use crate::abi::{Address, Event, Milestone, Phase};
use crate::heap::Heap;
use crate::machine::TRACED;
use crate::machine::memory::{Refused, Variable, config, state};
use crate::machine::step::{announce, next_step};
use crate::machine::system;

/// A collection that is under way.
pub struct Collection {
    old_top: Address,
}

impl Collection {
    pub fn begin(heap: &Heap) -> Collection {
        state!(collections).update(|count| count + 1);
        let collection = Collection { old_top: heap.top() };
        collection.stop_the_world(heap);
        collection
    }

    /// The one that has begun, for a collector that cannot keep hold of it.
    pub fn resumed(heap: &Heap) -> Collection {
        Collection { old_top: heap.top() }
    }

    /// The program will not run again until the end, so the heap then can be compared with this one.
    pub fn stop_the_world(&self, heap: &Heap) {
        if TRACED {
            state!(trace.collection_step).set(next_step());
        }
        state!(spaces.used_before).set(heap.used_words());
        self.resume();
    }

    /// The program is about to run, though the collection is not over.
    pub fn pause(&self) {
        if state!(tally.is_kept).get() != 0 {
            let nanoseconds = system::nanoseconds() - state!(tally.paused_at).get();
            state!(tally.longest_pause).update(|longest| longest.max(nanoseconds));
            state!(tally.paused_at).set(0);
        }
    }

    pub fn resume(&self) {
        if state!(tally.is_kept).get() != 0 && state!(tally.paused_at).get() == 0 {
            state!(tally.paused_at).set(system::nanoseconds());
        }
    }

    #[inline(never)]
    pub fn enter(&self, phase: Phase) {
        state!(phase).set(u64::from(phase.code()) + 1);
        if TRACED {
            record_milestone(phase);
        }
        announce(Event::Begin { phase, old_top: self.old_top });
    }

    pub fn finish(self, heap: &Heap) {
        self.end();
        if config().log != 0 {
            log::after_exact(heap);
        }
    }

    /// In place of [`Collection::finish`], where garbage may have survived.
    pub fn finish_inexact(self, heap: &mut Heap) -> Result<(), Refused> {
        self.end();
        if config().log != 0 { log::after_inexact(heap) } else { Ok(()) }
    }

    fn end(self) {
        self.enter(Phase::Done);
        state!(phase).set(0);
        self.pause();
    }
}

pub fn is_collecting() -> bool {
    state!(phase).get() != 0
}

fn record_milestone(phase: Phase) {
    let index = state!(trace.milestones).get();
    let offset = index % MILESTONE_COUNT * size_of::<Milestone>() as u64;
    Variable::at(MILESTONES.plus_bytes(offset as i64)).set(Milestone {
        step: next_step(),
        collection: state!(collections).get(),
        phase: phase.code().into(),
        used_words: crate::heap::used_words(),
        heap_words: state!(heap_words).get(),
    });
    state!(trace.milestones).set(index + 1);
    state!(trace.phase_step).set(next_step());
}
