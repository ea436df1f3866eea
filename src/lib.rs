//! The `garter` command: everything between the user and the compiler and tracer.
//!
//! ```text
//! cli ─▶ tui or batch ─▶ debugger ─▶ scene ─▶ paint
//!                           │          └─▶ narrate
//!                           └─▶ recipe ─▶ compiler;  tracer
//! ```

mod batch;
pub mod cli;
mod compare;
mod debugger;
pub mod demos;
mod examine;
mod export;
mod failure;
mod files;
pub mod fuzz;
mod grade;
mod keys;
mod lesson;
pub mod manual;
pub mod narrate;
mod paint;
mod passes;
mod recipe;
mod scene;
mod session;
mod tui;
