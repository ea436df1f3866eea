//! One object, in whichever layout this image was built for.

use super::births;
use crate::abi::{Address, Event, Filler, Header, Kind, Layout, Shape, Value};
use crate::machine::LAYOUT;
use crate::machine::memory::{Variable, copy_object, state};
use crate::machine::step::announce;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Object(Address);

impl Object {
    pub const fn at(address: Address) -> Object {
        Object(address)
    }

    /// The heap object that `value` points to, if it does.
    #[inline(always)]
    pub fn of(value: Value) -> Option<Object> {
        value.heap_target().map(Object)
    }

    /// Writes the words before a new object's fields.
    pub fn initialise(address: Address, shape: Shape) -> Object {
        let word = |index| Variable::<u64>::at(address.plus_words(index));
        word(shape.words() - 1).set(0);
        if shape.prefix_words > 0 {
            word(0).set(Header::new(shape.kind, shape.length as u32, 0).0);
        }
        if LAYOUT == Layout::Headed {
            word(1).set(0);
        }
        Object(address)
    }

    pub const fn address(self) -> Address {
        self.0
    }

    #[inline(always)]
    pub fn shape(self) -> Shape {
        // Only a wrecked heap lacks a header. Reading it as `()` keeps walks moving forward.
        LAYOUT.shape_of(Variable::at(self.0).get()).unwrap_or(LAYOUT.shape(Kind::Tuple, 0))
    }

    #[inline(always)]
    pub fn words(self) -> u64 {
        self.shape().words()
    }

    #[inline(always)]
    pub fn end(self) -> Address {
        self.0.plus_words(self.words())
    }

    /// The addresses of the words that hold values.
    #[inline(always)]
    pub fn fields(self) -> impl Iterator<Item = Address> {
        let shape = self.shape();
        (0..shape.value_count()).map(move |index| shape.field(self.0, index))
    }

    #[inline(always)]
    pub fn move_to(self, to: Address) {
        if to != self.0 {
            self.transfer(to);
        }
    }

    /// Copies it, and leaves the copy's address in its first word. Returns its size in words.
    #[inline(always)]
    pub fn copy_to(self, to: Address) -> u64 {
        let words = self.transfer(to);
        Variable::at(self.0).set(Filler::Forwarded { to }.word());
        announce(Event::Move { from: self.0, to });
        words
    }

    /// Where [`Object::copy_to`] put it, if it has.
    #[inline(always)]
    pub fn copy_address(self) -> Option<Address> {
        if let Some(Filler::Forwarded { to }) = Filler::of(Variable::at(self.0).get()) {
            Some(to)
        } else {
            None
        }
    }

    #[inline(always)]
    fn transfer(self, to: Address) -> u64 {
        let words = self.words();
        copy_object(self.0, to, words);
        births::transfer(self.0, to, words);
        if state!(tally.is_kept).get() != 0 {
            state!(tally.moved_words).update(|moved| moved + words);
        }
        words
    }
}
