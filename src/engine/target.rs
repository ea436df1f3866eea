//! How a breakpoint is identified, and what it is set on.

use garter_tracer::HeapOffset;
use std::fmt;

/// Counted from 1, and never used again after its breakpoint is deleted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BreakpointId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BreakpointKind {
    /// Stops at a place in the program.
    Break,
    /// Stops when something changes.
    Watch,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Line(u32),
    /// In a collector of the user's own.
    CollectorLine {
        path: String,
        line: u32,
    },
    CallsTo(String),
    Phase(String),
    EveryPhase,
    EveryAllocation,
    Variable(String),
    /// The expression that named it, such as `l[1]`.
    Field(String),
    Cell(HeapOffset),
    /// It no longer fits the program, which has been compiled again. This is what followed
    /// `break` or `watch`.
    Inactive(String),
}

impl fmt::Display for BreakpointId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}
