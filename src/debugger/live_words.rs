//! Measures how many words are live, all through a run, and charts that.
//!
//! A collection finds this out only now and then, so the debugger searches the heap itself.

use super::state::Debugger;
use crate::system::failure::Result;
use crate::system::text::{counted, grouped};
use crate::view::scene::{Axis, Chart, Form, Reading, Series, Unit};
use garter_tracer::{Error, HeapGraph, Overview, Snapshot, Status, Step, Timeline};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// The run is measured at the ends of this many equal parts, and at its collections.
const PARTS: u64 = 256;
/// So many parts are measured before the collections, in case time runs out.
const FIRST_PARTS: u64 = 32;
/// With more collections than this, their marks would run together.
const MOST_MARKED: u64 = 80;
/// A run is charted only until it passes one of these.
const MOST_STEPS: Step = 2_000_000_000;
const MOST_WORDS: u64 = 16 << 20;
/// For finding the run's end, and as long again for measuring.
const PATIENCE: Duration = Duration::from_secs(4);

/// The part of the run that is charted.
struct Extent {
    last: Step,
    collections: u64,
    is_whole_run: bool,
}

#[derive(Clone, Copy)]
struct Words {
    live: u64,
    used: u64,
}

impl Debugger {
    /// Live words and words in use, against steps. The debugger stays where it is.
    pub fn live_words_chart(&mut self) -> Result<Chart> {
        let interrupt = self.interrupt();
        let timeline = self.engine.timeline_mut();
        let extent = Extent::of(timeline)?;
        let (began, mut measured) = (Instant::now(), BTreeMap::new());
        for step in extent.steps(timeline.overview()) {
            if interrupt.is_raised() {
                return Err(Error::Interrupted.into());
            }
            if began.elapsed() > PATIENCE && measured.len() > 2 {
                break;
            }
            if !measured.contains_key(&step) {
                measured.extend(measure(timeline, step)?);
            }
        }
        Ok(chart(&extent, timeline.overview(), &measured))
    }
}

impl Extent {
    fn of(timeline: &mut dyn Timeline) -> Result<Extent> {
        let (began, overview) = (Instant::now(), timeline.overview());
        let mut step = if overview.complete { overview.frontier } else { overview.first + 4096 };
        loop {
            let reached = timeline.snapshot_at(step)?;
            let frontier = timeline.overview().frontier;
            let is_whole_run = reached.status() != Status::Stopped;
            if is_whole_run
                || step > frontier
                || step >= MOST_STEPS
                || reached.words_to_search() > MOST_WORDS
                || began.elapsed() > PATIENCE
            {
                let (last, collections) = (reached.position().step, reached.collections());
                return Ok(Extent { last, collections, is_whole_run });
            }
            step = (step + step / 4).min(MOST_STEPS);
        }
    }

    /// The steps to measure. They cover the run ever more finely, so the list can be cut anywhere.
    fn steps(&self, overview: &Overview) -> Vec<Step> {
        // At the very last step, the program has let go of everything.
        let span = (self.last - overview.first).saturating_sub(self.is_whole_run.into());
        let mut parts: Vec<_> = (0..=PARTS).collect();
        parts.sort_by_key(|part| Reverse(part.trailing_zeros()));
        let mut steps: Vec<_> = (parts.into_iter())
            .map(|part| {
                overview.first + (u128::from(span) * u128::from(part) / u128::from(PARTS)) as Step
            })
            .collect();
        let finer = steps.split_off(FIRST_PARTS as usize + 1);
        steps.extend(self.marked(overview).into_iter().flatten().chain(finer));
        steps
    }

    /// The first and last step of each collection, unless there are too many.
    fn marked(&self, overview: &Overview) -> Vec<[Step; 2]> {
        let within = overview.collections().take_while(|&(first, _)| first <= self.last);
        let marked: Vec<_> = within.map(|(first, last)| [first, last.min(self.last)]).collect();
        if self.collections > MOST_MARKED { Vec::new() } else { marked }
    }
}

/// With the step that was found, since a recording may lack the one that is asked for.
/// `None` inside a collection that began before the recording did.
fn measure(timeline: &mut dyn Timeline, step: Step) -> Result<Option<(Step, Words)>> {
    let is_settled = |it: &Snapshot| HeapGraph::position_for(it) == it.position();
    let mut snapshot = timeline.snapshot_at(step)?;
    let (step, used) = (snapshot.position().step, snapshot.used_words());
    if !is_settled(&snapshot) {
        snapshot = timeline.snapshot_at(HeapGraph::position_for(&snapshot).step)?;
    }
    let words = || Words {
        live: HeapGraph::of(&snapshot).live.words,
        used: used.max(snapshot.used_words()),
    };
    Ok(is_settled(&snapshot).then(|| (step, words())))
}

fn chart(extent: &Extent, overview: &Overview, measured: &BTreeMap<Step, Words>) -> Chart {
    let marked = extent.marked(overview);
    let mut used: BTreeMap<_, _> = measured.iter().map(|(&step, it)| (step, it.used)).collect();
    let mut note = match extent.is_whole_run {
        true => "The run has".to_string(),
        false => format!("Up to step {}, the run has", grouped(extent.last)),
    };
    note += &match extent.collections {
        0 => " no collections".into(),
        count => format!(" {}", counted(count, "collection")),
    };
    if extent.collections > MOST_MARKED {
        note += ", too many to mark, so words in use are shown at their peaks";
        used = peaks(overview, extent.last);
    }
    note += &format!(". Live words were counted {}.", counted(measured.len() as u64, "time"));

    let live = measured.iter().map(|(&step, words)| (step, words.live)).collect();
    Chart {
        title: "Live words over time".into(),
        note,
        x: Axis { title: "steps".into(), unit: Unit::Steps },
        y: Axis { title: "words".into(), unit: Unit::Words },
        series: vec![series("live", Form::Filled, live), series("in use", Form::Line, used)],
        collections: marked.iter().map(|ends| ends.map(|step| step as f64)).collect(),
    }
}

/// The words in use as collections begin: the most in each part of the run that has any.
fn peaks(overview: &Overview, last: Step) -> BTreeMap<Step, u64> {
    let collections = overview.milestones.chunk_by(|a, b| a.collection == b.collection);
    let starts: Vec<_> = collections.map(|phases| phases[0]).filter(|it| it.step <= last).collect();
    let part_steps = (last - overview.first) / PARTS + 1;
    let parts = starts.chunk_by(|a, b| a.step / part_steps == b.step / part_steps);
    let fullest = parts.filter_map(|part| part.iter().max_by_key(|it| it.used_words));
    fullest.map(|it| (it.step, it.used_words)).collect()
}

fn series(name: &str, form: Form, words: BTreeMap<Step, u64>) -> Series {
    let reading = |(step, words)| Reading { x: step as f64, y: Some(words as f64), spread: None };
    Series { name: name.into(), form, readings: words.into_iter().map(reading).collect() }
}
