//! Writes a value as text. The runtime's `print` and the debugger's both come here.
//!
//! The walk keeps its own stack, so a list of a million pairs prints, and it knows which tuples it
//! is inside, so a cycle ends.

use crate::abi::{Address, Kind, Notation, Shape, Value, WORD_BYTES};
use core::fmt::{self, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Number(i64),
    Boolean(bool),
    Nil,
    Object(Address, Shape),
    NoValue,
}

/// The memory that a value lives in, and the printer's bookkeeping.
pub trait Walk {
    /// `None` if nothing readable is there.
    fn word(&self, address: Address) -> Option<u64>;
    fn meaning(&self, value: Value) -> Meaning;
    fn shape_at(&self, object: Address) -> Option<Shape>;
    /// Notes that the walk is inside `tuple`. False if it was already.
    fn enter(&mut self, tuple: Address) -> bool;
    fn leave(&mut self, tuple: Address);
    fn push(&mut self, word: u64);
    fn pop(&mut self) -> Option<u64>;
}

#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub notation: Notation,
    /// Messages put quotes around strings; a program's output does not.
    pub quoted: bool,
}

/// Passes on at most `room` bytes, then an ellipsis, and then fails so that the writer stops.
pub struct Abridged<W> {
    pub out: W,
    pub room: usize,
}

/// Leaves `walk` empty, even if `out` fails.
pub fn print(
    value: Value,
    style: Style,
    walk: &mut impl Walk,
    out: &mut impl Write,
) -> fmt::Result {
    let mut printer = Printer { style, walk, out };
    let mut result = printer.begin(value);
    while let (Some(index), Some(tuple)) = (printer.walk.pop(), printer.walk.pop()) {
        match result {
            Ok(()) => result = printer.resume(Address(tuple), index),
            Err(_) => printer.walk.leave(Address(tuple)),
        }
    }
    result
}

/// The bytes of the string whose text starts at `start`, as far as they can be read.
pub fn string_bytes(
    start: Address,
    length: u64,
    word: impl Fn(Address) -> Option<u64>,
) -> impl Iterator<Item = u8> {
    (0..length.div_ceil(WORD_BYTES))
        .map_while(move |index| word(start.plus_words(index)))
        .flat_map(u64::to_le_bytes)
        .take(length as usize)
}

struct Printer<'a, H, W> {
    style: Style,
    walk: &'a mut H,
    out: &'a mut W,
}

impl<H: Walk, W: Write> Printer<'_, H, W> {
    /// Writes all of a simple value, or opens a tuple and leaves its fields on the stack.
    fn begin(&mut self, value: Value) -> fmt::Result {
        let (object, shape) = match self.walk.meaning(value) {
            Meaning::Number(number) => return write!(self.out, "{number}"),
            Meaning::Boolean(truth) => return write!(self.out, "{truth}"),
            Meaning::Nil => return self.out.write_str("nil"),
            Meaning::NoValue => return self.out.write_str("<not a value>"),
            Meaning::Object(object, shape) => (object, shape),
        };
        match shape.kind {
            Kind::Closure => self.out.write_str("<function>"),
            Kind::Box => self.out.write_str("<box>"),
            Kind::String => self.string(shape.field(object, 0), shape.length),
            Kind::Tuple if self.walk.enter(object) => {
                self.suspend(object, 0);
                self.out.write_str(self.choose("(", "["))
            }
            Kind::Tuple => self.out.write_str(self.choose("<cyclic tuple>", "[...]")),
        }
    }

    /// Carries on with `tuple`, of which `index` fields are written.
    fn resume(&mut self, tuple: Address, index: u64) -> fmt::Result {
        let shape = self.walk.shape_at(tuple);
        let field = shape
            .filter(|shape| index < shape.length)
            .and_then(|shape| self.walk.word(shape.field(tuple, index)));
        let Some(field) = field else {
            self.walk.leave(tuple);
            return self.out.write_str(self.choose(if index == 1 { ", )" } else { ")" }, "]"));
        };
        self.suspend(tuple, index + 1);
        if index > 0 {
            self.out.write_str(", ")?;
        }
        self.begin(Value(field))
    }

    fn suspend(&mut self, tuple: Address, next_index: u64) {
        self.walk.push(tuple.0);
        self.walk.push(next_index);
    }

    fn string(&mut self, start: Address, length: u64) -> fmt::Result {
        let quote = if self.style.quoted { "\"" } else { "" };
        self.out.write_str(quote)?;
        let (mut character, mut filled) = ([0; 4], 0);
        for byte in string_bytes(start, length, |address| self.walk.word(address)) {
            character[filled] = byte;
            filled += 1;
            match str::from_utf8(&character[..filled]) {
                Err(error) if error.error_len().is_none() => continue,
                Err(_) => self.out.write_char(char::REPLACEMENT_CHARACTER)?,
                Ok(text) if self.style.quoted && text.contains(char::is_control) => {
                    write!(self.out, "{}", text.escape_default())?
                }
                Ok(text) => self.out.write_str(text)?,
            }
            filled = 0;
        }
        self.out.write_str(quote)
    }

    fn choose(&self, tuples: &'static str, vectors: &'static str) -> &'static str {
        match self.style.notation {
            Notation::Tuples => tuples,
            Notation::Vectors => vectors,
        }
    }
}

impl<W: Write> Write for Abridged<W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        match self.room.checked_sub(text.len()) {
            Some(room) => {
                self.room = room;
                self.out.write_str(text)
            }
            None => self.out.write_str("…").and(Err(fmt::Error)),
        }
    }
}
