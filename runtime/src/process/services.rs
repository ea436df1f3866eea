//! One method for each [`Service`](crate::abi::Service), which says what its arguments are.

use super::Runtime;
use super::equal::{self, text};
use crate::abi::{Address, Fault, Kind, Shape, Tally, Value};
use crate::collectors::user;
use crate::heap::literals::{object_of, static_text};
use crate::heap::{Object, roots};
use crate::machine::memory::{Refused, config, copy_bytes, slot, state, table};
use crate::machine::stream::Stream;
use crate::machine::{LAYOUT, system};
use crate::report::{self, blame};

impl Runtime {
    pub fn reserve(&mut self, words: Value) -> Value {
        if user::is_chosen() {
            user::reserve(words.0 >> 1);
        } else if let Err(shortage) = self.allocator.reserve(words.0 >> 1) {
            report::out_of_memory(shortage);
        }
        Value::count(0)
    }

    pub fn collect(&mut self) -> Value {
        if user::is_chosen() {
            user::collect()
        } else {
            granted(self.allocator.collect())
        }
        Value::count(0)
    }

    pub fn barrier(&mut self, slot: Value, old: Value) -> Value {
        granted(self.allocator.barrier(Address(slot.0), old));
        old
    }

    pub fn start_own(&mut self) -> Value {
        user::start();
        Value::NIL
    }

    pub fn on_store(&mut self, object: Value, index: Value, value: Value) -> Value {
        user::on_store(object, index, value);
        Value::NIL
    }

    pub fn locate(&mut self, object: Value, name: Value, expected: Value) -> Value {
        blame::locate(object, static_text(name).unwrap_or_default(), expected);
        object
    }

    pub fn print(&mut self, value: Value) -> Value {
        granted(self.scratch.print(value, false, &mut Stream::Output));
        writeln!(Stream::Output);
        Stream::Output.flush_if_watched();
        value
    }

    pub fn write(&mut self, value: Value) -> Value {
        granted(self.scratch.print(value, false, &mut Stream::Output));
        Stream::Output.flush_if_watched();
        value
    }

    pub fn equal(&mut self, a: Value, b: Value) -> Value {
        Value::boolean(granted(equal::equal(&mut self.scratch, a, b)))
    }

    pub fn same_string(&mut self, a: Value, b: Value) -> Value {
        Value::boolean(equal::same_string(a, b))
    }

    pub fn length(&mut self, value: Value) -> Value {
        if let Some((_, tuple)) = object_of(value, Kind::Tuple) {
            return Value::count(tuple.length as u32);
        }
        let Some(string) = object_of(value, Kind::String) else {
            report::fault(&mut self.scratch, Fault::ExpectedTuple, value, value)
        };
        let starts_character = |byte: &u8| byte & 0xc0 != 0x80;
        Value::count(text(string).filter(starts_character).count() as u32)
    }

    pub fn array_words(&mut self, length: Value) -> Value {
        if (length.0 as i64) < 0 {
            report::fault(&mut self.scratch, Fault::NegativeLength, length, length);
        }
        words_of(LAYOUT.shape(Kind::Tuple, length.0 >> 1))
    }

    pub fn array(&mut self, length: Value, fill: Value) -> Value {
        let shape = LAYOUT.shape(Kind::Tuple, length.0 >> 1);
        let array = bump(shape);
        (0..shape.length).for_each(|index| slot(shape.field(array, index)).set(fill));
        Value::pointer(array, shape.tag())
    }

    pub fn concat_words(&mut self, a: Value, b: Value) -> Value {
        let length = self.string(a).1.length + self.string(b).1.length;
        if length > u32::MAX.into() {
            report::string_too_long(length);
        }
        words_of(LAYOUT.shape(Kind::String, length))
    }

    pub fn concat(&mut self, a: Value, b: Value) -> Value {
        let parts = [self.string(a), self.string(b)];
        let shape = LAYOUT.shape(Kind::String, parts[0].1.length + parts[1].1.length);
        let joined = bump(shape);
        let mut to = shape.field(joined, 0);
        for (part, part_shape) in parts {
            copy_bytes(part_shape.field(part, 0), to, part_shape.length);
            to = to.plus_bytes(part_shape.length as i64);
        }
        Value::pointer(joined, shape.tag())
    }

    pub fn input(&mut self) -> Value {
        let index = state!(inputs_read).get();
        let Some(&value) = table(config().inputs).get(index as usize) else {
            let given = Value::count(config().inputs.length);
            report::fault(&mut self.scratch, Fault::NoInput, given, given)
        };
        state!(inputs_read).set(index + 1);
        value
    }

    pub fn print_stack(&mut self) -> Value {
        for frame in roots::frames() {
            write!(Stream::Output, "{}:", report::function_name(frame));
            for root in frame.roots() {
                write!(Stream::Output, " ");
                self.write(slot(root).get());
            }
            writeln!(Stream::Output);
        }
        Stream::Output.flush_if_watched();
        Value::count(0)
    }

    pub fn fail(&mut self, a: Value, b: Value, fault: Value) -> Value {
        match Fault::from_code(fault.0 as u32) {
            Some(fault) => report::fault(&mut self.scratch, fault, a, b),
            None => report::wrecked_heap(),
        }
    }

    pub fn exit(&mut self, status: Value) -> Value {
        Stream::Output.flush();
        let Tally { is_kept, marked_words, moved_words, longest_pause, .. } = state!(tally).get();
        if is_kept != 0 {
            let (collections, heap_words) = (state!(collections).get(), state!(heap_words).get());
            writeln!(
                Stream::Error,
                "{} {collections} {marked_words} {moved_words} {longest_pause} {heap_words}",
                Tally::LABEL
            );
            Stream::Error.flush();
        }
        system::exit((status.0 >> 1) as u8)
    }

    fn string(&mut self, value: Value) -> (Address, Shape) {
        object_of(value, Kind::String).unwrap_or_else(|| {
            report::fault(&mut self.scratch, Fault::ExpectedString, value, value)
        })
    }
}

/// Takes an object's words from the room that was reserved at `r15`.
fn bump(shape: Shape) -> Address {
    let object = Object::initialise(state!(top).get(), shape).address();
    state!(top).set(object.plus_words(shape.words()));
    object
}

/// No heap is as large as the largest number, so a size past that need not be exact.
fn words_of(shape: Shape) -> Value {
    Value(shape.words().min(Value::MAX_NUMBER as u64) << 1)
}

fn granted<T>(result: Result<T, Refused>) -> T {
    result.unwrap_or_else(|Refused| report::memory_refused())
}
