//! Runs the program a second time, on a thread of its own, to check its collections.
//!
//! It only goes forward, so each collection is checked once, and the user's own timeline is never
//! disturbed.

use super::movement::finish_collection;
use crate::narrate::{self, grouped};
use garter_runtime::abi::{Collector, Phase};
use garter_tracer::{Conviction, Interrupt, Progress, Snapshot, Step, Timeline, Witness};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// Starts the same run again, on the thread that calls it.
pub type Rerun =
    Arc<dyn Fn(Interrupt, Progress) -> garter_tracer::Result<Box<dyn Timeline>> + Send + Sync>;

pub struct SecondRun {
    findings: Receiver<Finding>,
    interrupt: Interrupt,
    /// Where to say how far to go, and the thread that listens.
    running: Option<(Sender<Step>, JoinHandle<()>)>,
}

pub enum Finding {
    Fault(Step, String),
    CheckedTo(Step),
}

impl SecondRun {
    pub fn start(rerun: Rerun, right_of_way: Arc<Mutex<()>>) -> std::io::Result<SecondRun> {
        let ((limits, asked), (tell, findings)) = (mpsc::channel::<Step>(), mpsc::channel());
        let interrupt = Interrupt::default();
        let stop = interrupt.clone();
        let work = move || {
            garter_tracer::release_core();
            let open = || {
                let right_of_way = right_of_way.clone();
                rerun(stop.clone(), Box::new(move |_| drop(right_of_way.lock())))
            };
            let mut timeline = None;
            while let Ok(limit) = asked.recv() {
                let limit = asked.try_iter().last().unwrap_or(limit);
                let mut report = |step, sentence| _ = tell.send(Finding::Fault(step, sentence));
                if let Err(cause) = check(&mut timeline, open, limit, &mut report) {
                    report(limit, not_checked(limit, cause));
                }
                let _ = tell.send(Finding::CheckedTo(limit));
            }
        };
        let thread = thread::Builder::new().spawn(work)?;
        Ok(SecondRun { findings, interrupt, running: Some((limits, thread)) })
    }

    pub fn check_to(&self, limit: Step) {
        // Only a panic ends the thread early, and `next_finding` passes that on.
        self.running.iter().for_each(|(limits, _)| _ = limits.send(limit));
    }

    pub fn next_finding(&self, patience: Duration) -> Option<Finding> {
        match self.findings.recv_timeout(patience) {
            Err(RecvTimeoutError::Disconnected) => panic!("the checking thread has panicked"),
            received => received.ok(),
        }
    }
}

/// Waits for the thread, so that none of its processes outlives the session.
impl Drop for SecondRun {
    fn drop(&mut self) {
        if let Some((limits, thread)) = self.running.take() {
            drop(limits);
            self.interrupt.raise();
            let _ = thread.join();
        }
    }
}

/// Takes the second run on to `limit`, opening it first if need be.
fn check(
    timeline: &mut Option<Box<dyn Timeline>>,
    open: impl Fn() -> garter_tracer::Result<Box<dyn Timeline>>,
    limit: Step,
    report: &mut impl FnMut(Step, String),
) -> garter_tracer::Result<()> {
    let timeline = match timeline {
        Some(timeline) => timeline.as_mut(),
        None => {
            let timeline = timeline.insert(open()?).as_mut();
            if let Some(sentence) = check_opening_collection(timeline)? {
                report(timeline.snapshot().position().step, sentence);
            }
            timeline
        }
    };
    while let Some(conviction) = garter_tracer::check_run(timeline, limit)? {
        report(timeline.snapshot().position().step, narrate::fault(&conviction));
    }
    Ok(())
}

/// A recording may open in a collection, whose beginning no search forward would come to.
fn check_opening_collection(timeline: &mut dyn Timeline) -> garter_tracer::Result<Option<String>> {
    let start = timeline.snapshot();
    // The part of an incremental collection that can be compared is its sweep, which is still ahead.
    let is_marking =
        start.program.collector == Collector::Incremental && start.phase() != Some(Phase::Sweep);
    if !is_collecting(&start) || is_marking || !finish_collection(timeline)? {
        return Ok(None);
    }
    let collection = start.collections();
    if start.position().step != start.moment.state.trace.collection_step {
        return Ok(Some(format!(
            "Collection {collection} began before the recording did, so it cannot be checked."
        )));
    }
    let witness = Witness::of(start);
    let fault = witness.fault_in(&Witness::of(timeline.snapshot()));
    Ok(fault.map(|fault| narrate::fault(&Conviction { fault, witness, collection })))
}

pub fn is_collecting(snapshot: &Snapshot) -> bool {
    snapshot.phase().is_some() && !snapshot.ends_collection()
}

pub fn not_checked(limit: Step, cause: impl std::fmt::Display) -> String {
    format!("The collections before step {} could not all be checked: {cause}.", grouped(limit))
}
