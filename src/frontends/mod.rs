//! The ways in: the command line, the TUI and batch mode.

mod batch;
pub mod cli;
pub mod manual;
mod session;
mod tui;
