//! End-to-end tests. They run the real `garter` command, with real ptrace and a real terminal.

mod command_line;
mod dwarf;
mod lecture;
mod movement;
mod programs;
mod pty;
mod screens;
mod support;
mod terminal;
