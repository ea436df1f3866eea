//! `garter grade`: a suite of programs against a collector, each beside a built-in one.

mod report;
mod suite;

pub use report::{json, junit, line, summary};
pub use suite::suite;

use crate::debugger::{WHOLE_RUN, record};
use crate::examine::{Examination, examine};
use crate::failure::{Failure, Result, cannot};
use crate::narrate::harmless;
use crate::recipe::{Job, Recipe};
use garter_compiler::{Dialect, Options, Purpose};
use garter_runtime::abi::{Collector, Status};
use garter_tracer::{Request, Step, Timeline};
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A recording takes in at most this many steps on each side of what went wrong.
const RECORDED_STEPS: Step = 10_000;

pub struct Grader {
    pub against: Collector,
    pub time_limit: Duration,
    pub recordings: PathBuf,
}

#[derive(Serialize)]
pub struct Mark {
    pub name: String,
    pub verdict: Verdict,
    /// One line, if it did not pass.
    pub message: Option<String>,
    /// `file:line` in the collector.
    pub place: Option<String>,
    pub report: Option<String>,
    pub recording: Option<PathBuf>,
    /// Whether the program ended in an error, as some tests are meant to.
    pub has_failed: bool,
    pub seconds: f64,
    pub collections: Option<u64>,
    /// Under the built-in collector, in a heap of the same size if it can manage with that.
    pub reference_collections: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    Fault,
    OutOfMemory,
    WrongResult,
    TimedOut,
}

impl Grader {
    /// A test that the built-in collector cannot run in time is the suite's mistake, and an error.
    pub fn mark(&self, name: &str, recipe: &Recipe) -> Result<Mark> {
        let job = recipe.job(Purpose::Run)?;
        let options =
            Options { collector: self.against, own_collector: None, ..job.options.clone() };
        // Only a hand-made heap prints addresses, and those differ from one collector to the next.
        let reference = (job.options.dialect != Dialect::Heap)
            .then(|| examine(&Job { source: job.source.clone(), options }, Some(self.time_limit)));
        let reference =
            reference.transpose().map_err(|failure| match failure.is_interruption() {
                true => Failure::Usage(format!(
                    "{name} is past the time limit even under {}",
                    self.against.name()
                )),
                false => failure,
            })?;
        let reference = reference
            .map(|Examination { status, output, collections, .. }| (status, output, collections));

        let began = Instant::now();
        let examination = match examine(&job, Some(self.time_limit)) {
            Err(failure) if failure.is_interruption() => None,
            other => Some(other?),
        };
        let mut mark = Mark {
            name: name.into(),
            verdict: Verdict::TimedOut,
            message: Some(format!(
                "it was still running after {} s",
                self.time_limit.as_secs_f64()
            )),
            place: None,
            report: None,
            recording: None,
            has_failed: examination.as_ref().is_some_and(|it| it.has_failed),
            seconds: began.elapsed().as_secs_f64(),
            collections: examination.as_ref().map(|it| it.collections),
            reference_collections: reference.as_ref().map(|(.., collections)| *collections),
        };
        if let Some(examination) = &examination {
            (mark.verdict, mark.message) =
                self.judge(examination, reference.map(|(status, output, _)| (status, output)));
            let fault = examination.fault.as_ref();
            (mark.place, mark.report) = (
                fault.and_then(|it| it.place.clone()),
                fault.map(|it| it.report(&job.debug_command())),
            );
        }
        if mark.verdict != Verdict::Passed {
            mark.recording = Some(self.record(name, &job, examination)?);
        }
        Ok(mark)
    }

    fn judge(
        &self,
        run: &Examination,
        reference: Option<(u8, String)>,
    ) -> (Verdict, Option<String>) {
        const OUT_OF_MEMORY: u8 = Status::OutOfMemory as u8;
        let (status, output) = reference.unwrap_or((0, run.output.clone()));
        let error = || {
            run.errors
                .lines()
                .find_map(|line| line.strip_prefix("error: "))
                .unwrap_or_default()
                .into()
        };
        let (verdict, message) = match &run.fault {
            Some(fault) => (Verdict::Fault, fault.headline.clone()),
            None if run.status == OUT_OF_MEMORY && status != OUT_OF_MEMORY => {
                (Verdict::OutOfMemory, error())
            }
            // How far a program gets before memory runs out is up to its collector.
            None if status == OUT_OF_MEMORY || (run.status, &run.output) == (status, &output) => {
                return (Verdict::Passed, None);
            }
            None => {
                let lines = |text: &str| {
                    text.lines()
                        .map(String::from)
                        .chain(["nothing more".into()])
                        .collect::<Vec<_>>()
                };
                let differing = lines(&run.output)
                    .into_iter()
                    .zip(lines(&output))
                    .find(|(got, wanted)| got != wanted);
                let (got, wanted) = differing
                    .unwrap_or((format!("status {}", run.status), format!("status {status}")));
                (
                    Verdict::WrongResult,
                    format!("it gave {got:.60}, and {} gave {wanted:.60}", self.against.name()),
                )
            }
        };
        (verdict, Some(harmless(&message)))
    }

    /// Round the step that is to blame, or else up to the end. A run with no end is recorded from its start.
    fn record(&self, name: &str, job: &Job, examination: Option<Examination>) -> Result<PathBuf> {
        std::fs::create_dir_all(&self.recordings)
            .map_err(cannot(format_args!("make {}", self.recordings.display())))?;
        let path = self.recordings.join(Path::new(name).with_added_extension("gtrace"));
        let (mut timeline, middle) = match examination {
            Some(Examination { timeline, fault, .. }) => {
                let middle = fault.map_or(timeline.snapshot().position().step, |fault| fault.step);
                (timeline, middle)
            }
            None => (job.launch()?, 0),
        };
        let (from, to) = (middle.saturating_sub(RECORDED_STEPS), middle + RECORDED_STEPS);
        record(
            &mut timeline,
            &path,
            Request { from, to, most_states: 10 * RECORDED_STEPS, ..WHOLE_RUN },
        )?;
        Ok(path)
    }
}
