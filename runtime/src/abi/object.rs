//! How objects are laid out in words.
//!
//! ```text
//!           bare                        headed
//! pair      [first][second]             [header][GC word][first][second]
//! tuple     [header][fields…]           [header][GC word][fields…]
//! closure   [header][code][captures…]   [header][GC word][code][captures…]
//! box       [header][value]             [header][GC word][value]
//! string    [header][bytes…]            [header][GC word][bytes…]
//! ```

use super::{Address, Tag, WORD_BYTES};

/// Room for a forwarding address or a [`Birth`](super::Birth). Only a bare `()` or `""` is padded.
pub const MIN_OBJECT_WORDS: u64 = 2;

coded! {
    pub enum Layout {
        /// As lecture slides draw it. Marks and forwarding addresses live in side tables.
        Bare,
        /// As course assignments have it. Bit 0 of the GC word is the mark, the rest the forwarding address.
        Headed,
    }
}

coded! {
    pub enum Kind {
        Tuple,
        Closure,
        /// Raw bytes, which are never traced.
        String,
        /// An assigned variable that closures share.
        Box,
    }
}

record! {
    /// An object's first word: `length << 32 | arity << 8 | kind's byte`.
    ///
    /// No value ends in such a byte, which is how a walk over a bare heap tells a header from the
    /// first field of a pair.
    pub struct Header(pub u64);
}

/// What an object is and where its parts lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub kind: Kind,
    /// Fields, captures, or a string's bytes.
    pub length: u64,
    /// Words before the first field or byte.
    pub prefix_words: u64,
}

impl Kind {
    pub const fn header_byte(self) -> u8 {
        0x87 | (self as u8) << 3
    }
}

impl Header {
    pub const LENGTH_OFFSET_BYTES: i32 = 4;

    pub const fn new(kind: Kind, length: u32, arity: u32) -> Header {
        Header((length as u64) << 32 | (arity as u64) << 8 | kind.header_byte() as u64)
    }

    /// `None` if this word is no header.
    pub const fn kind(self) -> Option<Kind> {
        if self.0 & 0xe7 != 0x87 {
            return None;
        }
        Some(match self.0 >> 3 & 0b11 {
            0 => Kind::Tuple,
            1 => Kind::Closure,
            2 => Kind::String,
            _ => Kind::Box,
        })
    }

    pub const fn length(self) -> u64 {
        self.0 >> 32
    }

    pub const fn arity(self) -> u32 {
        self.0 as u32 >> 8
    }
}

impl Layout {
    pub const fn name(self) -> &'static str {
        match self {
            Layout::Bare => "bare",
            Layout::Headed => "headed",
        }
    }

    /// The header and, if there is one, the GC word.
    pub const fn header_words(self) -> u64 {
        match self {
            Layout::Bare => 1,
            Layout::Headed => 2,
        }
    }

    /// Which of an object's words holds its mark and forwarding address, unless side tables do.
    pub const fn gc_word_index(self) -> Option<u64> {
        match self {
            Layout::Bare => None,
            Layout::Headed => Some(1),
        }
    }

    pub const fn shape(self, kind: Kind, length: u64) -> Shape {
        let prefix_words = match (self, kind, length) {
            (Layout::Bare, Kind::Tuple, 2) => 0,
            (_, Kind::Closure, _) => self.header_words() + 1,
            _ => self.header_words(),
        };
        Shape { kind, length, prefix_words }
    }

    /// The shape of the object that begins with `first_word`, if one can.
    pub const fn shape_of(self, first_word: u64) -> Option<Shape> {
        let header = Header(first_word);
        match (header.kind(), self) {
            (Some(kind), _) => Some(self.shape(kind, header.length())),
            (None, Layout::Bare) => Some(self.shape(Kind::Tuple, 2)),
            (None, Layout::Headed) => None,
        }
    }
}

impl Shape {
    pub const fn words(self) -> u64 {
        let payload = match self.kind {
            Kind::String => self.length.div_ceil(WORD_BYTES),
            _ => self.length,
        };
        let words = self.prefix_words + payload;
        if words < MIN_OBJECT_WORDS { MIN_OBJECT_WORDS } else { words }
    }

    /// How many words hold values, which a collector must trace.
    pub const fn value_count(self) -> u64 {
        match self.kind {
            Kind::String => 0,
            _ => self.length,
        }
    }

    pub const fn field(self, object: Address, index: u64) -> Address {
        object.plus_words(self.prefix_words + index)
    }

    /// From a tagged pointer to one of its fields.
    pub const fn offset_bytes(self, index: u64) -> i64 {
        ((self.prefix_words + index) * WORD_BYTES) as i64 - self.tag() as i64
    }

    pub const fn tag(self) -> Tag {
        match (self.kind, self.length) {
            (Kind::Tuple, 2) => Tag::Pair,
            (Kind::Closure, _) => Tag::Closure,
            _ => Tag::Object,
        }
    }
}

/// What the screen calls the object that this allocation made, counting from 1: `A` to `Z`, then
/// `A1` to `Z1`, and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub u32);

impl ObjectId {
    /// The inverse of `Display`.
    pub fn from_name(name: &str) -> Option<ObjectId> {
        let letter = name.bytes().next().filter(u8::is_ascii_uppercase)?;
        let round: u32 = if name.len() == 1 { 0 } else { name[1..].parse().ok()? };
        round.checked_mul(26)?.checked_add(u32::from(letter - b'A') + 1).map(ObjectId)
    }
}

impl core::fmt::Display for ObjectId {
    fn fmt(&self, out: &mut core::fmt::Formatter) -> core::fmt::Result {
        let index = self.0.saturating_sub(1);
        let letter = char::from(b'A' + (index % 26) as u8);
        match index / 26 {
            0 => write!(out, "{letter}"),
            round => write!(out, "{letter}{round}"),
        }
    }
}
