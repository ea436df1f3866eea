//! Uses idle moments, a few milliseconds at a time, to make the user's next move quick.

use super::machine::Machine;
use super::travel::{SHORT_RUN_STEPS, Traveller};
use crate::{Result, Step, process};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

const MOMENT: Duration = Duration::from_millis(2);
/// A key waits for the end of a slice, and some steps are much slower than those that it was sized for.
const PARTS_OF_A_SLICE: u64 = 2;
/// Looking ahead is a courtesy, so it stops when the program has taken this many pages.
const MOST_PAGES_AHEAD: u64 = 64 << 10;
/// A key that is held down goes back about this far in the time that a checkpoint may take to make.
const HELD_KEY_STEPS: Step = 64;
/// More than can be wanted at one position.
const REMEMBERED_TASKS: usize = 4;

#[derive(Default)]
pub struct IdleWork {
    /// On its way to the step of the last [`Task::Behind`].
    follower: Option<Machine>,
    /// On its way to the step of the last other task, which is longer, and often has to give way.
    explorer: Option<Machine>,
    looks_ahead_no_more: bool,
    has_failed: bool,
    /// The latest steps that got a checkpoint, so that those that the budget refuses are not tried for ever.
    served: VecDeque<Step>,
}

/// In order of urgency.
#[derive(Clone, Copy)]
enum Task {
    /// Leave a checkpoint just before the user's position.
    Behind(Step),
    /// Find out how the run goes, for its timeline.
    Ahead(Step),
    /// Leave one where a first, hurried pass left a gap.
    Gap(Step),
}

impl IdleWork {
    /// False if there was nothing to do. Nobody asked for this work, so a failure only ends it.
    pub fn work(&mut self, traveller: &mut Traveller, here: Step, lookahead: Step) -> bool {
        let has_worked = self.perform(traveller, self.task(traveller, here, lookahead));
        if !has_worked {
            (self.follower, self.explorer) = (None, None);
        }
        has_worked
    }

    /// Works towards a checkpoint just before `step`. False if there is one, or can be none.
    pub fn come_near(&mut self, traveller: &mut Traveller, step: Step) -> bool {
        self.perform(traveller, self.behind(traveller, step))
    }

    /// Takes over a machine that is a little behind the user.
    pub fn adopt(&mut self, machine: Machine) {
        self.follower = Some(machine);
    }

    /// A move to `step` can go on from wherever this work has reached.
    pub fn hand_over(&mut self, after: Step, step: Step) -> Option<Machine> {
        self.follower.take_if(|machine| (after + 1..=step).contains(&machine.step()))
    }

    fn perform(&mut self, traveller: &mut Traveller, task: Option<Task>) -> bool {
        if !matches!(task, Some(Task::Behind(_))) && process::top_up_reserve() {
            return true;
        }
        let Some(task) = task.filter(|_| !self.has_failed) else { return false };
        self.has_failed = self.run(traveller, task).is_err();
        true
    }

    fn behind(&self, traveller: &Traveller, step: Step) -> Option<Task> {
        let nearest = traveller.checkpoints.at_or_before(step)?;
        (step - nearest.step() > SHORT_RUN_STEPS)
            .then(|| step - SHORT_RUN_STEPS / 8)
            .filter(|step| !self.served.contains(step))
            .map(Task::Behind)
    }

    fn task(&self, traveller: &Traveller, here: Step, lookahead: Step) -> Option<Task> {
        let (overview, horizon) = (&traveller.overview, here.saturating_add(lookahead));
        let looks_ahead = !overview.complete && !self.looks_ahead_no_more;
        let ahead = (looks_ahead && overview.frontier < horizon).then_some(Task::Ahead(horizon));
        let gap = || traveller.checkpoints.widest_gap().filter(|it| !self.served.contains(it));
        let behind = self.behind(traveller, here.saturating_sub(HELD_KEY_STEPS));
        behind.or(ahead).or_else(|| gap().map(Task::Gap))
    }

    fn run(&mut self, traveller: &mut Traveller, task: Task) -> Result<()> {
        let (Task::Behind(step) | Task::Ahead(step) | Task::Gap(step)) = task;
        let start = traveller.restore(step)?;
        let on_the_way = |machine: &Machine| (start.step()..=step).contains(&machine.step());
        let place =
            if let Task::Behind(_) = task { &mut self.follower } else { &mut self.explorer };
        let mut machine = place.take().filter(on_the_way).unwrap_or(start);
        let (unarmed, began) = (traveller.world.unarmed.clone(), Instant::now());
        while machine.step() < step && !machine.is_finished() && began.elapsed() < MOMENT {
            let limit = step.min(machine.step() + traveller.slice_steps / PARTS_OF_A_SLICE);
            traveller.run_slice(&mut machine, limit, &unarmed, false)?;
        }
        match task {
            Task::Ahead(_) => {
                self.looks_ahead_no_more = machine.footprint().resident > MOST_PAGES_AHEAD
            }
            _ if machine.step() < step => {}
            Task::Behind(_) => traveller.checkpoints.keep_nearby(&mut machine),
            Task::Gap(_) => traveller.checkpoints.keep(&mut machine),
        }
        if machine.step() == step {
            self.served.push_front(step);
            self.served.truncate(REMEMBERED_TASKS);
        }
        *place = Some(machine);
        Ok(())
    }
}
