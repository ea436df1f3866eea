//! A Garter process from start to exit, and what it does for compiled code.

#[cfg(image)]
mod entry;
mod equal;
mod services;
mod start;

use crate::collectors::Allocator;
use crate::heap::scratch::Scratch;

/// The runtime's private state. `entry` owns the only one.
pub struct Runtime {
    allocator: Allocator,
    scratch: Scratch,
}

impl Runtime {
    const fn new() -> Runtime {
        Runtime { allocator: Allocator::new(), scratch: Scratch::new() }
    }
}
