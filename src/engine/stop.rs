//! Why a move ended where it did.

use super::error::Mistake;
use super::target::BreakpointId;
use garter_runtime::abi::Value;
use garter_tracer::{Direction, Object, Step};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// It went as far as it was asked to, or as far as there are steps.
    Arrived,
    /// It searched as far as the run's first or last step.
    NothingFound,
    Hit(BreakpointId, Cause),
    /// It looked for a phase, and there is none that way.
    NoCollection(Direction),
    Missed(Miss),
}

/// What made a breakpoint or a watchpoint stop a move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    Reached,
    ConditionFailed(Mistake),
    Bound(Value),
    Changed {
        old: Value,
        new: Value,
    },
    /// Optimised code has not kept the old value.
    Assigned(Value),
    /// The watched variable's call is about to return.
    FrameEnds,
    /// The watched field's object is new.
    Allocated {
        owner: Object,
        value: Value,
    },
    Freed {
        owner: Object,
    },
}

/// A step that was asked for, and that the run does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Miss {
    pub wanted: Step,
    pub reached: Step,
    pub instead: Instead,
}

/// Which step was reached in place of the one that was wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instead {
    FirstRecorded,
    LastRecorded,
    NearestBefore,
    EndOfRun,
}

impl Stop {
    /// Whether it ended for a reason that the position alone does not show.
    pub fn needs_explaining(&self) -> bool {
        !matches!(self, Stop::Arrived | Stop::NothingFound)
    }
}
