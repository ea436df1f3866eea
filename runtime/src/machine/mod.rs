//! The thin layer beneath the runtime: raw memory, system calls and the step counter.
//! Apart from the entry code in `process`, all of the runtime's `unsafe` is here.

pub mod memory;
pub mod step;
pub mod stream;
pub mod system;
pub mod trampoline;

use crate::abi::Layout;

pub const LAYOUT: Layout = if cfg!(headed) { Layout::Headed } else { Layout::Bare };
pub const TRACED: bool = cfg!(traced);
