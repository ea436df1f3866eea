//! End-to-end tests. They run the real `garter` command, with real ptrace and a real terminal.
//! They need no program beyond the base system; those that do are in `tests/outside/`.

mod adversity;
mod answers;
mod architecture;
mod charts;
mod checker;
mod collectors;
mod command_line;
mod compiling;
mod descriptions;
mod exams;
mod exports;
mod frames;
mod fuzz;
mod generated;
mod generator;
mod generator_of_edges;
mod hosts;
mod interpreter;
mod lecture;
mod lesson_slides;
mod lessons;
mod long_programs;
mod manual;
mod memory;
mod monkey;
mod movement;
mod mutants;
mod nothing_lost;
mod optimiser;
mod own_collectors;
mod pictures;
mod programs;
mod questions;
mod real_files;
mod recordings;
mod released;
mod screens;
mod tables;
mod terminal;
mod time_travel;
mod verdicts;

#[path = "../support/pty.rs"]
pub mod pty;
#[path = "../support/mod.rs"]
pub mod support;
#[path = "../support/workplace.rs"]
pub mod workplace;
