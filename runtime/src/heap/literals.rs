//! Objects that may be the program's constants, which lie outside the heap.

use super::Object;
use crate::abi::memory_map::PROGRAM_DATA;
use crate::abi::{Address, Kind, Shape, Slice, Value};
use crate::machine::memory::{config, table};

/// The object behind `value`, static or not, if it is of this kind.
pub fn object_of(value: Value, kind: Kind) -> Option<(Address, Shape)> {
    let address = value.target()?;
    let shape = Object::at(address).shape();
    (shape.kind == kind).then_some((address, shape))
}

/// If `word` is a string literal.
pub fn static_text(word: Value) -> Option<&'static str> {
    let data = PROGRAM_DATA..config().source.start();
    word.target().filter(|target| data.contains(target))?;
    let (string, shape) = object_of(word, Kind::String)?;
    str::from_utf8(table(Slice {
        address: shape.field(string, 0).0 as u32,
        length: shape.length as u32,
    }))
    .ok()
}
