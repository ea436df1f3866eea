//! Uses idle moments, a few milliseconds at a time, to make the user's next move quick.

use super::machine::Machine;
use super::travel::{SHORT_RUN_STEPS, Traveller};
use crate::{Result, Step};
use std::time::{Duration, Instant};

const MOMENT: Duration = Duration::from_millis(2);
/// Looking ahead is a courtesy, so it stops when the program has taken this many pages.
const MOST_PAGES_AHEAD: u64 = 64 << 10;

#[derive(Default)]
pub struct IdleWork {
    /// On its way to the last task's step.
    machine: Option<Machine>,
    looks_ahead_no_more: bool,
    has_failed: bool,
    /// The last step that got a checkpoint, so that one that the budget refuses is not tried for ever.
    served: Option<Step>,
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
        let Some(task) = self.task(traveller, here, lookahead).filter(|_| !self.has_failed) else {
            self.machine = None;
            return false;
        };
        self.has_failed = self.run(traveller, task).is_err();
        true
    }

    fn task(&self, traveller: &Traveller, here: Step, lookahead: Step) -> Option<Task> {
        let (checkpoints, overview) = (&traveller.checkpoints, &traveller.overview);
        let is_far = checkpoints
            .at_or_before(here.saturating_sub(1))
            .is_some_and(|nearest| here - nearest.step() > SHORT_RUN_STEPS);
        let behind =
            is_far.then(|| here - SHORT_RUN_STEPS / 8).filter(|&step| Some(step) != self.served);
        let horizon = here.saturating_add(lookahead);
        let ahead =
            (!overview.complete && !self.looks_ahead_no_more && overview.frontier < horizon)
                .then_some(horizon);
        let gap = || checkpoints.widest_gap().filter(|&step| Some(step) != self.served && !is_far);
        behind.map(Task::Behind).or(ahead.map(Task::Ahead)).or_else(|| gap().map(Task::Gap))
    }

    fn run(&mut self, traveller: &mut Traveller, task: Task) -> Result<()> {
        let (Task::Behind(step) | Task::Ahead(step) | Task::Gap(step)) = task;
        let start = traveller.restore(step)?;
        let on_the_way = |machine: &Machine| (start.step()..=step).contains(&machine.step());
        let mut machine = self.machine.take().filter(on_the_way).unwrap_or(start);
        let (unarmed, began) = (traveller.world.unarmed.clone(), Instant::now());
        while machine.step() < step && !machine.is_finished() && began.elapsed() < MOMENT {
            traveller.run_slice(&mut machine, step, &unarmed, false)?;
        }
        match task {
            Task::Ahead(_) => {
                self.looks_ahead_no_more = machine.footprint().resident > MOST_PAGES_AHEAD
            }
            _ if machine.step() < step => {}
            Task::Behind(_) => traveller.checkpoints.keep_nearby(&mut machine),
            Task::Gap(_) => traveller.checkpoints.keep(&mut machine),
        }
        self.served = if machine.step() == step { Some(step) } else { self.served };
        self.machine = Some(machine);
        Ok(())
    }
}
