//! Words, and what their low bits say about them.
//!
//! | low bits | meaning |
//! |---|---|
//! | `xx0` | a number, shifted left by one |
//! | `001` | pointer to a pair |
//! | `011` | pointer to any other tuple, a string or a box |
//! | `101` | pointer to a closure |
//! | `111` | `false`, `true` or `nil`; also a [`Header`](super::Header), which is never a value |

use super::memory_map::{HEAP, MAX_HEAP_WORDS};

pub const WORD_BYTES: u64 = 8;

record! {
    /// A place in the Garter process's memory.
    #[derive(Default, PartialOrd, Ord, Hash)]
    pub struct Address(pub u64);
}

record! {
    /// A tagged word.
    #[derive(Hash)]
    pub struct Value(pub u64);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tag {
    Pair = 1,
    Object = 3,
    Closure = 5,
}

impl Address {
    pub const fn plus_bytes(self, bytes: i64) -> Address {
        Address(self.0.wrapping_add_signed(bytes))
    }

    pub const fn plus_words(self, words: u64) -> Address {
        Address(self.0.wrapping_add(words.wrapping_mul(WORD_BYTES)))
    }

    pub const fn words_from(self, start: Address) -> u64 {
        self.0.wrapping_sub(start.0) / WORD_BYTES
    }

    /// The byte offset that the screen shows, unless this lies outside any possible heap.
    pub const fn heap_offset(self) -> Option<u64> {
        let offset = self.0.wrapping_sub(HEAP.0);
        if offset <= MAX_HEAP_WORDS * WORD_BYTES { Some(offset) } else { None }
    }
}

impl Value {
    pub const TAG_MASK: u64 = 0b111;
    pub const FALSE: Value = Value(0x07);
    pub const TRUE: Value = Value(0x0f);
    pub const NIL: Value = Value(0x17);
    pub const MIN_NUMBER: i64 = i64::MIN >> 1;
    pub const MAX_NUMBER: i64 = i64::MAX >> 1;

    /// `None` if `n` needs more than 63 bits.
    pub const fn number(n: i64) -> Option<Value> {
        match n.checked_mul(2) {
            Some(word) => Some(Value(word as u64)),
            None => None,
        }
    }

    pub const fn count(n: u32) -> Value {
        Value((n as u64) << 1)
    }

    pub const fn boolean(truth: bool) -> Value {
        if truth { Value::TRUE } else { Value::FALSE }
    }

    pub const fn pointer(address: Address, tag: Tag) -> Value {
        Value(address.0 + tag as u64)
    }

    pub const fn as_number(self) -> Option<i64> {
        if self.0 & 1 == 0 { Some(self.0 as i64 >> 1) } else { None }
    }

    pub const fn tag(self) -> Option<Tag> {
        match self.0 & Value::TAG_MASK {
            1 => Some(Tag::Pair),
            3 => Some(Tag::Object),
            5 => Some(Tag::Closure),
            _ => None,
        }
    }

    /// Where this points, whether into the heap or at a static object.
    pub const fn target(self) -> Option<Address> {
        match self.tag() {
            Some(_) => Some(Address(self.0 & !Value::TAG_MASK)),
            None => None,
        }
    }

    /// Where this points, if a collector must care.
    pub const fn heap_target(self) -> Option<Address> {
        // Constants and static objects all lie below the heap, so one comparison rules them out.
        if self.0 & 1 == 1 && self.0 >= HEAP.0 {
            Some(Address(self.0 & !Value::TAG_MASK))
        } else {
            None
        }
    }

    /// The same kind of pointer, to another address.
    pub const fn retarget(self, address: Address) -> Value {
        Value(address.0 | self.0 & Value::TAG_MASK)
    }
}
