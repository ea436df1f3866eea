//! The stopped copies from which any earlier step can be run again.
//!
//! Lasting checkpoints are spaced evenly in running time. When there are too many, every other one
//! goes and the spacing doubles. A few more, near where the user is, make a step back quick.

use super::machine::Machine;
use crate::{Step, process::Allowance};
use garter_runtime::abi::memory_map::PAGE_BYTES;
use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

const FIRST_SPACING: Duration = Duration::from_millis(30);
/// Run this many times as long as a checkpoint costs before taking the next. The first time
/// through, the user is waiting for the program; after that, they are travelling.
const RUN_TO_COST_AT_FIRST: u32 = 100;
const RUN_TO_COST_AGAIN: u32 = 8;
/// Idle moments fill gaps longer than this.
const LONG_GAP: Duration = Duration::from_millis(60);
/// About what it takes to copy a page that a checkpoint shares, when it is next written.
const PAGE_COPY: Duration = Duration::from_nanos(1500);
const NEARBY: usize = 6;

/// What the checkpoints of one run may use.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub count: usize,
    pub bytes: u64,
}

pub struct Checkpoints {
    budget: Budget,
    allowance: Allowance,
    all: BTreeMap<Step, Checkpoint>,
    /// Oldest first.
    nearby: VecDeque<Step>,
    spacing: Duration,
}

struct Checkpoint {
    machine: Machine,
    /// At least as many pages as only this one holds.
    own_pages: u64,
    resident_pages: u64,
    /// What the kernel sets aside for it, shared or not.
    charged_pages: u64,
    fork_time: Duration,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget { count: 128, bytes: 1 << 30 }
    }
}

impl Checkpoints {
    pub fn new(budget: Budget) -> Checkpoints {
        Checkpoints {
            budget,
            allowance: Allowance::take(),
            all: BTreeMap::new(),
            nearby: VecDeque::new(),
            spacing: FIRST_SPACING,
        }
    }

    pub fn at_or_before(&self, step: Step) -> Option<&Machine> {
        self.all.range(..=step).next_back().map(|(_, checkpoint)| &checkpoint.machine)
    }

    /// Keeps `machine` if it has run long enough since the last lasting checkpoint before it.
    pub fn offer(&mut self, machine: &mut Machine, is_new_ground: bool) {
        let lasting = |(step, _): &(&Step, &Checkpoint)| !self.nearby.contains(step);
        let before = self.all.range(..=machine.step()).rfind(lasting).map(|(_, before)| before);
        let after = self.all.range(machine.step()..).find(lasting).map(|(_, after)| after);
        let due = before.is_none_or(|before| {
            let cost = before.fork_time + PAGE_COPY * before.own_pages as u32;
            let spacing = self
                .spacing
                .max(cost * if is_new_ground { RUN_TO_COST_AT_FIRST } else { RUN_TO_COST_AGAIN });
            machine.age.saturating_sub(before.machine.age) >= spacing
                && after.is_none_or(|after| {
                    after.machine.age.saturating_sub(machine.age) >= spacing / 2
                })
        });
        // Going over old ground must not thin out what the first pass left.
        if due && (is_new_ground || before.is_none_or(|before| self.has_room_beside(before))) {
            self.keep(machine);
        }
    }

    pub fn keep_nearby(&mut self, machine: &mut Machine) {
        if self.all.contains_key(&machine.step()) {
            return;
        }
        self.nearby.push_back(machine.step());
        if let Some(oldest) =
            (self.nearby.len() > self.most_nearby()).then(|| self.nearby.pop_front()).flatten()
        {
            self.remove(oldest);
        }
        self.keep(machine);
    }

    /// The middle of the widest gap that is worth an idle moment, if the budget has room to fill it.
    pub fn widest_gap(&self) -> Option<Step> {
        let lasting = || self.all.iter().filter(|(step, _)| !self.nearby.contains(step));
        let gaps = lasting()
            .zip(lasting().skip(1))
            .map(|((from, a), (to, b))| (b.machine.age.saturating_sub(a.machine.age), *from, *to));
        let (width, from, to) = gaps.filter(|(_, from, to)| to - from > 1).max()?;
        (width > LONG_GAP && self.has_room_beside(&self.all[&to])).then(|| from.midpoint(to))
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
        let (charged_pages, fork_time) = (footprint.charged, began.elapsed());
        self.all.insert(
            machine.step(),
            Checkpoint { machine, own_pages, resident_pages, charged_pages, fork_time },
        );
        self.enforce_budget();
    }

    fn enforce_budget(&mut self) {
        while self.all.len() > 1
            && (self.all.len() > self.most() || self.bytes() > self.budget.bytes)
        {
            let lasting = self.all.keys().filter(|step| !self.nearby.contains(step));
            let doomed: Vec<_> = lasting.skip(1).step_by(2).copied().collect();
            if !doomed.is_empty() {
                let newest =
                    self.all.values().next_back().map_or(Duration::ZERO, |last| last.machine.age);
                self.spacing = self.spacing.max(newest.div_f64(doomed.len() as f64 - 0.5));
                doomed.into_iter().for_each(|step| self.remove(step));
            } else if let Some(oldest) = self.nearby.pop_front() {
                self.remove(oldest);
            } else {
                return;
            }
        }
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
        self.all.values().map(|it| it.own_pages.max(it.charged_pages) * PAGE_BYTES).sum()
    }

    /// The next one may still share the pages that this one made.
    fn remove(&mut self, step: Step) {
        if let (Some(removed), Some((_, next))) =
            (self.all.remove(&step), self.all.range_mut(step..).next())
        {
            next.own_pages =
                (next.own_pages + removed.own_pages).min(next.resident_pages).max(next.own_pages);
        }
    }
}
