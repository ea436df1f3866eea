//! Places in a run.

use serde::{Deserialize, Serialize};

/// A step's number, from 0. It is the same in every run of one program.
pub type Step = u64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub step: Step,
    /// Machine instructions since the step, not counting the step counter's own.
    pub instruction: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// Which positions are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grain {
    Step,
    /// The start of each phase, and the two ends.
    Phase,
    Instruction,
}

impl Position {
    pub const END: Position = Position::at(Step::MAX);

    pub const fn at(step: Step) -> Position {
        Position { step, instruction: 0 }
    }
}
