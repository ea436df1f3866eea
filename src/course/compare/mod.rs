//! Runs one program natively under several collectors, and measures what each costs.

mod charts;
mod report;
mod side_by_side;
mod times;

pub use report::{json, table, text};
pub use side_by_side::SideBySide;

use crate::course::examine::is_too_small;
use crate::recipe::{self, Choice, Recipe};
use crate::system::failure::{Result, refuse};
use garter_compiler::{Options, Purpose, Source};
use garter_runtime::abi::memory_map::MAX_HEAP_WORDS;
use garter_runtime::abi::{Layout, Shortage, Status, Tally};
use garter_tracer::Ended;
use serde::Serialize;
use std::time::{Duration, Instant};
use times::Times;

/// The heaps that are plotted, as multiples of the smallest in which any collector works.
pub const MULTIPLES: [f64; 6] = [1.25, 1.5, 2.0, 3.0, 4.0, 6.0];
/// The smallest heap is found to within one part in this many.
const PRECISION: u64 = 32;
/// A heap in which the program is this many times slower, and takes over a second, does not work.
const THRASHING: u32 = 10;
/// A shorter run is mostly the starting of a process, so its time says nothing of its collector.
const SHORTEST_TIMED_SECONDS: f64 = 0.02;

pub struct Comparison {
    /// Its file's name.
    program: String,
    rows: Vec<Row>,
    /// In which any of the collectors works.
    smallest_heap_words: u64,
    /// In each heap. `None` if the program is too quick to time.
    runs: Option<u32>,
}

#[derive(Serialize)]
pub struct Row {
    pub collector: String,
    /// With the heap that the flags ask for, or else one in which it collects. `None` if that is too small.
    #[serde(flatten)]
    pub cost: Option<Cost>,
    /// The cost has the median of these, and of the pauses.
    #[serde(rename = "runs_seconds")]
    times: Times,
    #[serde(skip)]
    pauses: Times,
    pub smallest_heap_words: Option<u64>,
    pub curve: Vec<Point>,
    /// For the run that has this cost.
    #[serde(skip)]
    recipe: Recipe,
    /// Whether this is the collector that `run` would use.
    #[serde(skip)]
    is_programs_own: bool,
}

#[derive(Clone, Copy, Serialize)]
pub struct Cost {
    pub collections: u64,
    pub marked_words: u64,
    pub moved_words: u64,
    pub longest_pause_seconds: f64,
    pub total_seconds: f64,
    pub heap_words: u64,
}

#[derive(Serialize)]
pub struct Point {
    pub heap_words: u64,
    /// The median. `None` where the heap is too small.
    pub total_seconds: Option<f64>,
    #[serde(rename = "runs_seconds")]
    times: Times,
    pub collections: Option<u64>,
    /// Marked and moved. Unlike the time, it is the same in every run.
    pub work_words: Option<u64>,
}

struct Trial<'a> {
    source: &'a Source,
    name: String,
    options: Options,
    patience: Option<Duration>,
}

/// A program that is slow enough to time is run `runs` times in each heap.
pub fn compare(recipe: &Recipe, collectors: &[Choice], runs: u32) -> Result<Comparison> {
    let source = recipe.read()?;
    let (mut rows, mut trials) = (Vec::new(), Vec::new());
    // Sizes can be compared only in one layout, and a collector from a file has only one.
    let has_users = collectors.iter().any(|it| matches!(it, Choice::File(_)));
    let own = recipe.options(&source, Purpose::Run)?;
    for collector in collectors {
        let recipe = recipe.with_collector(collector.clone());
        let asked = recipe.options(&source, Purpose::Run)?;
        let layout = if has_users { Layout::Headed } else { asked.layout };
        let options = Options { layout, keeps_tally: true, ..asked.clone() };
        let mut trial = Trial { source: &source, name: collector.name(), options, patience: None };
        let roomy = trial.run(asked.user_collector.as_ref().and(asked.heap_words))?;
        trial.patience = roomy.map(|cost| Duration::from_secs_f64(cost.total_seconds) * THRASHING);
        rows.push(Row {
            collector: collector
                .name()
                .rsplit(std::path::is_separator)
                .next()
                .unwrap_or_default()
                .into(),
            cost: if asked.heap_words.is_some() { trial.run(asked.heap_words)? } else { roomy },
            times: Times::default(),
            pauses: Times::default(),
            // A collector from a file may have been given too small a heap to start from.
            smallest_heap_words: roomy
                .map(|cost| cost.heap_words)
                .or(asked.user_collector.as_ref().and(asked.heap_words))
                .map(|words| trial.smallest_heap(words))
                .transpose()?
                .flatten(),
            curve: Vec::new(),
            recipe: recipe.with_heap(asked.heap_words, layout),
            is_programs_own: match (collector, &own.user_collector) {
                (Choice::BuiltIn(collector), None) => *collector == own.collector,
                (Choice::File(path), Some(user)) => path.as_os_str() == user.source().path(),
                _ => false,
            },
        });
        trials.push(trial);
    }
    let Some(least) = rows.iter().filter_map(|row| row.smallest_heap_words).min() else {
        refuse!("the program runs out of memory under every collector");
    };
    let is_heap_given = recipe.fixed_heap(&source)?.is_some();
    for (row, trial) in rows.iter_mut().zip(&trials) {
        if let Some(smallest) = row.smallest_heap_words
            && !is_heap_given
            && row.cost.is_none_or(|cost| cost.collections == 0)
            && let Some((words, cost)) = trial.cost_with_collections(smallest)?
        {
            row.cost = Some(cost);
            row.recipe = row.recipe.clone().with_heap(Some(words), trial.options.layout);
        }
        row.add_run(row.cost);
        for multiple in MULTIPLES {
            let heap_words = ((least as f64 * multiple) as u64).min(MAX_HEAP_WORDS);
            let fits = row.smallest_heap_words <= Some(heap_words);
            let cost = if fits { trial.run(Some(heap_words))? } else { None };
            row.curve.push(Point::of(heap_words, cost));
        }
    }
    let times = rows.iter().flat_map(|row| &row.curve).filter_map(|point| point.total_seconds);
    let runs = times.reduce(f64::min).filter(|&best| best >= SHORTEST_TIMED_SECONDS).map(|_| runs);
    // Each round runs everything once, so that a busy spell does not count against one collector.
    for _ in 1..runs.unwrap_or(1) {
        rows.iter_mut().zip(&trials).try_for_each(|(row, trial)| row.run_again(trial))?;
    }
    let program = recipe.path().file_name().unwrap_or_default().to_string_lossy().into();
    Ok(Comparison { program, rows, smallest_heap_words: least, runs })
}

impl Comparison {
    fn points(&self) -> impl Iterator<Item = &Point> {
        self.rows.iter().flat_map(|row| &row.curve)
    }

    fn ever_collects(&self) -> bool {
        self.points().any(|point| point.collections > Some(0))
    }
}

impl Row {
    /// In each heap that was large enough the first time.
    fn run_again(&mut self, trial: &Trial) -> Result<()> {
        if self.cost.is_some() {
            self.add_run(trial.run(self.recipe.flags.fixed_heap())?);
        }
        for point in self.curve.iter_mut().filter(|point| point.total_seconds.is_some()) {
            point.add_run(trial.run(Some(point.heap_words))?);
        }
        Ok(())
    }

    fn add_run(&mut self, run: Option<Cost>) {
        if let (Some(run), Some(cost)) = (run, &mut self.cost) {
            cost.total_seconds = self.times.median_with(run.total_seconds);
            cost.longest_pause_seconds = self.pauses.median_with(run.longest_pause_seconds);
        }
    }
}

impl Point {
    fn of(heap_words: u64, cost: Option<Cost>) -> Point {
        let mut point = Point {
            heap_words,
            total_seconds: None,
            times: Times::default(),
            collections: cost.map(|cost| cost.collections),
            work_words: cost.map(|cost| cost.marked_words + cost.moved_words),
        };
        point.add_run(cost);
        point
    }

    fn add_run(&mut self, run: Option<Cost>) {
        if let Some(run) = run {
            self.total_seconds = Some(self.times.median_with(run.total_seconds));
        }
    }
}

impl Trial<'_> {
    /// `None` if the heap is too small.
    fn run(&self, heap_words: Option<u64>) -> Result<Option<Cost>> {
        let executable =
            recipe::compile(self.source, &Options { heap_words, ..self.options.clone() })?;
        let began = Instant::now();
        let Ended { status, errors } =
            garter_tracer::run_untraced(&executable, self.options.machine, self.patience)?;
        let total_seconds = began.elapsed().as_secs_f64();
        let tally = errors.lines().rev().find_map(|line| line.strip_prefix(Tally::LABEL));
        let counts: Vec<u64> =
            tally.unwrap_or_default().split(' ').filter_map(|count| count.parse().ok()).collect();
        match (status, &counts[..]) {
            (Some(_), &[collections, marked_words, moved_words, pause, heap_words]) => {
                Ok(Some(Cost {
                    collections,
                    marked_words,
                    moved_words,
                    longest_pause_seconds: pause as f64 / 1e9,
                    total_seconds,
                    heap_words,
                }))
            }
            (None, _) if self.patience.is_some() => Ok(None),
            _ if Shortage::in_report(&errors) == Some(Shortage::Refused) => {
                refuse!(
                    "cannot compare: the operating system refused memory\nhelp: raise `ulimit -v`"
                )
            }
            (Some(status), _) if status == Status::OutOfMemory as u8 => Ok(None),
            _ if self.options.user_collector.is_some()
                && is_too_small(&self.options, heap_words.unwrap_or_default())? =>
            {
                Ok(None)
            }
            _ => refuse!(
                "only a program that succeeds can be compared, and under {} this one fails: {}",
                self.name,
                errors
                    .lines()
                    .find_map(|line| line.strip_prefix("error: "))
                    .unwrap_or("it was killed")
            ),
        }
    }

    /// The roomiest of a few heaps, from `smallest` up, in which the program collects, and the cost there.
    fn cost_with_collections(&self, smallest: u64) -> Result<Option<(u64, Cost)>> {
        for words in [smallest * 2, smallest * 3 / 2, smallest * 5 / 4, smallest] {
            let words = words.min(MAX_HEAP_WORDS);
            if let Some(cost) = self.run(Some(words))?.filter(|cost| cost.collections > 0) {
                return Ok(Some((words, cost)));
            }
        }
        Ok(None)
    }

    /// By bisection, below a size that works.
    fn smallest_heap(&self, mut enough: u64) -> Result<Option<u64>> {
        while self.run(Some(enough))?.is_none() {
            enough = (enough * 2).max(1);
            if enough > MAX_HEAP_WORDS {
                return Ok(None);
            }
        }
        let mut least = 0;
        while enough - least > enough / PRECISION {
            let middle = least + (enough - least) / 2;
            match self.run(Some(middle))? {
                Some(_) => enough = middle,
                None => least = middle + 1,
            }
        }
        Ok(Some(enough))
    }
}
