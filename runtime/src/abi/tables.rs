//! What the compiler tells the runtime about a program. All of it lies in the program's data.

use super::{Address, Geometry};

coded! {
    /// How values are written.
    pub enum Notation {
        /// `(1, 2)`
        Tuples,
        /// `[1, 2]`
        Vectors,
    }
}

record! {
    /// An array in the program's data.
    #[derive(Default, Hash)]
    pub struct Slice {
        pub address: u32,
        pub length: u32,
    }
}

record! {
    /// The first bytes of the program's data.
    pub struct Config {
        /// `u64::MAX` if the heap may grow; see [`Config::fixed_heap`].
        pub fixed_heap_words: u64,
        pub stack_bytes: u64,
        pub collector: u32,
        pub layout: u32,
        pub notation: u32,
        pub stress: u32,
        pub log: u32,
        /// The compiler's code for the syntax, which only a highlighter needs.
        pub dialect: u32,
        /// `Value`s.
        pub inputs: Slice,
        pub file_name: Slice,
        pub source: Slice,
        /// [`CallSite`]s, in order of address.
        pub call_sites: Slice,
        /// [`Place`]s.
        pub places: Slice,
        pub geometry: Geometry,
        /// Nonzero to keep a [`Tally`](super::Tally).
        pub tally: u32,
        /// Nonzero if the program was compiled with `-O`.
        pub optimised: u32,
        pub own: super::OwnCollector,
        /// Zero. Recordings hold this record, so its fields keep their places and new ones go here.
        pub spare: [u32; 12],
    }
}

record! {
    /// A `call` in compiled code: the stack map for its frame, and where it is in the source.
    pub struct CallSite {
        pub return_address: u32,
        /// An index into [`Config::places`].
        pub place: u32,
        /// [`RootRun`]s, from the top of the stack down.
        pub roots: Slice,
        /// The registers that are roots: a bit for each, by its DWARF number.
        pub registers: u32,
    }
}

record! {
    /// Adjacent stack slots that all hold values.
    #[derive(Hash)]
    pub struct RootRun {
        pub rbp_offset_bytes: i32,
        pub slots: u32,
    }
}

record! {
    /// A piece of the source, with all that an error report needs worked out already.
    pub struct Place {
        pub function_name: Slice,
        pub span: Span,
        pub line: u32,
        pub column: u32,
        /// The line, or as much of a long one as is worth showing.
        pub excerpt: Span,
        /// Terminal cells before the underline, and in it.
        pub indent: u32,
        pub underline: u32,
        /// If the function was inlined, the index of the place of that call, and otherwise `u32::MAX`.
        pub inlined_at: u32,
    }
}

record! {
    /// A range of bytes in the source.
    #[derive(Default, Hash, PartialOrd, Ord)]
    pub struct Span {
        pub start: u32,
        pub end: u32,
    }
}

impl Config {
    /// The size that `--heap` gave, in words.
    pub const fn fixed_heap(&self) -> Option<u64> {
        if self.fixed_heap_words == u64::MAX { None } else { Some(self.fixed_heap_words) }
    }
}

impl Slice {
    pub const fn start(self) -> Address {
        Address(self.address as u64)
    }
}

impl Span {
    pub const fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    /// From the start of this span to the end of `last`.
    pub const fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    pub const fn range(self) -> core::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}
