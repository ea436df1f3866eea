//! The stopped copies from which any earlier step can be run again.
//!
//! Lasting checkpoints are spaced by running time. When there are too many, the one whose loss leaves the
//! narrowest gap goes. A few more, near where the user is or just behind a run, make a step back quick.

use super::machine::Machine;
use crate::Step;
use crate::process::{self, Allowance};
use garter_runtime::abi::{self, memory_map::PAGE_BYTES};
use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

/// Run this many times as long as a checkpoint costs before taking the next.
const RUN_TO_COST: u32 = 8;
/// The same, for lasting ones, the first time through: the user is then waiting for the program.
const RUN_TO_COST_AT_FIRST: u32 = 100;
const LEAST_SPACING: Duration = Duration::from_millis(30);
/// The same, for the nearby ones that trail a run on the software machine.
const TRAILING_SPACING: Duration = Duration::from_millis(6);
/// Idle moments fill gaps longer than this.
const LONG_GAP: Duration = Duration::from_millis(45);
const NEARBY: usize = 6;

/// What the checkpoints of one run may use.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub count: usize,
    pub bytes: u64,
    /// Whether a person is at the keys. Long moves then do a little more, so that going back is quick.
    pub is_steered: bool,
}

pub struct Checkpoints {
    budget: Budget,
    allowance: Allowance,
    all: BTreeMap<Step, Checkpoint>,
    /// Oldest first.
    nearby: VecDeque<Step>,
    /// If the budget had no room for the latest checkpoint, the age at which to try again.
    postponed_to: Duration,
}

struct Checkpoint {
    machine: Machine,
    /// At least as many pages as only this one holds.
    own_pages: u64,
    resident_pages: u64,
    /// What the kernel sets aside for it, shared or not.
    charged_pages: u64,
    /// Of the fork, and of copying the pages that were written since the one before.
    cost: Duration,
}

impl Default for Budget {
    fn default() -> Budget {
        let bytes = process::available_bytes().map_or(1 << 30, |all| (all / 4).min(2 << 30));
        Budget { count: 128, bytes, is_steered: false }
    }
}

impl Checkpoints {
    pub fn new(budget: Budget) -> Checkpoints {
        Checkpoints {
            budget,
            allowance: Allowance::take(),
            all: BTreeMap::new(),
            nearby: VecDeque::new(),
            postponed_to: Duration::ZERO,
        }
    }

    pub fn at_or_before(&self, step: Step) -> Option<&Machine> {
        self.all.range(..=step).next_back().map(|(_, checkpoint)| &checkpoint.machine)
    }

    /// Keeps `machine` if it has run long enough since the last checkpoint before it.
    pub fn offer(&mut self, machine: &mut Machine, is_new_ground: bool) {
        if machine.age < self.postponed_to {
            return;
        }
        if self.wants_lasting(machine, is_new_ground) {
            self.keep(machine);
        } else if is_new_ground && self.wants_trailing(machine) {
            self.keep_nearby(machine);
        } else {
            return;
        }
        if !self.all.contains_key(&machine.step()) {
            self.postponed_to = 2 * machine.age;
        }
    }

    fn wants_lasting(&self, machine: &Machine, is_new_ground: bool) -> bool {
        let lasting = |(step, _): &(&Step, &Checkpoint)| !self.nearby.contains(step);
        let Some((_, before)) = self.all.range(..=machine.step()).rfind(lasting) else {
            return true;
        };
        let after = self.all.range(machine.step()..).find(lasting).map(|(_, after)| after);
        let ratio = if is_new_ground { RUN_TO_COST_AT_FIRST } else { RUN_TO_COST };
        let spacing = LEAST_SPACING.max(before.cost * ratio);
        machine.age.saturating_sub(before.machine.age) >= spacing
            && after.is_none_or(|it| it.machine.age.saturating_sub(machine.age) >= spacing)
            // Going over old ground must not thin out what the first pass left.
            && (is_new_ground || self.has_room_beside(before))
    }

    /// The software machine has no other core for a shadow, but it forks cheaply.
    fn wants_trailing(&self, machine: &Machine) -> bool {
        let is_due = |last: &Checkpoint| {
            let spacing = TRAILING_SPACING.max(last.cost * RUN_TO_COST);
            machine.age.saturating_sub(last.machine.age) >= spacing
        };
        self.budget.is_steered
            && machine.kind() == abi::Machine::Software
            && self.all.values().next_back().is_some_and(is_due)
    }

    /// Whether the next lasting checkpoint on new ground is too far off for a quick step back.
    pub fn wants_shadow(&self) -> bool {
        let is_costly = |last: &Checkpoint| last.cost * RUN_TO_COST_AT_FIRST > 2 * LEAST_SPACING;
        self.budget.is_steered && self.all.values().next_back().is_some_and(is_costly)
    }

    pub fn keep_nearby(&mut self, machine: &mut Machine) {
        if self.all.contains_key(&machine.step()) {
            return;
        }
        if self.nearby.len() >= self.most_nearby() {
            self.remove(self.nearby[0]);
        }
        self.nearby.push_back(machine.step());
        self.keep(machine);
    }

    /// Where to begin filling the widest gap that is worth an idle moment, if the budget has room.
    pub fn widest_gap(&self) -> Option<Step> {
        let gaps = self.gaps(1).map(|(width, steps)| (width, steps[0], steps[1]));
        let (width, from, to) = gaps.filter(|(_, from, to)| to - from > 1).max()?;
        let last = self.all.values().next_back()?;
        let room = (self.budget.bytes / last.bytes().max(1)).min(self.most() as u64);
        // Where there can be few, they should be spread over the whole run.
        let spacing = LONG_GAP.max(last.machine.age.div_f64(room.max(1) as f64));
        let parts = (width.div_duration_f64(spacing) * 1.15).ceil() as u64;
        (width > spacing && self.has_room_beside(&self.all[&to]))
            .then(|| from + (to - from).div_ceil(parts))
    }

    pub fn forget_the_dead(&mut self) {
        self.all.retain(|_, checkpoint| checkpoint.machine.is_alive());
    }

    /// Gives up half, because the system has run out of processes or memory. False if none can go.
    pub fn economise(&mut self) -> bool {
        let before = self.all.len();
        self.budget.count = before / 2;
        self.enforce_budget();
        self.all.len() < before
    }

    pub fn keep(&mut self, machine: &mut Machine) {
        let began = Instant::now();
        // Without this one, the past only takes longer to reach.
        let Ok((machine, footprint)) = machine.split() else { return };
        let (resident_pages, page_tables) = (footprint.resident, footprint.resident / 512);
        let own_pages = footprint.faulted.min(resident_pages) + page_tables;
        let (charged_pages, cost) = (footprint.charged, began.elapsed() + footprint.fault_cost);
        self.all.insert(
            machine.step(),
            Checkpoint { machine, own_pages, resident_pages, charged_pages, cost },
        );
        self.enforce_budget();
    }

    fn enforce_budget(&mut self) {
        while self.all.len() > 1
            && (self.all.len() > self.most() || self.bytes() > self.budget.bytes)
        {
            let least_missed = self.gaps(2).min().map(|(_, steps)| steps[1]);
            let doomed = least_missed.or(self.nearby.front().copied());
            let doomed = doomed.or(self.all.keys().next_back().copied());
            doomed.into_iter().for_each(|step| self.remove(step));
        }
    }

    /// Each run of lasting checkpoints that spans `count` gaps, with its width. The latest counts as lasting.
    fn gaps(&self, count: usize) -> impl Iterator<Item = (Duration, Vec<Step>)> {
        let latest = self.all.keys().next_back();
        let counts = |step: &&Step| !self.nearby.contains(step) || Some(*step) == latest;
        let steps: Vec<_> = self.all.keys().filter(counts).copied().collect();
        (count..steps.len()).map(move |last| {
            (self.width(steps[last - count], steps[last]), steps[last - count..=last].to_vec())
        })
    }

    /// Ages from different passes do not agree, so a gap is never taken to be quicker than the run's average.
    fn width(&self, from: Step, to: Step) -> Duration {
        let (&steps, latest) = self.all.last_key_value().expect("there are two");
        let average = latest.machine.age.mul_f64((to - from) as f64 / steps as f64);
        self.all[&to].machine.age.saturating_sub(self.all[&from].machine.age).max(average)
    }

    fn most(&self) -> usize {
        self.budget.count.min(self.allowance.processes())
    }

    /// Where there may be only a few, most of them should be lasting ones.
    fn most_nearby(&self) -> usize {
        (self.most() / 3).clamp(1, NEARBY)
    }

    /// For one more checkpoint as large as `other`, with one to spare.
    fn has_room_beside(&self, other: &Checkpoint) -> bool {
        let pages = other.resident_pages.max(other.charged_pages);
        self.all.len() + self.most_nearby() < self.most()
            && self.bytes() + 2 * pages * PAGE_BYTES <= self.budget.bytes
    }

    fn bytes(&self) -> u64 {
        self.all.values().map(Checkpoint::bytes).sum()
    }

    /// The next one may still share the pages that this one made.
    fn remove(&mut self, step: Step) {
        self.nearby.retain(|&other| other != step);
        if let (Some(removed), Some((_, next))) =
            (self.all.remove(&step), self.all.range_mut(step..).next())
        {
            next.own_pages =
                (next.own_pages + removed.own_pages).min(next.resident_pages).max(next.own_pages);
        }
    }
}

impl Checkpoint {
    fn bytes(&self) -> u64 {
        self.own_pages.max(self.charged_pages) * PAGE_BYTES
    }
}
