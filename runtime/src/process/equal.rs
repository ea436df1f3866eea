//! Structural equality that ends on cycles: Hopcroft and Karp's union-find test.
//!
//! Two tuples are assumed equal, and joined, before their fields are compared. Meeting them again
//! then costs nothing, so there are fewer joins than tuples and the whole test is nearly linear.

use crate::abi::memory_map::HEAP;
use crate::abi::{Address, Kind, Shape, Value};
use crate::heap::{literals::object_of, scratch::Scratch};
use crate::machine::memory::{Refused, Variable, slot};
use crate::print::string_bytes;

pub fn equal(scratch: &mut Scratch, a: Value, b: Value) -> Result<bool, Refused> {
    scratch.prepare()?;
    let mut equal = compare(scratch, a, b)?;
    while let (Some(b), Some(a)) = (scratch.stack.pop(), scratch.stack.pop()) {
        equal = equal && compare(scratch, Value(a), Value(b))?;
    }
    while let Some(joined) = scratch.undo.pop() {
        Scratch::entry(Address(joined)).set(0);
    }
    Ok(equal)
}

pub fn same_string(a: Value, b: Value) -> bool {
    match (object_of(a, Kind::String), object_of(b, Kind::String)) {
        (Some(a), Some(b)) => a.1.length == b.1.length && text(a).eq(text(b)),
        _ => false,
    }
}

pub fn text((string, shape): (Address, Shape)) -> impl Iterator<Item = u8> {
    string_bytes(shape.field(string, 0), shape.length, |word| Some(Variable::at(word).get()))
}

/// Compares the outsides of two values, and leaves their fields on the stack.
fn compare(scratch: &mut Scratch, a: Value, b: Value) -> Result<bool, Refused> {
    let (Some((first, shape)), Some((second, other_shape))) =
        (object_of(a, Kind::Tuple), object_of(b, Kind::Tuple))
    else {
        return Ok(a == b || same_string(a, b));
    };
    if shape != other_shape {
        return Ok(false);
    }
    let (leader, other_leader) = (find(first), find(second));
    if leader != other_leader {
        link(leader, other_leader);
        scratch.undo.push(leader.0)?;
        for index in 0..shape.length {
            scratch.stack.push(slot(shape.field(first, index)).get().0)?;
            scratch.stack.push(slot(shape.field(second, index)).get().0)?;
        }
    }
    Ok(true)
}

/// The leader of `tuple`'s class. Halves the path on the way.
fn find(mut tuple: Address) -> Address {
    while let Some(above) = parent(tuple) {
        let next = parent(above).unwrap_or(above);
        link(tuple, next);
        tuple = next;
    }
    tuple
}

fn parent(tuple: Address) -> Option<Address> {
    let index = Scratch::entry(tuple).get().checked_sub(1)?;
    Some(HEAP.plus_words(index.into()))
}

fn link(tuple: Address, parent: Address) {
    Scratch::entry(tuple).set(parent.words_from(HEAP) as u32 + 1);
}
