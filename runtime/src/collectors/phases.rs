//! Counts collections and announces their phases.

use crate::abi::memory_map::{HEAP, MILESTONE_COUNT, MILESTONES};
use crate::abi::{Address, Event, Milestone, Phase};
use crate::heap::Heap;
use crate::machine::TRACED;
use crate::machine::memory::{Variable, state};
use crate::machine::step::{announce, next_step};

/// A collection that is under way.
pub struct Collection {
    old_top: Address,
}

impl Collection {
    pub fn begin(heap: &Heap) -> Collection {
        state!(collections).update(|count| count + 1);
        if TRACED {
            state!(trace.collection_step).set(next_step());
        }
        Collection { old_top: heap.top() }
    }

    #[inline(never)]
    pub fn enter(&self, phase: Phase) {
        state!(phase).set(u64::from(phase.code()) + 1);
        if TRACED {
            record_milestone(phase);
        }
        announce(Event::Begin { phase, old_top: self.old_top });
    }

    pub fn finish(self) {
        self.enter(Phase::Done);
        state!(phase).set(0);
    }
}

fn record_milestone(phase: Phase) {
    let index = state!(trace.milestones).get();
    let offset = index % MILESTONE_COUNT * size_of::<Milestone>() as u64;
    Variable::at(MILESTONES.plus_bytes(offset as i64)).set(Milestone {
        step: next_step(),
        collection: state!(collections).get(),
        phase: phase.code().into(),
        used_words: state!(top).get().words_from(HEAP),
        heap_words: state!(heap_words).get(),
    });
    state!(trace.milestones).set(index + 1);
    state!(trace.phase_step).set(next_step());
}
