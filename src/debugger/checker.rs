//! Keeps track of the collections that the user has passed, and of any that was wrong.
//!
//! Checking is many times slower than running, so no move waits for it: a [`SecondRun`] does it.

use super::second_run::{Finding, Rerun, SecondRun, Task, not_checked};
use crate::engine::{Settled, largest_extent_words};
use garter_tracer::{Overview, Snapshot, Step};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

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

    pub fn is_awaited(&self) -> bool {
        self.awaited.is_some()
    }

    pub fn checked_to(&self) -> Step {
        self.checked_to
    }

    pub fn pass(&mut self, snapshot: &Snapshot, overview: &Overview) {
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

    pub fn is_trifle(&self) -> bool {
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
    pub fn listen(&mut self, patience: Duration) -> Option<String> {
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
