//! End-to-end tests. They run the real `garter` command, with real ptrace and a real terminal.
//! They need no program beyond the base system; those that do are in `tests/outside/`.
//! Those that use a pseudo-terminal or a shell are for Linux, and those about ptrace for x86-64 Linux.

// What only those use is left over elsewhere.
#![cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), allow(unused))]

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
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
#[cfg(target_os = "linux")]
mod hosts;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod instructions;
mod interpreter;
mod lecture;
mod lesson_slides;
mod lessons;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod lockstep;
mod long_programs;
mod manual;
mod memory;
#[cfg(target_os = "linux")]
mod monkey;
mod movement;
mod mutants;
mod nothing_lost;
mod optimiser;
mod own_collectors;
mod pictures;
mod platforms;
mod programs;
mod questions;
mod real_files;
mod recordings;
mod released;
mod screens;
mod software_machine;
mod tables;
#[cfg(target_os = "linux")]
mod terminal;
#[cfg(unix)]
mod terminated;
mod time_travel;
mod verdicts;

#[cfg(target_os = "linux")]
#[path = "../support/pty.rs"]
pub mod pty;
#[path = "../support/mod.rs"]
pub mod support;
#[path = "../support/workplace.rs"]
pub mod workplace;
