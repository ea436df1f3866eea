//! `garter fuzz`: random programs against a collector, in heaps of many sizes.

mod program;
mod shrink;

pub(crate) use shrink::shrink;

use crate::course::examine::{Limits, SMALLEST_FAIR_HEAP_WORDS, discard, examine};
use crate::recipe::{self, Job};
use crate::system::failure::{Result, refuse};
use crate::system::files::FOUND_BY_FUZZ;
use fastrand::Rng;
use garter_compiler::{Dialect, Options, Purpose, Source};
use garter_runtime::abi::{Shortage, Status};
use program::Program;
use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

const HEAP_WORDS: std::ops::RangeInclusive<u64> = SMALLEST_FAIR_HEAP_WORDS..=2400;
/// No program here takes a right collector a hundredth of this.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(crate) struct Case {
    program: Program,
    pub heap_words: u64,
    gc_stress: bool,
}

/// What kind of fault a case shows: its report's first words, less those that name things, and its line.
#[derive(Clone, PartialEq)]
pub(crate) enum Symptom {
    Fault { words: String, place: String },
    Shortage(Shortage),
}

pub(crate) struct Fuzzer {
    /// What every case is compiled with, apart from its heap.
    pub options: Options,
    /// If the user has fixed it.
    pub heap_words: Option<u64>,
    pub seed: u64,
}

pub(crate) enum Finding {
    Fault(Failure),
    /// No program showed damage. Running short through a leak or fragments does not end the search.
    Nothing {
        out_of_memory: u64,
        shortages: Vec<(Failure, u64)>,
    },
}

/// The first case to show a symptom.
pub(crate) struct Failure {
    pub number: u64,
    pub case: Case,
    pub symptom: Symptom,
}

enum Outcome {
    Passed,
    OutOfMemory,
    Failed(Symptom),
}

/// The programs that `garter fuzz` tries by default, each with its flags on its first line.
pub fn programs() -> impl Iterator<Item = String> {
    let options = Options::new(Purpose::Run, Dialect::Garter);
    let fuzzer = Fuzzer { options, heap_words: None, seed: 0 };
    (0..).map(move |number| fuzzer.job(&fuzzer.case(number), "").source.text().into())
}

/// Whether a short search finds anything wrong with the collector in `options`.
pub(crate) fn finds_fault(options: &Options) -> Result<bool> {
    const PROGRAMS: u64 = 200;
    let options = Options { dialect: Dialect::Garter, gc_log: false, ..options.clone() };
    let found = Fuzzer { options, heap_words: None, seed: 0 }.search(PROGRAMS)?;
    Ok(matches!(found, Finding::Fault(_)))
}

impl Fuzzer {
    /// Finds the first of `count` cases that fails, however many threads share the work.
    pub fn search(&self, count: u64) -> Result<Finding> {
        let (next, end, out_of_memory) =
            (AtomicU64::new(0), AtomicU64::new(count), AtomicU64::new(0));
        // For each, the first case that showed it and how many did.
        let shortages = Mutex::new(BTreeMap::new());
        let work = || -> Result<Option<(u64, Symptom)>> {
            while let Some(number) =
                Some(next.fetch_add(1, Relaxed)).filter(|&number| number < end.load(Relaxed))
            {
                match self.try_case(&self.case(number))? {
                    Outcome::Passed => {}
                    Outcome::OutOfMemory => _ = out_of_memory.fetch_add(1, Relaxed),
                    Outcome::Failed(Symptom::Shortage(shortage)) => {
                        let mut all = shortages.lock().expect("no holder panics");
                        let (first, count) = all.entry(shortage).or_insert((number, 0));
                        (*first, *count) = (number.min(*first), *count + 1);
                    }
                    Outcome::Failed(symptom) => {
                        end.fetch_min(number, Relaxed);
                        return Ok(Some((number, symptom)));
                    }
                }
            }
            Ok(None)
        };
        let found: Result<Vec<_>> = std::thread::scope(|scope| {
            let helpers = 1..std::thread::available_parallelism().map_or(1, usize::from);
            let helpers: Vec<_> = helpers
                .filter_map(|_| std::thread::Builder::new().spawn_scoped(scope, work).ok())
                .collect();
            let joined = helpers
                .into_iter()
                .map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            [work()].into_iter().chain(joined).collect()
        });
        let failure = |number, symptom| Failure { number, case: self.case(number), symptom };
        let shortages = shortages.into_inner().expect("no holder panics").into_iter();
        let shortages = shortages
            .map(|(kind, (first, count))| (failure(first, Symptom::Shortage(kind)), count));
        Ok(match found?.into_iter().flatten().min_by_key(|(number, _)| *number) {
            Some((number, symptom)) => Finding::Fault(failure(number, symptom)),
            None => Finding::Nothing {
                out_of_memory: out_of_memory.into_inner(),
                shortages: shortages.collect(),
            },
        })
    }

    /// The case as a program called `path`, whose first line gives its heap.
    pub fn job(&self, case: &Case, path: &str) -> Job {
        let stress = if case.gc_stress { " --gc-stress" } else { "" };
        let source = Source::new(
            path,
            &format!(
                "// garter: --heap {}{stress}\n{FOUND_BY_FUZZ}\n{}",
                case.heap_words,
                case.program.text()
            ),
        );
        Job {
            source,
            options: Options {
                heap_words: Some(case.heap_words),
                gc_stress: case.gc_stress,
                ..self.options.clone()
            },
        }
    }

    fn case(&self, number: u64) -> Case {
        let mut random = Rng::with_seed(Rng::with_seed(self.seed).u64(..).wrapping_add(number));
        // As many between one size and its double as between that and the next.
        let spread = (*HEAP_WORDS.end() as f64 / *HEAP_WORDS.start() as f64).powf(random.f64());
        let heap_words = self.heap_words.unwrap_or((*HEAP_WORDS.start() as f64 * spread) as u64);
        let gc_stress = self.options.gc_stress || random.u8(0..10) == 0;
        let mut program = Program::random(&mut random, heap_words);
        program.rounds = if gc_stress { program.rounds.min(4) } else { program.rounds };
        Case { program, heap_words, gc_stress }
    }

    /// The runtime checks a collector of the user's own, so only a built-in one needs the tracer.
    fn try_case(&self, case: &Case) -> Result<Outcome> {
        let job = self.job(case, "fuzz.gtr");
        let (status, report) = if job.options.user_collector.is_some() {
            let ended = recipe::run_untraced(&job.source, &job.options, Some(PATIENCE))?;
            (ended.status.map(i32::from), ended.errors)
        } else {
            let run = examine(&job, Limits::NONE, &mut discard)?;
            (Some(run.status().into()), run.report(&job))
        };
        Ok(match (status, Shortage::in_report(&report)) {
            (Some(0), _) => Outcome::Passed,
            (_, Some(Shortage::Refused)) => {
                refuse!(
                    "cannot run a program: the operating system refused it memory\nhelp: raise `ulimit -v`"
                )
            }
            (_, Some(shortage)) => Outcome::Failed(Symptom::Shortage(shortage)),
            (Some(status), _) if status == Status::OutOfMemory as i32 => Outcome::OutOfMemory,
            _ => Outcome::Failed(Symptom::of_report(&report, job.options.user_collector.is_some())),
        })
    }
}

impl Symptom {
    fn of_report(report: &str, is_users: bool) -> Symptom {
        let mut lines = report.rsplit("error: ").next().unwrap_or_default().lines();
        let message = lines.next().unwrap_or_default();
        // Which of the two is noticed first depends only on what the program does next.
        if message.contains("the heap is broken") || message.contains("over a live object") {
            return Symptom::Fault { words: String::new(), place: String::new() };
        }
        let words = message.split(' ').take(4).filter(|word| !word.contains(char::is_numeric));
        let place = lines.next().filter(|_| is_users).unwrap_or_default();
        Symptom::Fault { words: words.collect(), place: place.into() }
    }
}
