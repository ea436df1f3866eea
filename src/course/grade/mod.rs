//! `garter grade`: a suite of programs against a collector, each beside a built-in one.

mod report;
mod suite;

pub use report::{json, junit, line, summary};
pub use suite::suite;

use crate::course::examine::{
    Ending, Examination, Finding, Limits, SMALLEST_FAIR_HEAP_WORDS, examine, exercise, is_too_small,
};
use crate::course::fuzz;
use crate::debugger::{WHOLE_RUN, record};
use crate::recipe::{Job, Recipe};
use crate::system::failure::{Failure, Result, cannot, refuse};
use crate::system::text::harmless;
use garter_compiler::{Dialect, Options, Purpose};
use garter_runtime::abi::{Collector, Shortage};
use garter_tracer::{Request, Step, Stream, Timeline};
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A recording takes in at most this many steps on each side of what went wrong.
const RECORDED_STEPS: Step = 2_000;
/// A test's output is compared this far.
const MOST_OUTPUT_BYTES: usize = 256 << 20;

pub struct Grader {
    pub against: Collector,
    pub time_limit: Duration,
    pub recordings: PathBuf,
}

#[derive(Default, Serialize)]
pub struct Mark {
    pub name: String,
    pub verdict: Verdict,
    /// One line, if it did not pass.
    pub message: Option<String>,
    /// `file:line` in the collector.
    pub place: Option<String>,
    pub report: Option<String>,
    pub recording: Option<PathBuf>,
    /// What else the reader should know, such as that the test was run in other heaps.
    pub notes: Vec<String>,
    /// Whether the program ended in an error, as some tests are meant to.
    pub has_failed: bool,
    /// Of processor time.
    pub seconds: f64,
    pub collections: Option<u64>,
    /// Under the built-in collector, in a heap of the same size if it can manage with that.
    pub reference_collections: Option<u64>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    #[default]
    Passed,
    Fault,
    Leak,
    Fragmented,
    OutOfMemory,
    WrongResult,
    TimedOut,
    /// The collector does not compile.
    Rejected,
    /// The test or the machine is at fault, and not the collector.
    NotMarked,
}

/// A run, with what it printed.
struct Trial {
    run: Examination,
    output: Vec<u8>,
}

impl Mark {
    pub fn rejected(name: &str, failure: &Failure) -> Mark {
        let is_compile_error = matches!(failure, Failure::Rejected(_));
        let verdict = if is_compile_error { Verdict::Rejected } else { Verdict::NotMarked };
        let report = is_compile_error.then(|| harmless(&failure.render(false)));
        Mark { verdict, report, ..Mark::not_marked(name, failure) }
    }

    fn not_marked(name: &str, failure: &Failure) -> Mark {
        let message = failure.message().lines().next().map(harmless);
        Mark { name: name.into(), verdict: Verdict::NotMarked, message, ..Mark::default() }
    }
}

impl Grader {
    pub fn mark(&self, name: &str, recipe: &Recipe) -> Mark {
        self.try_to_mark(name, recipe).unwrap_or_else(|failure| Mark::not_marked(name, &failure))
    }

    fn try_to_mark(&self, name: &str, recipe: &Recipe) -> Result<Mark> {
        self.mark_job(name, recipe.job(Purpose::Run)?)
    }

    fn mark_job(&self, name: &str, mut job: Job) -> Result<Mark> {
        let reference = self.reference(&job)?;
        let trial = self.try_job(&job)?;
        let mut mark = Mark {
            name: name.into(),
            has_failed: !matches!(trial.run.ending, Ending::Finished(_) | Ending::CutShort),
            seconds: trial.run.timeline.processor_time().as_secs_f64(),
            collections: Some(trial.run.work.collections),
            reference_collections: reference.as_ref().map(|it| it.run.work.collections),
            ..Mark::default()
        };
        let mut failure = self.judge(&trial, reference.as_ref());
        if let Some((verdict, _)) = failure
            && let Some(words) = fairer_heap_words(&job, verdict)?
        {
            let given = job.options.heap_words.replace(words).unwrap_or_default();
            let mut mark = self.mark_job(name, job)?;
            mark.notes.insert(0, format!(
                "note: run with --heap {words}, not {given}: a collector may count on {SMALLEST_FAIR_HEAP_WORDS} words"
            ));
            return Ok(mark);
        }
        let mut run = trial.run;
        if failure.is_none() {
            match exercise(&job, &run.work, true, || fuzz::finds_fault(&job.options))? {
                Finding::Sound(coverage) if coverage.collections == 0 => {
                    mark.notes.push("note: nothing can make this test collect".into())
                }
                Finding::Sound(coverage) => mark.collections = Some(coverage.collections),
                Finding::Fault(found) => {
                    mark.notes.push(found.0.how_it_differs(&job));
                    (job, run) = *found;
                    failure = judge_fault(&run);
                }
            }
        }
        let Some((verdict, message)) = failure else { return Ok(mark) };
        (mark.verdict, mark.message) = (verdict, Some(harmless(&message)));
        mark.place = run.fault().and_then(|fault| fault.place.clone());
        mark.report = run.fault().map(|fault| fault.report(&job.debug_command()));
        match self.record(name, run) {
            Ok(path) => mark.recording = Some(path),
            Err(failure) => mark.notes.push(format!("note: no recording: {}", failure.message())),
        }
        Ok(mark)
    }

    /// `None` for a hand-made heap, which prints addresses that differ from one collector to the next.
    fn reference(&self, job: &Job) -> Result<Option<Trial>> {
        if job.options.dialect == Dialect::Heap {
            return Ok(None);
        }
        let options =
            Options { collector: self.against, user_collector: None, ..job.options.clone() };
        let trial = self.try_job(&Job { source: job.source.clone(), options })?;
        if matches!(trial.run.ending, Ending::CutShort) {
            refuse!("this test is past the time limit even under {}", self.against.name());
        }
        Ok(Some(trial))
    }

    fn try_job(&self, job: &Job) -> Result<Trial> {
        let mut output = Vec::new();
        let limits = Limits { time: self.time_limit, ..Limits::NONE };
        let run = examine(job, limits, &mut |stream, bytes| {
            if stream == Stream::Output && output.len() < MOST_OUTPUT_BYTES {
                output.extend_from_slice(bytes);
            }
            Ok(true)
        })?;
        if run.shortage() == Some(Shortage::Refused) {
            refuse!("the operating system refused the test its memory: raise `ulimit -v`");
        }
        output.truncate(MOST_OUTPUT_BYTES);
        Ok(Trial { run, output })
    }

    /// What is wrong with `trial`, if anything is.
    fn judge(&self, trial: &Trial, reference: Option<&Trial>) -> Option<(Verdict, String)> {
        let run = &trial.run;
        let may_run_out = reference.is_some_and(|it| {
            it.run.is_out_of_memory() && it.output.iter().zip(&trial.output).all(|(a, b)| a == b)
        });
        match &run.ending {
            Ending::Fault(_) | Ending::Leak(_) => judge_fault(run),
            Ending::CutShort => {
                let seconds = self.time_limit.as_secs_f64();
                Some((Verdict::TimedOut, format!("it was still running after {seconds} s")))
            }
            // How far a program gets before memory runs out is up to its collector.
            _ if may_run_out && run.shortage().is_none() => None,
            Ending::Failed { report, .. } if run.is_out_of_memory() => {
                let verdict = match run.shortage() {
                    Some(Shortage::Cycles) => Verdict::Leak,
                    Some(_) => Verdict::Fragmented,
                    None => Verdict::OutOfMemory,
                };
                Some((verdict, report.lines().next()?.trim_start_matches("error: ").into()))
            }
            _ => {
                let (got, wanted) = first_difference(trial, reference?)?;
                let against = self.against.name();
                Some((
                    Verdict::WrongResult,
                    format!("it gave {got:.60}, and {against} gave {wanted:.60}"),
                ))
            }
        }
    }

    /// Round the step that is to blame, or else up to where the run ended.
    fn record(&self, name: &str, mut run: Examination) -> Result<PathBuf> {
        let path = self.recordings.join(Path::new(name).with_added_extension("gtrace"));
        let folder = path.parent().unwrap_or(&self.recordings);
        std::fs::create_dir_all(folder)
            .map_err(cannot(format_args!("make {}", folder.display())))?;
        let middle = run.fault().map_or(run.timeline.snapshot().position().step, |it| it.step);
        let (from, to) = (middle.saturating_sub(RECORDED_STEPS), middle + RECORDED_STEPS);
        let request = Request { from, to, most_states: 10 * RECORDED_STEPS, ..WHOLE_RUN };
        record(&mut run.timeline, &path, request).map(|_| path)
    }
}

/// A larger heap in which to mark `job`, if its own is so small that a right collector might get
/// `verdict` there.
fn fairer_heap_words(job: &Job, verdict: Verdict) -> Result<Option<u64>> {
    let is_tiny =
        |&words: &u64| words < SMALLEST_FAIR_HEAP_WORDS && job.options.user_collector.is_some();
    let Some(words) = job.options.heap_words.filter(is_tiny) else { return Ok(None) };
    let heap_words = Some(words + SMALLEST_FAIR_HEAP_WORDS);
    let roomy = Options { heap_words, ..job.options.clone() };
    // The addresses that a hand-made heap expects are right only in a heap of its own size.
    let is_unfair = verdict == Verdict::OutOfMemory
        || is_too_small(&roomy, words)?
        || job.options.dialect != Dialect::Heap && !fuzz::finds_fault(&roomy)?;
    Ok(heap_words.filter(|_| is_unfair))
}

fn judge_fault(run: &Examination) -> Option<(Verdict, String)> {
    let verdict =
        if matches!(run.ending, Ending::Leak(_)) { Verdict::Leak } else { Verdict::Fault };
    Some((verdict, run.fault()?.headline.clone()))
}

/// The first line of output that differs, or else the statuses if those do.
fn first_difference(trial: &Trial, reference: &Trial) -> Option<(String, String)> {
    if (trial.run.status(), &trial.output) == (reference.run.status(), &reference.output) {
        return None;
    }
    let [got, wanted] = [trial, reference].map(|it| String::from_utf8_lossy(&it.output));
    let [got, wanted] = [&got, &wanted].map(|text| text.lines().chain(["nothing more"]));
    let status = |it: &Trial| format!("status {}", it.run.status());
    Some(match got.zip(wanted).find(|(got, wanted)| got != wanted) {
        Some((got, wanted)) => (got.into(), wanted.into()),
        None => (status(trial), status(reference)),
    })
}
