//! Working memory for walks over values, kept off the heap so that they never cause a collection.

use crate::abi::memory_map::{
    HEAP, PROGRAM_DATA, SCRATCH_STACK, SCRATCH_TABLE, SCRATCH_UNDO, entry_for,
};
use crate::abi::{Address, Notation, Shape, Value};
use crate::machine::LAYOUT;
use crate::machine::memory::{Refused, Region, Variable, WordStack, config, state};
use crate::print::{self, Meaning, Style, Walk};
use core::fmt::Write;

pub struct Scratch {
    pub stack: WordStack,
    pub undo: WordStack,
    /// A `u32` for each heap word, all zero between walks.
    table: Region,
    refused: bool,
}

impl Scratch {
    pub const fn new() -> Scratch {
        Scratch {
            stack: WordStack::new(SCRATCH_STACK),
            undo: WordStack::new(SCRATCH_UNDO),
            table: Region::new(SCRATCH_TABLE),
            refused: false,
        }
    }

    /// Makes [`Scratch::entry`] usable for the whole heap.
    pub fn prepare(&mut self) -> Result<(), Refused> {
        self.table.cover(state!(heap_words).get() * 4)
    }

    pub fn entry(object: Address) -> Variable<u32> {
        Variable::at(entry_for(SCRATCH_TABLE, object))
    }

    pub fn print(
        &mut self,
        value: Value,
        quoted: bool,
        out: &mut impl Write,
    ) -> Result<(), Refused> {
        self.prepare()?;
        let notation = Notation::from_code(config().notation).unwrap_or(Notation::Tuples);
        // Only an abridged writer fails, and stopping early is what it asks for.
        let _abridged = print::print(value, Style { notation, quoted }, self, out);
        if self.refused { Err(Refused) } else { Ok(()) }
    }
}

impl Walk for Scratch {
    fn word(&self, address: Address) -> Option<u64> {
        let heap = HEAP..HEAP.plus_words(state!(heap_words).get());
        let statics = PROGRAM_DATA..config().call_sites.start();
        let readable = !self.refused && (heap.contains(&address) || statics.contains(&address));
        readable.then(|| Variable::at(address).get())
    }

    fn meaning(&self, value: Value) -> Meaning {
        let object = || {
            let (address, shape) = (value.target()?, self.shape_at(value.target()?)?);
            (Some(shape.tag()) == value.tag()).then_some(Meaning::Object(address, shape))
        };
        match (value, value.as_number()) {
            (_, Some(number)) => Meaning::Number(number),
            (Value::FALSE | Value::TRUE, _) => Meaning::Boolean(value == Value::TRUE),
            (Value::NIL, _) => Meaning::Nil,
            _ => object().unwrap_or(Meaning::NoValue),
        }
    }

    fn shape_at(&self, object: Address) -> Option<Shape> {
        LAYOUT.shape_of(self.word(object)?)
    }

    fn enter(&mut self, tuple: Address) -> bool {
        let outside = Scratch::entry(tuple).get() == 0;
        Scratch::entry(tuple).set(1);
        outside
    }

    fn leave(&mut self, tuple: Address) {
        Scratch::entry(tuple).set(0);
    }

    fn push(&mut self, word: u64) {
        self.refused |= self.stack.push(word).is_err();
    }

    fn pop(&mut self) -> Option<u64> {
        self.stack.pop().filter(|_| !self.refused)
    }
}
