//! A run seen from afar: its length, its collections and how full its heap was. Bounded in size.

use crate::Step;
use garter_runtime::abi::Phase;

const MOST_SAMPLES: usize = 4096;
const MOST_MILESTONES: usize = 8192;

#[derive(Clone, Debug, Default)]
pub struct Overview {
    /// Zero, unless this is a recording of part of a run.
    pub first: Step,
    /// The furthest step that has been run.
    pub frontier: Step,
    /// Whether that is the last.
    pub complete: bool,
    /// In order of step.
    pub samples: Vec<Sample>,
    /// In order of step. On a long run, only those of evenly spaced collections.
    pub milestones: Vec<Milestone>,
    /// How many times each list has been halved.
    thinnings: (u32, u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub step: Step,
    pub used_words: u64,
    pub heap_words: u64,
}

/// The start of a phase.
#[derive(Clone, Copy, Debug)]
pub struct Milestone {
    pub step: Step,
    pub collection: u64,
    pub phase: Phase,
    pub used_words: u64,
    pub heap_words: u64,
}

impl Overview {
    /// The steps from each known collection's first phase to its `done`, or to the frontier.
    pub fn collections(&self) -> impl Iterator<Item = (Step, Step)> {
        self.milestones.chunk_by(|a, b| a.collection == b.collection).map(|phases| {
            let last = phases[phases.len() - 1];
            let finished = last.phase == Phase::Done;
            (phases[0].step, if finished { last.step } else { self.frontier })
        })
    }

    /// At any step that has been sampled, or that begins a phase.
    pub fn most_used_words(&self) -> u64 {
        let samples = self.samples.iter().map(|sample| sample.used_words);
        samples.chain(self.milestones.iter().map(|it| it.used_words)).max().unwrap_or(0)
    }

    /// How many steps follow the one that begins a phase at `began`, before the next phase.
    pub fn phase_length(&self, began: Step) -> Option<u64> {
        let index =
            self.milestones.binary_search_by_key(&began, |milestone| milestone.step).ok()?;
        let (this, next) = (self.milestones[index], self.milestones.get(index + 1)?);
        (next.collection == this.collection).then(|| next.step - began - 1)
    }

    /// The first step past the frontier at which a sample is due: every step at first, then ever
    /// fewer. They are the same steps however the run is made.
    pub(crate) fn next_sample(&self) -> Step {
        (self.frontier + 1).next_multiple_of(1 << (self.frontier / 96).max(1).ilog2())
    }

    pub(crate) fn add_sample(&mut self, sample: Sample) {
        self.frontier = sample.step;
        let spacing = (sample.step / 1024) << self.thinnings.0;
        if self.samples.last().is_none_or(|last| sample.step - last.step >= spacing) {
            self.samples.push(sample);
        }
        if self.samples.len() > MOST_SAMPLES {
            self.samples = self.samples.iter().copied().step_by(2).collect();
            self.thinnings.0 += 1;
        }
    }

    pub(crate) fn add_milestones(&mut self, milestones: impl Iterator<Item = Milestone>) {
        let kept = |milestone: &Milestone, thinnings| {
            (milestone.collection - 1).trailing_zeros() >= thinnings
        };
        self.milestones.extend(milestones.filter(|milestone| kept(milestone, self.thinnings.1)));
        while self.milestones.len() > MOST_MILESTONES {
            self.thinnings.1 += 1;
            self.milestones.retain(|milestone| kept(milestone, self.thinnings.1));
        }
    }
}
