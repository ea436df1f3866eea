//! A Garter process from start to exit: what it does for compiled code, and how it reports errors.

#[cfg(image)]
mod entry;
mod equal;
mod report;
mod scratch;
mod services;
mod start;

use crate::collectors::Allocator;
use scratch::Scratch;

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
