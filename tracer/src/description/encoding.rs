//! What a word means: numbers, constants, tagged pointers, headers, and where the heap is.

use super::text::{Description, wrong};
use crate::Result;
use garter_runtime::abi::{Address, Coded, Filler, Kind, Shape, Value, WORD_BYTES};
use garter_runtime::print::Meaning;
use std::fmt;

#[derive(Clone, Debug)]
pub struct Encoding {
    /// Addresses on screen count from here.
    pub heap_start: Address,
    pub nil: Value,
    pub(crate) most_heap_words: u64,
    /// A number is shifted left by this, so any other word has one of those low bits set.
    number_shift: u32,
    tag_mask: u64,
    /// `false`, then `true`.
    booleans: [Value; 2],
    pair_tag: u64,
    object_tag: u64,
    closure_tag: u64,
    /// By the low byte of an object's first word.
    kinds: [Option<Kind>; 256],
    length_shift: u32,
    /// The low bytes of a forwarding pointer and of a free piece.
    filler_bytes: [u64; 2],
    header_words: u64,
    pair_header_words: u64,
    /// Which of an object's words holds its mark and forwarding address, unless side tables do.
    pub(crate) gc_word_index: Option<u64>,
}

/// An address as users see it: in bytes from the heap's start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeapOffset(pub u64);

impl fmt::Display for HeapOffset {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:#04x}", self.0)
    }
}

impl Encoding {
    pub(crate) fn new(description: Description, layout: u32) -> Result<Encoding> {
        let small = |key: &str| description.number(key, 256);
        let shift = |key: &str| description.number(key, 64).map(|bits| bits as u32);
        let in_layout = |name: &str| format!("layout.{layout}.{name}");
        let mut kinds = [None; 256];
        for (name, kind) in Kind::VARIANTS {
            kinds[small(&format!("header.{name}"))? as usize] = Some(*kind);
        }
        let length_shift = Some(shift("header.length_shift")?).filter(|&bits| bits >= 32);
        let has_gc_word = description.words(&in_layout("gc_word"))?.next().is_some();
        Ok(Encoding {
            heap_start: description.address("heap")?,
            nil: Value(small("value.nil")?),
            most_heap_words: description.number("most_heap_words", 1 << 31)?,
            number_shift: shift("value.number_shift")?,
            tag_mask: description.number("value.tag_mask", WORD_BYTES)?,
            booleans: [Value(small("value.false")?), Value(small("value.true")?)],
            pair_tag: small("value.pair_tag")?,
            object_tag: small("value.object_tag")?,
            closure_tag: small("value.closure_tag")?,
            kinds,
            length_shift: length_shift.ok_or_else(|| wrong("header.length_shift"))?,
            filler_bytes: [small("header.forwarded")?, small("header.free")?],
            header_words: small(&in_layout("header_words"))?,
            pair_header_words: small(&in_layout("pair_header_words"))?,
            gc_word_index: has_gc_word.then(|| small(&in_layout("gc_word"))).transpose()?,
        })
    }

    /// Whether each object has a word of its own for its mark and its forwarding address.
    pub fn has_gc_words(&self) -> bool {
        self.gc_word_index.is_some()
    }

    pub fn gc_word(&self, object: Address) -> Option<Address> {
        self.gc_word_index.map(|index| object.plus_words(index))
    }

    /// The address of the heap's word with this index.
    pub fn heap_word(&self, index: u64) -> Address {
        self.heap_start.plus_words(index)
    }

    pub fn offset(&self, address: Address) -> HeapOffset {
        HeapOffset(address.0.wrapping_sub(self.heap_start.0))
    }

    /// In bytes, unless `address` lies outside any possible heap.
    #[inline]
    pub fn heap_offset(&self, address: Address) -> Option<u64> {
        let HeapOffset(offset) = self.offset(address);
        (offset <= self.most_heap_words * WORD_BYTES).then_some(offset)
    }

    #[inline]
    fn is_number(&self, value: Value) -> bool {
        value.0 & ((1 << self.number_shift) - 1) == 0
    }

    pub fn as_number(&self, value: Value) -> Option<i64> {
        self.is_number(value).then(|| value.0 as i64 >> self.number_shift)
    }

    /// `None` if it does not fit.
    pub fn number(&self, number: i64) -> Option<Value> {
        number.checked_mul(1 << self.number_shift).map(|word| Value(word as u64))
    }

    /// This executable's word for a constant as the compiler has it.
    pub fn constant(&self, constant: Value) -> Option<Value> {
        match constant {
            Value::TRUE | Value::FALSE => Some(self.boolean(constant == Value::TRUE)),
            Value::NIL => Some(self.nil),
            _ => self.number(constant.as_number()?),
        }
    }

    pub fn as_boolean(&self, value: Value) -> Option<bool> {
        self.booleans.iter().position(|&it| it == value).map(|index| index == 1)
    }

    pub fn boolean(&self, truth: bool) -> Value {
        self.booleans[usize::from(truth)]
    }

    /// Where `value` points, whether into the heap or at a static object.
    #[inline]
    pub fn target(&self, value: Value) -> Option<Address> {
        let tag = value.0 & self.tag_mask;
        (tag == self.pair_tag || tag == self.object_tag || tag == self.closure_tag)
            .then_some(Address(value.0 - tag))
    }

    /// Where `value` points, if a collector must care. Constants and static objects lie below the heap.
    #[inline]
    pub fn heap_target(&self, value: Value) -> Option<Address> {
        (value.0 >= self.heap_start.0 && !self.is_number(value))
            .then_some(Address(value.0 & !self.tag_mask))
    }

    pub fn pointer(&self, address: Address, shape: Shape) -> Value {
        let tag = match (shape.kind, shape.length) {
            (Kind::Tuple, 2) => self.pair_tag,
            (Kind::Closure, _) => self.closure_tag,
            _ => self.object_tag,
        };
        Value(address.0.wrapping_add(tag))
    }

    /// The same kind of pointer, to another address.
    pub fn retarget(&self, value: Value, address: Address) -> Value {
        Value(address.0 | value.0 & self.tag_mask)
    }

    /// The shape that `word` gives, if it is a header.
    #[inline]
    pub fn header(&self, word: Value) -> Option<Shape> {
        let (kind, length) = (self.kinds[usize::from(word.0 as u8)]?, word.0 >> self.length_shift);
        let prefix_words = match (kind, length) {
            (Kind::Tuple, 2) => self.pair_header_words,
            // The address of its code follows the header.
            (Kind::Closure, _) => self.header_words + 1,
            _ => self.header_words,
        };
        Some(Shape { kind, length, prefix_words })
    }

    /// The shape of the object that begins with `first_word`, if one can.
    #[inline]
    pub(crate) fn shape_of(&self, first_word: Value) -> Option<Shape> {
        let bare_pair = Shape { kind: Kind::Tuple, length: 2, prefix_words: 0 };
        self.header(first_word).or((self.pair_header_words == 0).then_some(bare_pair))
    }

    pub(crate) fn filler(&self, word: Value) -> Option<Filler> {
        match self.filler_bytes.iter().position(|&byte| byte == word.0 & 0xff)? {
            0 => Some(Filler::Forwarded { to: Address(word.0 >> 8) }),
            _ => Some(Filler::Free { words: word.0 >> 8 }),
        }
    }

    /// `word_at` reads the first word of whatever `value` points to.
    pub(crate) fn meaning(
        &self,
        value: Value,
        word_at: impl Fn(Address) -> Option<Value>,
    ) -> Meaning {
        let object = self.target(value).and_then(|address| {
            let shape = self.shape_of(word_at(address)?)?;
            (self.pointer(address, shape) == value).then_some(Meaning::Object(address, shape))
        });
        let constant = || self.as_boolean(value).map(Meaning::Boolean);
        let rest = if value == self.nil { Meaning::Nil } else { Meaning::NoValue };
        self.as_number(value).map(Meaning::Number).or(object).or_else(constant).unwrap_or(rest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use garter_runtime::abi::{Header, Layout};

    #[test]
    fn it_agrees_with_the_definitions_that_the_runtime_is_built_from() {
        for &layout in Layout::ALL {
            let encoding = Encoding::new(Description::current(), layout.code()).unwrap();
            for high in [0, 2 << 32, encoding.heap_start.0, u64::MAX << 8] {
                for word in (0..256).map(|low| Value(high + low)) {
                    assert_eq!(encoding.as_number(word), word.as_number());
                    assert_eq!(encoding.target(word), word.target());
                    assert_eq!(encoding.heap_target(word), word.heap_target());
                    assert_eq!(encoding.shape_of(word), layout.shape_of(word.0));
                    assert_eq!(encoding.header(word).map(|it| it.kind), Header(word.0).kind());
                    assert_eq!(encoding.filler(word), Filler::of(word.0));
                }
            }
        }
    }

    #[test]
    fn it_follows_other_tags_and_another_heap() {
        let changes =
            "address.heap = 0x5000\nvalue.pair_tag = 5\nvalue.closure_tag = 1\nvalue.nil = 63";
        let text = format!("{}{changes}", Description::FORMAT_1);
        let encoding = Encoding::new(Description::parse(&text).description(), 0).unwrap();
        let pair = encoding.shape_of(Value(0)).unwrap();
        assert_eq!(encoding.pointer(encoding.heap_word(2), pair), Value(0x5015));
        assert_eq!(encoding.heap_offset(encoding.heap_target(Value(0x5015)).unwrap()), Some(0x10));
        assert_eq!(encoding.meaning(Value(63), |_| None), Meaning::Nil);
        assert_eq!(encoding.meaning(Value(0x5011), |_| Some(Value(0))), Meaning::NoValue);
    }
}
