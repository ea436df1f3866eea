//! Runs a program to its end with every collection verified, and says what was wrong if anything was.

use crate::failure::Result;
use crate::narrate::{self, Accusation};
use crate::recipe::{self, Job};
use garter_compiler::{Options, Purpose};
use garter_runtime::abi::{Event, Status};
use garter_tracer::{Budget, Happening, Interrupt, Live, Step, Stream, Timeline};
use std::time::{Duration, Instant};

pub struct Examination {
    /// At the fault, if there is one.
    pub timeline: Live,
    pub status: u8,
    /// A Tucan program may finish with any status.
    pub has_failed: bool,
    pub output: String,
    /// Without the runtime's report of a fault that `fault` explains.
    pub errors: String,
    pub collections: u64,
    pub fault: Option<Accusation>,
}

/// Fails with an interruption if the run itself takes longer than `patience`.
pub fn examine(job: &Job, patience: Option<Duration>) -> Result<Examination> {
    let options = Options { purpose: Purpose::Trace, ..job.options.clone() };
    let (interrupt, deadline) = (
        Interrupt::default(),
        std::rc::Rc::new(std::cell::Cell::new(patience.map(|it| Instant::now() + it))),
    );
    let (alarm, due) = (interrupt.clone(), deadline.clone());
    let watch_the_clock = move |_| {
        due.get().filter(|&due| Instant::now() > due).into_iter().for_each(|_| alarm.raise())
    };
    let executable = recipe::compile(&job.source, &options)?;
    let mut timeline =
        Live::launch(executable, Budget::default(), interrupt, Box::new(watch_the_clock))?
            .without_samples();
    let conviction = garter_tracer::check_run(&mut timeline, Step::MAX)?;
    deadline.set(None);

    let last = timeline.snapshot();
    let (status, mut fault) = match (conviction, last.happening()) {
        (Some(conviction), _) => {
            (Status::CollectorFault as u8, Some(Accusation::of_built_in(&conviction, &last)))
        }
        (None, Happening::Event(Event::Fail { status, .. })) => (status as u8, None),
        (None, _) => (job.options.dialect.exit_status(last.result()), None),
    };
    let [output, mut errors] =
        [Stream::Output, Stream::Error].map(|stream| last.text_since(stream, 0));
    if let Some(report) = last.failure_report().filter(|_| last.blames_own_collector()) {
        errors.truncate(errors.len().saturating_sub(report.len()));
        fault = Some(narrate::accusation(&garter_tracer::blame(&mut timeline)?, &last));
    }
    Ok(Examination {
        timeline,
        status,
        has_failed: last.status() == garter_tracer::Status::Failed,
        output,
        errors,
        collections: last.collections(),
        fault,
    })
}
