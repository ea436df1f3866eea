//! One debugging session: the engine, a view of it, and the commands that the TUI and batch mode share.
//!
//! The engine answers with data. This module puts those answers into sentences and JSON, and does
//! what the engine cannot: it compiles, reads and writes files, and runs slow work on other threads.

mod analysis;
mod breakpoints;
mod checker;
mod command;
mod drawing;
mod editing;
mod foresight;
mod launch;
pub mod lesson;
mod live_words;
mod memory;
mod mistakes;
mod movement;
mod perform;
mod print;
mod questions;
mod quiz;
mod recording;
mod reply;
mod second_run;
mod state;
mod tables;
mod verdicts;
mod wording;

pub use command::{COMMANDS, Command, Document};
pub use recording::{MOST_MIB, MOST_STATES, WHOLE_RUN, record};
pub use reply::Reply;
pub use state::Debugger;
pub use wording::steps_text;
