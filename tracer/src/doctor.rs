//! Finds out which machine can trace a program here, and if ptrace cannot, why.

use crate::{Budget, Interrupt, Live, Position, Result, Timeline};
use garter_runtime::abi::Machine;

pub struct Finding {
    pub machine: Machine,
    pub outcome: Result<()>,
}

/// Really traces `executable`, which must have at least two steps, to its end and back.
pub fn diagnose(executable: &[u8]) -> [Finding; 2] {
    [Machine::Ptrace, Machine::Software].map(|machine| {
        let (budget, interrupt) = (Budget::default(), Interrupt::default());
        let live = Live::launch(executable.into(), machine, budget, interrupt, Box::new(|_| {}));
        let outcome = live.and_then(|mut live| {
            live.seek(Position::END).and_then(|()| live.seek(Position::at(1)))
        });
        Finding { machine, outcome }
    })
}
