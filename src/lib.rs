//! The `garter` command: everything between the user and the compiler and tracer.
//!
//! Each module imports only from those to its right:
//!
//! ```text
//! frontends ─▶ course ─▶ export ─▶ debugger ─▶ view ─▶ engine ─▶ recipe ─▶ system
//! ```

pub mod course;
mod debugger;
pub mod engine;
mod export;
pub mod frontends;
pub mod recipe;
mod system;
pub mod view;
