//! Moves machines over long distances: in slices, leaving checkpoints, and noting what goes by.

use super::arming::Plan;
use super::checkpoints::Checkpoints;
use super::machine::{Advance, Machine, World};
use super::shadow::Shadow;
use crate::{Error, Overview, Progress, Result, Sample, Step};
use garter_runtime::abi::memory_map::{MILESTONE_COUNT, MILESTONES};
use garter_runtime::abi::{self, Milestone};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How long the program runs between chances to interrupt it or take a checkpoint.
const SLICE: Duration = Duration::from_millis(3);
/// Running this many steps again takes no time that anyone would notice.
pub const SHORT_RUN_STEPS: Step = 40_000;

pub struct Traveller {
    pub world: Arc<World>,
    pub checkpoints: Checkpoints,
    pub overview: Overview,
    pub shadow: Shadow,
    /// Whether runs stop now and then for the overview's sake.
    pub takes_samples: bool,
    /// Once one has started, the whole run stays on that kind.
    kind: abi::Machine,
    progress: Progress,
    milestones_seen: u64,
    pub slice_steps: u64,
}

/// A step at which a trigger fired.
#[derive(Clone, Copy)]
pub struct Hit {
    pub step: Step,
    pub word_changed: bool,
}

impl Traveller {
    pub fn new(
        world: Arc<World>,
        kind: abi::Machine,
        checkpoints: Checkpoints,
        progress: Progress,
    ) -> Traveller {
        Traveller {
            world,
            kind,
            checkpoints,
            overview: Overview::default(),
            shadow: Shadow::default(),
            takes_samples: true,
            progress,
            milestones_seen: 0,
            slice_steps: 4096,
        }
    }

    /// A machine at or before `step`. With no checkpoint left there, the program starts again.
    pub fn restore(&mut self, step: Step) -> Result<Machine> {
        if let Some(checkpoint) = self.checkpoints.at_or_before(step) {
            return Ok(checkpoint.clone());
        }
        let mut machine = Machine::launch(self.world.clone(), self.kind)?;
        self.kind = machine.kind();
        self.note(&mut machine);
        Ok(machine)
    }

    /// Takes `machine` forward to `step`, leaving checkpoints ever closer to it on the way.
    pub fn approach(&mut self, machine: &mut Machine, step: Step) -> Result<()> {
        let step = if self.overview.complete { step.min(self.overview.frontier) } else { step };
        let unarmed = self.world.unarmed.clone();
        while !machine.is_finished() && step - machine.step() > SHORT_RUN_STEPS {
            let remaining = step - machine.step();
            self.run(
                machine,
                step - (remaining / 64).clamp(SHORT_RUN_STEPS / 8, 40 * SHORT_RUN_STEPS),
                &unarmed,
                false,
            )?;
            self.checkpoints.keep_nearby(machine);
        }
        // A few steps can be slow too, as when a collector walks a deep stack between two of them.
        let mut age = machine.age;
        while !machine.is_finished() && step - machine.step() > 2 {
            self.run(machine, machine.step().midpoint(step), &unarmed, false)?;
            if machine.age > age + SLICE {
                self.checkpoints.keep_nearby(machine);
                age = machine.age;
            }
        }
        self.run(machine, step, &unarmed, false).map(drop)
    }

    /// Runs to `step`, the end, or the first hit. A survey runs on, and returns the last hit.
    pub fn run(
        &mut self,
        machine: &mut Machine,
        step: Step,
        plan: &Plan,
        survey: bool,
    ) -> Result<Option<Hit>> {
        let mut last = None;
        while machine.step() < step && !machine.is_finished() && (survey || last.is_none()) {
            if machine.step() >= self.overview.frontier && self.checkpoints.wants_shadow() {
                self.shadow.follow(machine, &self.world.unarmed);
            }
            last = self.run_slice(machine, step, plan, survey)?.or(last);
        }
        Ok(last)
    }

    pub fn run_slice(
        &mut self,
        machine: &mut Machine,
        step: Step,
        plan: &Plan,
        survey: bool,
    ) -> Result<Option<Hit>> {
        self.check_in(machine.step())?;
        let next_sample = if self.takes_samples { self.overview.next_sample() } else { step };
        let steps = (step.min(next_sample) - machine.step()).min(self.slice_steps);
        let (started, from) = (Instant::now(), machine.step());
        let (hit, word_changed) = match machine.advance(steps, plan, survey)? {
            Advance::Stopped { hit, word_changed } => (hit, word_changed),
            Advance::Stuck(last_whole_step) => {
                *machine = self.restore(last_whole_step)?;
                self.world.interrupt.clear();
                self.approach(machine, last_whole_step)?;
                self.world.interrupt.raise();
                return Err(Error::Interrupted);
            }
        };
        self.resize_slices(machine.step() - from, started.elapsed());
        self.note(machine);
        Ok(hit.map(|step| Hit { step, word_changed }))
    }

    fn resize_slices(&mut self, steps: u64, took: Duration) {
        if took > 2 * SLICE {
            self.slice_steps = (self.slice_steps / 2).max(1024);
        } else if took.as_nanos() * u128::from(self.slice_steps)
            < SLICE.as_nanos() * u128::from(steps)
        {
            self.slice_steps *= 2;
        }
    }

    /// Reports progress, and fails if the user has had enough.
    pub fn check_in(&mut self, step: Step) -> Result<()> {
        (self.progress)(step);
        if self.world.interrupt.is_raised() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Learns what it can from a machine that has just arrived at a step.
    pub fn note(&mut self, machine: &mut Machine) {
        let is_new_ground = self.is_new_ground(machine);
        self.checkpoints.offer(machine, is_new_ground);
        self.survey(machine);
    }

    fn is_new_ground(&self, machine: &Machine) -> bool {
        machine.step() > self.overview.frontier || self.overview.samples.is_empty()
    }

    /// Adds what is new to the overview.
    pub fn survey(&mut self, machine: &Machine) {
        if !self.is_new_ground(machine) {
            return;
        }
        let step = machine.step();
        if step >= self.overview.next_sample() || step == 0 || machine.is_finished() {
            let snapshot = machine.snapshot();
            let (used_words, heap_words) = (snapshot.used_words(), snapshot.heap_words());
            self.overview.add_sample(Sample { step, used_words, heap_words });
        }
        self.overview.frontier = step;
        self.overview.complete = machine.is_finished();

        let written = machine.moment.state.trace.milestones;
        if written == self.milestones_seen {
            return;
        }
        let snapshot = machine.snapshot();
        let unseen = self.milestones_seen.max(written.saturating_sub(MILESTONE_COUNT))..written;
        let address = |index| {
            MILESTONES.plus_bytes((index % MILESTONE_COUNT * size_of::<Milestone>() as u64) as i64)
        };
        self.overview.add_milestones(unseen.filter_map(|index| {
            let Milestone { step, collection, phase, used_words, heap_words } =
                snapshot.read(address(index))?;
            let phase = snapshot.program.runtime.phase(phase)?;
            Some(crate::Milestone { step, collection, phase, used_words, heap_words })
        }));
        self.milestones_seen = written;
    }
}
