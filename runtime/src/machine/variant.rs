//! Which of the four images this is. `build.rs` sets the switches.

use crate::abi::Layout;

pub const LAYOUT: Layout = if cfg!(headed) { Layout::Headed } else { Layout::Bare };
/// Whether the image announces its steps to a debugger.
pub const TRACED: bool = cfg!(traced);
