//! A Garter process from start to exit: what it does for compiled code, and how it reports errors.

pub mod blame;
#[cfg(image)]
mod entry;
mod equal;
pub mod report;
mod scratch;
mod services;
mod start;

use crate::abi::memory_map::PROGRAM_DATA;
use crate::abi::{Kind, Slice, Value};
use crate::collectors::Allocator;
use crate::machine::memory::{config, table};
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

/// If `word` is a string literal.
pub fn static_text(word: Value) -> Option<&'static str> {
    let data = PROGRAM_DATA..config().source.start();
    word.target().filter(|target| data.contains(target))?;
    let (string, shape) = equal::object_of(word, Kind::String)?;
    str::from_utf8(table(Slice {
        address: shape.field(string, 0).0 as u32,
        length: shape.length as u32,
    }))
    .ok()
}
