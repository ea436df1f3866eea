//! The thin layer beneath the runtime: raw memory, system calls and the step counter.
//! Apart from the entry code in `process`, all of the runtime's `unsafe` is here.

pub mod memory;
pub mod step;
pub mod stream;
pub mod system;
pub mod trampoline;
mod variant;

pub use variant::{LAYOUT, TRACED};
