//! Runs the program a second time, on a thread of its own, to check its collections.
//!
//! So the user's own timeline is never disturbed.

use crate::engine::{CheckedRun, Problem};
use crate::system::text::grouped;
use crate::view::narrate;
use garter_tracer::{Interrupt, Progress, Step, Timeline};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// Two graphs of the heap, the work of comparing them, and the second run's own heap.
const BYTES_A_HEAP_WORD: u64 = 64;

/// Starts the same run again, on the thread that calls it.
pub type Rerun =
    Arc<dyn Fn(Interrupt, Progress) -> garter_tracer::Result<Box<dyn Timeline>> + Send + Sync>;

pub struct SecondRun {
    findings: Receiver<Finding>,
    interrupt: Interrupt,
    /// Where to say how far to go, and the thread that listens.
    running: Option<(Sender<Task>, JoinHandle<()>)>,
}

pub struct Task {
    pub limit: Step,
    /// How large the heap gets on the way there.
    pub extent_words: u64,
    /// Its processes are not worth keeping afterwards.
    pub is_last_for_now: bool,
}

pub enum Finding {
    Fault(Step, String),
    CheckedTo(Step),
}

impl SecondRun {
    pub fn start(rerun: Rerun, right_of_way: Arc<Mutex<()>>) -> std::io::Result<SecondRun> {
        let ((tasks, asked), (tell, findings)) = (mpsc::channel::<Task>(), mpsc::channel());
        let interrupt = Interrupt::default();
        let stop = interrupt.clone();
        let work = move || {
            garter_tracer::give_way();
            let open = || {
                let right_of_way = right_of_way.clone();
                rerun(stop.clone(), Box::new(move |_| drop(right_of_way.lock())))
            };
            let (mut run, mut reached) = (None, None);
            while let Ok(task) = asked.recv() {
                let Task { limit, extent_words, is_last_for_now } =
                    asked.try_iter().last().unwrap_or(task);
                let mut report = |step, sentence| _ = tell.send(Finding::Fault(step, sentence));
                if !has_memory_for(extent_words) {
                    report(
                        limit,
                        not_checked(limit, "there is too little memory for so large a heap"),
                    );
                } else if let Err(cause) = check(&mut run, open, reached, limit, &mut report) {
                    report(limit, not_checked(limit, cause));
                }
                run.take_if(|_| is_last_for_now);
                reached = Some(limit);
                let _ = tell.send(Finding::CheckedTo(limit));
            }
        };
        let thread = thread::Builder::new().spawn(work)?;
        Ok(SecondRun { findings, interrupt, running: Some((tasks, thread)) })
    }

    pub fn check_to(&self, task: Task) {
        // Only a panic ends the thread early, and `next_finding` passes that on.
        if let Some((tasks, _)) = &self.running {
            let _ = tasks.send(task);
        }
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
        if let Some((tasks, thread)) = self.running.take() {
            drop(tasks);
            self.interrupt.raise();
            let _ = thread.join();
        }
    }
}

/// Takes the second run on to `limit`, opening it first if need be, at the step it had `reached`.
fn check(
    run: &mut Option<CheckedRun>,
    open: impl Fn() -> garter_tracer::Result<Box<dyn Timeline>>,
    reached: Option<Step>,
    limit: Step,
    report: &mut impl FnMut(Step, String),
) -> garter_tracer::Result<()> {
    let mut report = |step, problem| report(step, problem_text(problem));
    let run = match run {
        Some(run) => run,
        None => run.insert(CheckedRun::open(open()?, reached, &mut report)?),
    };
    run.check_to(limit, &mut report)
}

fn problem_text(problem: Problem) -> String {
    match problem {
        Problem::Fault(fault) => narrate::fault(&fault),
        Problem::BeganBeforeRecording { collection } => format!(
            "Collection {collection} began before the recording did, so it cannot be checked."
        ),
    }
}

/// Running out of memory would end the whole session, so that is asked first.
fn has_memory_for(extent_words: u64) -> bool {
    let bytes = extent_words.saturating_mul(BYTES_A_HEAP_WORD);
    // A limit on the address space shows only when it is asked for.
    let mut trial = Vec::<u8>::new();
    let is_allowed = trial.try_reserve_exact(bytes as usize).is_ok();
    drop(std::hint::black_box(trial));
    is_allowed && garter_tracer::available_bytes().is_none_or(|available| bytes <= available)
}

pub fn not_checked(limit: Step, cause: impl std::fmt::Display) -> String {
    format!("The collections before step {} could not all be checked: {cause}.", grouped(limit))
}
