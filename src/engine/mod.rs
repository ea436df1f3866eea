//! Moves through one run of a program, and answers questions about it.
//!
//! Every answer is data: a [`Stop`] says why a move ended, and a [`Mistake`] what was wrong with a
//! request. The words for them belong to whoever drives the engine. It knows no view, file,
//! terminal, thread or clock, so it runs wherever there is a [`garter_tracer::Timeline`].

mod assignments;
mod bookmarks;
mod breakpoints;
mod checking;
mod controls;
mod error;
mod evaluate;
mod field;
mod hits;
mod matcher;
mod movement;
mod places;
mod questions;
mod quoting;
mod scope;
mod setting;
mod state;
mod stop;
mod target;
mod values;

pub use bookmarks::Bookmarks;
pub use breakpoints::{Breakpoint, Breakpoints};
pub use checking::{CheckedRun, Problem, Settled, largest_extent_words};
pub use controls::Controls;
pub use error::{Error, Expected, Mistake, Result};
pub use evaluate::{Expression, FUNCTIONS, LONGEST_EXPRESSION_BYTES, find_variable};
pub use movement::{Move, finish_collection};
pub use questions::{Life, LifeEvent, LineUsage, profile, why};
pub use quoting::unquoted;
pub use state::Engine;
pub use stop::{Cause, Instead, Miss, Stop};
pub use target::{BreakpointId, BreakpointKind, Target};
pub use values::{Caveat, Evaluation, Printed};
