//! Runs a program with every collection verified, and says what was wrong if anything was.

mod exercise;

pub use exercise::{Coverage, Finding, SMALLEST_FAIR_HEAP_WORDS, exercise, is_too_small, probe};

use crate::recipe::Job;
use crate::system::failure::Result;
use crate::view::narrate::{self, FaultReport};
use garter_runtime::abi::{Event, Shortage, Status, Verdict};
use garter_tracer::{Happening, Live, RunChecker, Snapshot, Step, Stream, Timeline};
use std::time::{Duration, Instant};

/// The run is taken in stretches of about this long, and its output is passed on after each.
const STRETCH: Duration = Duration::from_millis(20);

pub struct Examination {
    /// At the fault, if there is one.
    pub timeline: Live,
    pub ending: Ending,
    pub work: Work,
}

pub enum Ending {
    /// A Tucan program may finish with any status.
    Finished(u8),
    /// With a run-time error, or out of memory.
    Failed { status: u8, report: String },
    /// The collector damaged the heap, or went wrong by itself.
    Fault(FaultReport),
    /// The collector ran out of memory with the heap full of garbage.
    Leak(FaultReport),
    /// It came to one of its [`Limits`], or nobody wanted more of its output.
    CutShort,
}

/// What a run has made the collector do.
#[derive(Clone, Copy, Default)]
pub struct Work {
    pub steps: Step,
    pub collections: u64,
    pub moved_objects: u64,
    /// Whether the collector has handed out words for a second time.
    pub has_reused: bool,
    /// Whether `collect` has been called, and has never asked for the roots.
    pub has_idle_collect: bool,
}

#[derive(Clone, Copy)]
pub struct Limits {
    /// Processor time, so that a busy machine does not count against the collector.
    pub time: Duration,
    pub steps: Step,
    pub collections: u64,
}

/// Takes a piece of the program's output. False if it wants no more.
pub type Listener<'a> = &'a mut dyn FnMut(Stream, &[u8]) -> Result<bool>;

/// `listener` gets all that the program writes, apart from a report that [`Ending`] has in its place.
pub fn examine(job: &Job, limits: Limits, listener: Listener) -> Result<Examination> {
    let (mut timeline, mut checker) = (job.launch()?.without_samples(), RunChecker::default());
    let (mut heard_bytes, mut stretch_steps) = ([0; 2], 4096);
    loop {
        let (began, from) = (Instant::now(), timeline.snapshot().position().step);
        let found_fault = checker.run(&mut timeline, limits.steps.min(from + stretch_steps))?;
        let is_quick = began.elapsed() < STRETCH;
        stretch_steps = if is_quick { stretch_steps * 2 } else { stretch_steps.div_ceil(2) };

        let mut is_wanted = true;
        for stream in [Stream::Output, Stream::Error] {
            let (heard, end) =
                (&mut heard_bytes[stream as usize], end_of_output(&timeline.snapshot(), stream));
            let mut listened = Ok(true);
            timeline.read_output(stream, std::mem::replace(heard, end)..end, &mut |bytes| {
                if matches!(listened, Ok(true)) {
                    listened = listener(stream, bytes);
                }
            })?;
            is_wanted &= listened?;
        }

        let last = timeline.snapshot();
        let work = Work::of(&last, &checker);
        let ending = match (found_fault, last.happening()) {
            (Some(found_fault), _) => Ending::Fault(FaultReport::of_built_in(&found_fault, &last)),
            _ if last.blames_user_collector() => {
                let fault_report =
                    narrate::fault_report(&garter_tracer::blame(&mut timeline)?, &last);
                match last.user_call().verdict {
                    Some(Verdict::Leak) => Ending::Leak(fault_report),
                    _ => Ending::Fault(fault_report),
                }
            }
            (None, Happening::Event(Event::Fail { status, .. })) => Ending::Failed {
                status: status as u8,
                report: last.failure_report().unwrap_or_default(),
            },
            _ if last.status() == garter_tracer::Status::Exited => {
                Ending::Finished(job.options.dialect.exit_status(last.result()))
            }
            _ if !is_wanted || limits.are_reached(&work, &timeline) => Ending::CutShort,
            _ => continue,
        };
        return Ok(Examination { timeline, ending, work });
    }
}

/// A [`Listener`] for a run whose output does not matter.
pub fn discard(_: Stream, _: &[u8]) -> Result<bool> {
    Ok(true)
}

impl Examination {
    pub fn fault(&self) -> Option<&FaultReport> {
        match &self.ending {
            Ending::Fault(fault_report) | Ending::Leak(fault_report) => Some(fault_report),
            _ => None,
        }
    }

    /// What the process would exit with.
    pub fn status(&self) -> u8 {
        match self.ending {
            Ending::Finished(status) | Ending::Failed { status, .. } => status,
            Ending::Fault(_) | Ending::Leak(_) => Status::CollectorFault as u8,
            Ending::CutShort => Status::Success as u8,
        }
    }

    pub fn is_out_of_memory(&self) -> bool {
        matches!(self.ending, Ending::Failed { status, .. } if status == Status::OutOfMemory as u8)
    }

    /// Why it ran out of memory, if that was not for the program's size.
    pub fn shortage(&self) -> Option<Shortage> {
        if let Ending::Failed { report, .. } = &self.ending {
            Shortage::in_report(report)
        } else {
            None
        }
    }

    /// Empty if it ended well.
    pub fn report(&self, job: &Job) -> String {
        match (&self.ending, self.fault()) {
            (Ending::Failed { report, .. }, _) => report.clone(),
            (_, Some(fault)) => fault.report(&job.debug_command()) + "\n",
            (_, None) => String::new(),
        }
    }
}

impl Work {
    fn of(last: &Snapshot, checker: &RunChecker) -> Work {
        let activity = last.activity();
        Work {
            steps: last.position().step,
            collections: last.collections(),
            moved_objects: checker.moved_objects + activity.moved_objects,
            has_reused: activity.reused_words > 0,
            has_idle_collect: activity.collects > 0 && activity.collects_with_roots == 0,
        }
    }
}

impl Limits {
    pub const NONE: Limits =
        Limits { time: Duration::MAX, steps: Step::MAX, collections: u64::MAX };

    fn are_reached(&self, work: &Work, timeline: &Live) -> bool {
        work.steps >= self.steps
            || work.collections >= self.collections
            || timeline.processor_time() >= self.time
    }
}

/// Where the report of a failure begins, or else the end of what has been written.
fn end_of_output(snapshot: &Snapshot, stream: Stream) -> u64 {
    match (snapshot.happening(), stream) {
        (Happening::Event(Event::Fail { report_offset, .. }), Stream::Error) => report_offset,
        _ => snapshot.written_bytes(stream),
    }
}
