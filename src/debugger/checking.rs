//! Keeps track of the collections that the user has passed, and tells them of any that was wrong.
//!
//! Checking is many times slower than running, so no move waits for it: a [`SecondRun`] does it.

use super::Debugger;
use super::movement::joined;
use super::second_run::{Finding, Rerun, SecondRun, Task, is_collecting, not_checked};
use crate::system::text::grouped;
use crate::view::scene::Panel;
use garter_tracer::{Overview, Snapshot, Step};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// How long to listen for the second run before looking at the keyboard again.
const MOMENT: Duration = Duration::from_millis(4);
/// A check that is over sooner than this is not worth a word on the screen.
const NOTICEABLE: Duration = Duration::from_millis(300);
/// When the user is this many times as far on as the last collection, checking is a trifle beside
/// their move. So the move waits for it, and the second run is closed, to be run again if need be.
const FAR_AHEAD_FACTOR: Step = 10_000;

pub struct Checker {
    /// While this is locked, the second run leaves the processor to the user's move.
    pub right_of_way: Arc<Mutex<()>>,
    /// The user has interrupted, and does not want to wait until they move again.
    pub is_put_off: bool,
    rerun: Rerun,
    second_run: Option<SecondRun>,
    /// Where the user was last.
    visited: Step,
    /// How far the second run has been asked to go, and how far it has gone.
    asked: Settled,
    checked_to: Step,
    /// In order of step. They are told again whenever the user passes them again.
    faults: Vec<(Step, String)>,
    awaited: Option<Passage>,
}

/// Steps that the user has passed, and has had no verdict on.
#[derive(Clone, Copy)]
struct Passage {
    after: Step,
    last: Step,
    since: Instant,
}

/// A step outside any collection, and how many are finished by then.
#[derive(Clone, Copy)]
struct Settled {
    step: Step,
    collections: u64,
}

impl Debugger {
    /// To be called when the user has moved, by whatever means.
    pub fn check_passed_collections(&mut self) {
        // Between two steps, the runtime's count of collections may be ahead of its phase.
        let here = self.snapshot();
        let at_step = (here.position().instruction > 0 && here.in_runtime())
            .then(|| self.timeline.snapshot_at(here.position().step).ok());
        self.checker.pass(&at_step.flatten().unwrap_or(here), self.timeline.overview());
    }

    /// Waits for the sentence about the first wrong collection that the user has passed.
    pub fn await_verdict(&mut self) -> Option<String> {
        let interrupt = self.interrupt();
        loop {
            let fault = self.checker.listen(MOMENT);
            if self.checker.awaited.is_none() {
                return fault;
            }
            if self.checker.is_put_off || interrupt.is_raised() {
                interrupt.clear();
                self.checker.is_put_off = true;
                let step = grouped(self.checker.checked_to);
                return Some(format!("The collections after step {step} are not checked yet."));
            }
        }
    }

    /// The verdict on a move, if waiting for it adds next to nothing to that move.
    pub(super) fn prompt_verdict(&mut self) -> Option<String> {
        (self.checker.is_trifle() && !self.checker.is_put_off).then(|| self.await_verdict())?
    }

    /// A note that is printed cannot be added to later, so it waits for the verdict.
    pub(super) fn with_verdict(&mut self, note: Option<String>) -> Option<String> {
        joined(note, self.await_verdict())
    }

    /// Puts the verdict on the screen, if it has come. False if none was awaited.
    pub(super) fn show_verdict(&mut self) -> bool {
        let was_awaited = self.checker.awaited.is_some();
        if let Some(fault) = self.checker.listen(MOMENT) {
            // A panel would cover what the lecturer has written.
            if self.view.caption.is_some() || self.view.title.is_some() || self.view.quiz.is_some()
            {
                self.notify(fault);
            } else {
                self.view.panel = Some(Panel::of_text("note", &fault));
            }
        }
        was_awaited
    }
}

impl Checker {
    pub fn new(rerun: Rerun, start: &Snapshot) -> Checker {
        let asked = Settled::at(start);
        Checker {
            right_of_way: Arc::default(),
            is_put_off: false,
            rerun,
            second_run: None,
            visited: asked.step,
            asked,
            checked_to: asked.step,
            faults: Vec::new(),
            awaited: None,
        }
    }

    pub fn is_behind(&self) -> bool {
        self.awaited.is_some_and(|passage| passage.since.elapsed() > NOTICEABLE)
    }

    fn pass(&mut self, snapshot: &Snapshot, overview: &Overview) {
        // The runtime checks a collector of the user's own by itself, and ends the run at a fault.
        if snapshot.program.user.is_some() {
            return;
        }
        let (here, settled) = (snapshot.position().step, Settled::at(snapshot));
        let mut after = std::mem::replace(&mut self.visited, here);
        if settled.collections > self.asked.collections {
            after = after.min(self.asked.step);
            let (limit, extent_words) = (settled.step, largest_extent_words(snapshot, overview));
            self.asked = settled;
            self.ask(Task { limit, extent_words, is_last_for_now: self.is_trifle() });
        }
        if after < here {
            let fresh = Passage { after, last: here, since: Instant::now() };
            let passage = self.awaited.get_or_insert(fresh);
            (passage.after, passage.last) = (passage.after.min(after), passage.last.max(here));
        }
        self.is_put_off = false;
    }

    fn is_trifle(&self) -> bool {
        self.asked.step < self.visited / FAR_AHEAD_FACTOR
    }

    fn ask(&mut self, task: Task) {
        let start = || SecondRun::start(self.rerun.clone(), self.right_of_way.clone());
        match self.second_run.take().map_or_else(start, Ok) {
            Ok(run) => self.second_run.insert(run).check_to(task),
            Err(cause) => {
                self.faults.push((task.limit, not_checked(task.limit, cause)));
                self.checked_to = task.limit;
            }
        }
    }

    /// The first fault in the awaited passage, if that is known within `patience`.
    fn listen(&mut self, patience: Duration) -> Option<String> {
        let Passage { after, last, .. } = self.awaited?;
        loop {
            let first = self.faults.get(self.faults.partition_point(|(step, _)| *step <= after));
            let fault = first.filter(|(step, _)| *step <= last);
            if fault.is_some() || self.checked_to >= last.min(self.asked.step) {
                self.awaited = None;
                return fault.map(|(_, sentence)| sentence.clone());
            }
            match self.second_run.as_ref()?.next_finding(patience)? {
                Finding::Fault(step, sentence) => self.faults.push((step, sentence)),
                Finding::CheckedTo(step) => self.checked_to = step,
            }
        }
    }
}

impl Settled {
    fn at(snapshot: &Snapshot) -> Settled {
        let is_under_way = is_collecting(snapshot);
        let trace = snapshot.moment.state.trace;
        Settled {
            // The latest phase is a collection's last, and there is nothing to check after it.
            step: if is_under_way {
                trace.collection_step.saturating_sub(1)
            } else {
                trace.phase_step
            },
            collections: snapshot.collections().saturating_sub(is_under_way.into()),
        }
    }
}

/// About the most words that a graph of the heap has had to cover so far. A heap never shrinks.
fn largest_extent_words(snapshot: &Snapshot, overview: &Overview) -> u64 {
    if !snapshot.program.collector.is_compact() {
        return snapshot.heap_words();
    }
    let passed = overview.milestones.iter().filter(|it| it.step <= snapshot.position().step);
    passed.map(|it| it.used_words).fold(snapshot.moment.state.spaces.used_before, u64::max)
}
