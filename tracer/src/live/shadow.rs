//! A second process that runs a few milliseconds behind a long move, on another core.
//!
//! Checkpoints of a large heap are costly, so they are far apart. Wherever the move stops, its shadow is
//! just behind, and a step back need not run all the way from one.

use super::arming::Plan;
use super::machine::{Advance, Journey, Machine};
use std::time::Duration;

/// The shadow is sent after the leader this often.
const ROUND: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Shadow {
    machine: Option<Machine>,
    /// The one that it is on, and the age at which it will arrive.
    journey: Option<(Journey, Duration)>,
    /// The leader's age at the next round.
    due: Option<Duration>,
}

impl Shadow {
    /// Before each of the leader's slices. Nobody asked for a shadow, so one that fails is only dropped.
    pub fn follow(&mut self, leader: &mut Machine, unarmed: &Plan) {
        if leader.age < *self.due.get_or_insert(leader.age + ROUND) {
            return;
        }
        let machine = self.stop().filter(|it| it.step() < leader.step());
        self.due = Some(leader.age + ROUND);
        let Some(mut machine) = machine else {
            let copy = leader.has_spare_core().then(|| leader.split());
            self.machine = copy.and_then(Result::ok).map(|(copy, _)| copy);
            return;
        };
        if let Ok(journey) = machine.set_going(leader.step() - machine.step(), unarmed) {
            (self.machine, self.journey) = (Some(machine), Some((journey, leader.age)));
        }
    }

    /// Waits for it to arrive where it was last sent.
    pub fn stop(&mut self) -> Option<Machine> {
        let Shadow { machine, journey, .. } = std::mem::take(self);
        let mut machine = machine?;
        if let Some((journey, age)) = journey {
            let Ok(Advance::Stopped { .. }) = machine.complete(journey, &mut |_| {}) else {
                return None;
            };
            machine.age = age;
        }
        Some(machine)
    }
}
