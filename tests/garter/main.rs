//! End-to-end tests. They run the real `garter` command, with real ptrace and a real terminal.

mod checker;
mod collectors;
mod command_line;
mod dwarf;
mod exports;
mod fuzz;
mod generated;
mod generator;
mod generator_of_edges;
mod interpreter;
mod lecture;
mod lessons;
mod long_programs;
mod manual;
mod movement;
mod optimiser;
mod programs;
mod pty;
mod questions;
mod real_files;
mod recordings;
mod screens;
mod support;
mod terminal;
mod time_travel;
