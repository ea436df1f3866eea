//! `garter fuzz`: random programs against a collector, in heaps of many sizes.

mod program;
mod shrink;

pub use shrink::shrink;

use crate::examine::examine;
use crate::failure::{Result, cannot};
use crate::recipe::{self, Job};
use fastrand::Rng;
use garter_compiler::{Options, Source};
use garter_runtime::abi::Status;
use program::Program;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// The smallest leaves a collector room for tables of its own.
const HEAP_WORDS: std::ops::RangeInclusive<u64> = 96..=2400;
/// No program here takes a right collector a hundredth of this.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Case {
    program: Program,
    pub heap_words: u64,
    gc_stress: bool,
}

/// What kind of fault a case shows: its report's words, less those that name things.
#[derive(PartialEq)]
pub struct Symptom(String);

pub struct Fuzzer {
    /// What every case is compiled with, apart from its heap.
    pub options: Options,
    /// If the user has fixed it.
    pub heap_words: Option<u64>,
    pub seed: u64,
}

pub enum Finding {
    Fault { number: u64, case: Case, symptom: Symptom },
    Nothing { out_of_memory: u64 },
}

enum Outcome {
    Passed,
    OutOfMemory,
    Failed(Symptom),
}

impl Fuzzer {
    /// Finds the first of `count` cases that fails, however many threads share the work.
    pub fn search(&self, count: u64) -> Result<Finding> {
        let (next, end, out_of_memory) =
            (AtomicU64::new(0), AtomicU64::new(count), AtomicU64::new(0));
        let work = || -> Result<Option<(u64, Symptom)>> {
            while let Some(number) =
                Some(next.fetch_add(1, Relaxed)).filter(|&number| number < end.load(Relaxed))
            {
                match self.try_case(&self.case(number))? {
                    Outcome::Passed => {}
                    Outcome::OutOfMemory => _ = out_of_memory.fetch_add(1, Relaxed),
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
        Ok(match found?.into_iter().flatten().min_by_key(|(number, _)| *number) {
            Some((number, symptom)) => Finding::Fault { number, case: self.case(number), symptom },
            None => Finding::Nothing { out_of_memory: out_of_memory.into_inner() },
        })
    }

    /// The case as a program called `path`, whose first line gives its heap.
    pub fn job(&self, case: &Case, path: &str) -> Job {
        let stress = if case.gc_stress { " --gc-stress" } else { "" };
        let source = Source::new(
            path,
            &format!("// garter: --heap {}{stress}\n{}", case.heap_words, case.program.text()),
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
        let mut program = Program::random(&mut random);
        program.rounds = if gc_stress { program.rounds.min(4) } else { program.rounds };
        Case { program, heap_words, gc_stress }
    }

    /// The runtime checks a collector of the user's own, so only a built-in one needs the tracer.
    fn try_case(&self, case: &Case) -> Result<Outcome> {
        let job = self.job(case, "fuzz.gtr");
        let (status, report) = if job.options.own_collector.is_some() {
            let executable = recipe::compile(&job.source, &job.options)?;
            let output = garter_tracer::run_untraced(&executable, Some(PATIENCE))
                .map_err(cannot("run a program"))?;
            (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
        } else {
            let examination = examine(&job, None)?;
            (Some(examination.status.into()), examination.errors)
        };
        let message =
            report.lines().rev().find_map(|line| line.strip_prefix("error: ")).unwrap_or_default();
        Ok(match status {
            Some(0) => Outcome::Passed,
            Some(status) if status == Status::OutOfMemory as i32 => Outcome::OutOfMemory,
            // Which of the two is noticed first depends only on what the program does next.
            _ if message.contains("the heap is broken")
                || message.contains("over a live object") =>
            {
                Outcome::Failed(Symptom(String::new()))
            }
            _ => Outcome::Failed(Symptom(
                message
                    .split(' ')
                    .take(3)
                    .filter(|word| word.chars().all(|it| !it.is_ascii_digit()))
                    .collect(),
            )),
        })
    }
}
