//! Checks a run's collections, on a timeline that is used for nothing else.
//!
//! Checking is many times slower than running, so the caller decides when and where it is done.

use super::movement::finish_collection;
use garter_runtime::abi::Phase;
use garter_tracer::{
    FoundFault, HeapState, Overview, Position, Result, RunChecker, Snapshot, Step, Timeline,
};

/// It only goes forward, so each collection is checked once.
pub struct CheckedRun {
    timeline: Box<dyn Timeline>,
    checker: RunChecker,
}

pub enum Problem {
    Fault(Box<FoundFault>),
    /// So there is no earlier heap to compare its result with.
    BeganBeforeRecording {
        collection: u64,
    },
}

/// A step outside any collection, and how many are finished by then.
#[derive(Clone, Copy)]
pub struct Settled {
    pub step: Step,
    pub collections: u64,
}

impl CheckedRun {
    /// Goes on from `checked_to`, if an earlier one has checked that far. `report` hears of each
    /// problem, with the step at which it shows.
    pub fn open(
        mut timeline: Box<dyn Timeline>,
        checked_to: Option<Step>,
        report: &mut impl FnMut(Step, Problem),
    ) -> Result<CheckedRun> {
        if let Some(step) = checked_to {
            timeline.seek(Position::at(step))?;
        } else if let Some(problem) = check_opening_collection(timeline.as_mut())? {
            report(timeline.snapshot().position().step, problem);
        }
        Ok(CheckedRun { timeline, checker: RunChecker::default() })
    }

    pub fn check_to(&mut self, limit: Step, report: &mut impl FnMut(Step, Problem)) -> Result<()> {
        while let Some(fault) = self.checker.run(self.timeline.as_mut(), limit)? {
            report(self.timeline.snapshot().position().step, Problem::Fault(Box::new(fault)));
        }
        Ok(())
    }
}

impl Settled {
    pub fn at(snapshot: &Snapshot) -> Settled {
        let is_under_way = is_collecting(snapshot);
        Settled {
            // The latest phase is a collection's last, and there is nothing to check after it.
            step: if is_under_way {
                snapshot.collection_step().saturating_sub(1)
            } else {
                snapshot.phase_step()
            },
            collections: snapshot.collections().saturating_sub(is_under_way.into()),
        }
    }
}

/// About the most words that a graph of the heap has had to cover so far. A heap never shrinks.
pub fn largest_extent_words(snapshot: &Snapshot, overview: &Overview) -> u64 {
    if !snapshot.program.collector.is_compact() {
        return snapshot.heap_words();
    }
    let passed = overview.milestones.iter().filter(|it| it.step <= snapshot.position().step);
    passed.map(|it| it.used_words).fold(snapshot.used_words_before(), u64::max)
}

/// A recording may open in a collection, whose beginning no search forward would come to.
fn check_opening_collection(timeline: &mut dyn Timeline) -> Result<Option<Problem>> {
    let start = timeline.snapshot();
    // The part of an incremental collection that can be compared is its sweep, which is still ahead.
    let is_marking = start.program.collector.is_incremental && start.phase() != Some(Phase::Sweep);
    if !is_collecting(&start) || is_marking || !finish_collection(timeline)? {
        return Ok(None);
    }
    let collection = start.collections();
    if start.position().step != start.collection_step() {
        return Ok(Some(Problem::BeganBeforeRecording { collection }));
    }
    let heap = HeapState::of(start);
    let fault = heap.fault_in(&HeapState::of(timeline.snapshot()));
    Ok(fault.map(|fault| Problem::Fault(Box::new(FoundFault { fault, heap, collection }))))
}

fn is_collecting(snapshot: &Snapshot) -> bool {
    snapshot.phase().is_some() && !snapshot.ends_collection()
}
