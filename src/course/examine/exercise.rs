//! Makes a collector work, since a run in which it had nothing to do shows nothing.
//!
//! The program is run again in heaps that grow until it fits, then in those just above the smallest
//! that it fits in, where objects have to move, and last with a collection at every allocation.

use super::{Ending, Examination, Limits, Work, discard, examine};
use crate::recipe::demos::PROBE;
use crate::recipe::{self, Job};
use crate::system::failure::Result;
use crate::view::narrate::FaultReport;
use garter_compiler::{Dialect, Options, Purpose, Source};
use garter_runtime::abi::{Shortage, Value};
use garter_tracer::{Step, Timeline};
use std::collections::BTreeMap;

/// A collector may count on this many words, for tables of its own.
pub const SMALLEST_FAIR_HEAP_WORDS: u64 = 96;
/// How far a run goes beyond the first one's length, and how far if that one had collections.
const EXTRA_STEPS: Step = 2_000_000;
/// A run stops when its collections have passed over this many words of heap in all.
const MOST_COLLECTED_WORDS: u64 = 1 << 23;
const MOST_COLLECTIONS: u64 = 500;

pub enum Finding {
    Sound(Coverage),
    /// With the job that showed it.
    Fault(Box<(Job, Examination)>),
}

/// What all the runs of one program made the collector do.
#[derive(Default)]
pub struct Coverage {
    pub collections: u64,
    pub moved_objects: u64,
    /// The fixed heaps in which it collected, in order.
    pub heaps: Vec<u64>,
    pub has_stress: bool,
    /// Seen in a heap that would otherwise have been large enough.
    pub shortage: Option<Shortage>,
}

struct Exercise<'a> {
    job: &'a Job,
    steps: Step,
    coverage: Coverage,
    /// By the heap's size: whether the program fitted, and whether it collected.
    tried: BTreeMap<u64, (bool, bool)>,
    /// A fault in a heap so small that a right collector might fail there too.
    doubtful: Option<Box<(Job, Examination)>>,
}

/// Ends the search early.
enum Stop {
    Fault(Box<(Job, Examination)>),
    Failure(crate::system::failure::Failure),
}

type Tried<T> = std::result::Result<T, Stop>;

/// `first` is what `job` did as it was given, without a fault. A heap that somebody chose is enough
/// if the program collected in it.
/// `is_broken` tries other programs in roomier heaps, and is asked about a fault in a tiny one.
pub fn exercise(
    job: &Job,
    first: &Work,
    is_heap_chosen: bool,
    is_broken: impl FnOnce() -> Result<bool>,
) -> Result<Finding> {
    let steps = EXTRA_STEPS + if first.collections > 1 { 0 } else { first.steps };
    let mut exercise = Exercise {
        job,
        steps,
        coverage: Coverage::default(),
        tried: BTreeMap::new(),
        doubtful: None,
    };
    exercise.coverage.add(job, first);
    let shows_freeing = first.has_reused && !first.has_idle_collect;
    let mut probed = if shows_freeing { None } else { probe(&job.options)? };
    // Any other fault is better shown in the user's own program, if it can be.
    if let Some(found) = probed.take_if(|found| matches!(found.1.ending, Ending::Leak(_))) {
        return Ok(Finding::Fault(found));
    }
    match exercise.run_all(is_heap_chosen) {
        Err(Stop::Failure(failure)) => return Err(failure),
        Err(Stop::Fault(found)) => return Ok(Finding::Fault(exercise.doubtful.unwrap_or(found))),
        Ok(()) => {}
    }
    let Exercise { coverage, doubtful, .. } = exercise;
    if let Some(found) = doubtful
        && (probed.is_some() || is_broken()?)
    {
        return Ok(Finding::Fault(found));
    }
    Ok(probed.map_or(Finding::Sound(coverage), Finding::Fault))
}

/// Whether a collector of the user's own frees anything at all, by a program that is all garbage.
pub fn probe(options: &Options) -> Result<Option<Box<(Job, Examination)>>> {
    let Some(given_words) = options.user_collector.as_ref().and(options.heap_words) else {
        return Ok(None);
    };
    let words = if is_too_small(options, 256)? { given_words } else { 256 };
    let mut job =
        Job { source: Source::new(PROBE.file_name, PROBE.text), options: plain(options, words) };
    job.options.inputs = vec![Value::count(words as u32)];
    let mut run = examine(&job, Limits::NONE, &mut discard)?;
    if run.work.has_idle_collect && !matches!(run.ending, Ending::Fault(_) | Ending::Leak(_)) {
        run.ending = Ending::Fault(FaultReport::of_idle_collect(&run.timeline.snapshot()));
    }
    Ok(run.fault().is_some().then(|| Box::new((job, run))))
}

/// Whether the collector cannot run the least of programs in `words`, though it can in the heap of
/// `options`. Then what goes wrong there says nothing about any other program.
pub fn is_too_small(options: &Options, words: u64) -> Result<bool> {
    let works_in = |words| -> Result<bool> {
        let source = Source::new("least.gtr", "(0, 0); gc(); 0");
        Ok(recipe::run_untraced(&source, &plain(options, words), None)?.status == Some(0))
    };
    Ok(!works_in(words)? && works_in(options.heap_words.unwrap_or(SMALLEST_FAIR_HEAP_WORDS))?)
}

/// The same collector, for a program of ours in a heap of `words`.
fn plain(options: &Options, words: u64) -> Options {
    Options {
        machine: options.machine,
        collector: options.collector,
        user_collector: options.user_collector.clone(),
        layout: options.layout,
        heap_words: Some(words),
        ..Options::new(Purpose::Run, Dialect::Garter)
    }
}

impl Exercise<'_> {
    fn run_all(&mut self, is_heap_chosen: bool) -> Tried<()> {
        let options = &self.job.options;
        let is_users = options.user_collector.is_some();
        // A hand-made heap collects by itself, and may expect its objects at certain addresses.
        if options.dialect == Dialect::Heap || options.collector.phases(false).is_empty() {
            return Ok(());
        }
        // A built-in collector's growing heap starts small, so it has usually had enough to do.
        let has_worked = self.coverage.moved_objects > 0 || self.coverage.collections >= 8;
        if (is_heap_chosen && self.coverage.collections > 0) || (has_worked && !is_users) {
            return Ok(());
        }
        let least = self.smallest_heap()?;
        for words in [least + 1, least + 2, least + 3, least * 5 / 4, least * 3 / 2, least * 2] {
            if !self.try_heap(words)?.1 {
                break;
            }
        }
        self.run(Some((2 * least).max(SMALLEST_FAIR_HEAP_WORDS)), true).map(drop)
    }

    /// To within one part in 32.
    fn smallest_heap(&mut self) -> Tried<u64> {
        let most = self.job.options.heap_words.unwrap_or(1 << 20);
        let (mut short, mut enough) = (0, 8);
        while enough < most && !self.try_heap(enough)?.0 {
            (short, enough) = (enough, enough * 2);
        }
        while enough < most && enough - short > 1 + enough / 32 {
            let middle = short.midpoint(enough);
            *(if self.try_heap(middle)?.0 { &mut enough } else { &mut short }) = middle;
        }
        Ok(enough)
    }

    /// Whether the program fitted, and whether it collected.
    fn try_heap(&mut self, words: u64) -> Tried<(bool, bool)> {
        if !self.tried.contains_key(&words) {
            let outcome = self.run(Some(words), self.job.options.gc_stress)?;
            self.tried.insert(words, outcome);
        }
        Ok(self.tried[&words])
    }

    fn run(&mut self, heap_words: Option<u64>, gc_stress: bool) -> Tried<(bool, bool)> {
        let options = Options { heap_words, gc_stress, gc_log: false, ..self.job.options.clone() };
        let (job, words) =
            (Job { source: self.job.source.clone(), options }, heap_words.unwrap_or(1));
        let collections = (MOST_COLLECTED_WORDS / words.max(1)).clamp(4, MOST_COLLECTIONS);
        let limits = Limits { steps: self.steps, collections, ..Limits::NONE };
        let run = examine(&job, limits, &mut discard).map_err(Stop::Failure)?;
        if run.fault().is_none() {
            self.coverage.add(&job, &run.work);
            let shortage = run.shortage().filter(|&it| it != Shortage::Refused);
            self.coverage.shortage = self.coverage.shortage.or(shortage);
            return Ok((!run.is_out_of_memory(), run.work.collections > 0));
        }
        if job.options.user_collector.is_none() || heap_words == self.job.options.heap_words {
            return Err(Stop::Fault(Box::new((job, run))));
        }
        if is_too_small(&self.job.options, words).map_err(Stop::Failure)? {
            return Ok((false, true));
        }
        if words >= SMALLEST_FAIR_HEAP_WORDS {
            return Err(Stop::Fault(Box::new((job, run))));
        }
        self.doubtful.get_or_insert(Box::new((job, run)));
        Ok((false, true))
    }
}

impl Coverage {
    fn add(&mut self, job: &Job, work: &Work) {
        self.collections += work.collections;
        self.moved_objects += work.moved_objects;
        if work.collections > 0 {
            self.has_stress |= job.options.gc_stress;
            if let Some(words) = job.options.heap_words
                && let Err(index) = self.heaps.binary_search(&words)
            {
                self.heaps.insert(index, words);
            }
        }
    }
}
