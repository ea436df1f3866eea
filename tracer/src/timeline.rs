//! The questions that any run of a program can answer, and positions in it.

use crate::{Grain, Overview, Program, Recorder, Request, Result, SiteId, Snapshot};
use garter_runtime::abi::Address;
use std::sync::Arc;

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

/// Which steps a search stops at.
#[derive(Clone, Debug, Default)]
pub struct Triggers {
    /// Always.
    pub sites: Vec<SiteId>,
    /// If the search's guard agrees. Each of these costs a trip to the tracer.
    pub guarded: Vec<SiteId>,
    /// If the program's `rbp` is at least `frame_floor`, or one of `words` has changed since the
    /// last triggering site. The process tests these itself.
    pub filtered: Vec<SiteId>,
    pub frame_floor: Option<Address>,
    /// At most [`MAX_WATCHES`](garter_runtime::abi::MAX_WATCHES).
    pub words: Vec<Address>,
}

pub type Guard<'a> = &'a mut dyn FnMut(&Snapshot) -> bool;

pub trait Timeline {
    fn program(&self) -> &Arc<Program>;

    /// The finest positions that it has.
    fn grain(&self) -> Grain;

    /// The state here. It stays as it is when the timeline moves on, at the cost of a fork, so
    /// drop it first where speed matters.
    fn snapshot(&self) -> Snapshot;

    /// Goes to `position`, or to the last step if the run ends first.
    fn seek(&mut self, position: Position) -> Result<()>;

    /// The state at `step` (or at the last, if sooner), without going there.
    fn snapshot_at(&mut self, step: Step) -> Result<Snapshot>;

    fn step_instructions(&mut self, direction: Direction, count: u64) -> Result<()>;

    /// Goes to the nearest step that triggers. With none before `limit` or the run's edge, goes
    /// there instead and returns false.
    fn search(
        &mut self,
        direction: Direction,
        limit: Step,
        triggers: &Triggers,
        guard: Guard,
    ) -> Result<bool>;

    /// As much of the whole run as has been seen.
    fn overview(&self) -> &Overview;

    /// Spends a few milliseconds on seeing up to `lookahead` steps further, and on making the next
    /// move quick. False if there was nothing to do.
    fn explore(&mut self, lookahead: Step) -> bool;

    /// Anything that the user should hear about the timeline itself, once.
    fn take_notice(&mut self) -> Option<String>;

    /// Starts a recording, without moving. One that would begin inside a collection begins at its start.
    fn recorder(&mut self, request: Request, out: &mut dyn std::io::Write) -> Result<Recorder<'_>>;
}

impl Position {
    pub const END: Position = Position::at(Step::MAX);

    pub const fn at(step: Step) -> Position {
        Position { step, instruction: 0 }
    }
}
