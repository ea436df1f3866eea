//! What the compiler tells the runtime about a program. All of it lies in the program's data.

use super::memory_map::{ARGUMENTS, STATE};
use super::{Address, Geometry, State};

/// The least stack that a call takes, even when `-O` has inlined it or made it a round of a loop.
pub const CALL_BYTES: i32 = 16;
/// Points to the word above the rounds of the innermost such loop, which does the same for the next.
pub const LATEST_LOOP: Address = ARGUMENTS.plus_bytes(-8);
const _: () = assert!(STATE.0 + size_of::<State>() as u64 <= LATEST_LOOP.0);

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
        pub user: super::UserCollector,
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
        /// A [`Caller::code`].
        pub inlined_at: u32,
    }
}

/// Where to find the call of the function that a [`Place`] is in. An index is into [`Config::places`].
#[derive(Clone, Copy)]
pub enum Caller {
    /// It was a real call.
    NextFrame,
    /// The function was inlined at this place.
    Inlined(u32),
    /// The function's calls to itself were made into a loop, and each round has taken [`CALL_BYTES`].
    Rounds {
        /// The place of the first of those calls. The places of any others follow it.
        first: u32,
        /// There are others, so each round starts with a number that says which call it is.
        are_mixed: bool,
    },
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

impl Caller {
    const ROUNDS: u32 = 2 << 30;
    const MIXED_ROUNDS: u32 = 3 << 30;

    pub const fn code(self) -> u32 {
        match self {
            Caller::NextFrame => u32::MAX,
            Caller::Inlined(index) => index,
            Caller::Rounds { first, are_mixed: false } => Caller::ROUNDS + first,
            Caller::Rounds { first, are_mixed: true } => Caller::MIXED_ROUNDS + first,
        }
    }

    pub const fn from_code(code: u32) -> Caller {
        match code {
            u32::MAX => Caller::NextFrame,
            Caller::MIXED_ROUNDS.. => {
                Caller::Rounds { first: code - Caller::MIXED_ROUNDS, are_mixed: true }
            }
            Caller::ROUNDS.. => Caller::Rounds { first: code - Caller::ROUNDS, are_mixed: false },
            _ => Caller::Inlined(code),
        }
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
