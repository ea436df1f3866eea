//! The tests that need other programs, such as gdb, Chromium and TeX. `.ci/run` installs those, and
//! `cargo test --test outside` runs these. One whose program is missing fails.

mod beamer;
mod documents;
mod dwarf;
mod exam_pages;
mod exam_solver;
mod exams;
mod exports;
mod machines;
mod page;

#[path = "../support/pty.rs"]
pub mod pty;
#[path = "../support/mod.rs"]
pub mod support;
#[path = "../support/workplace.rs"]
pub mod workplace;
