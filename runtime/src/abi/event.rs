//! The one vocabulary in which collectors say what they did.

use super::{Address, Value};

coded! {
    pub enum Collector {
        MarkCompact,
        /// Mark-compact with its third phase left out, to show why it is there.
        NoRedirect,
        None,
    }
}

coded! {
    pub enum Phase {
        Mark,
        Forward,
        Redirect,
        Compact,
        Done,
    }
}

/// Declares [`Event`], and how each one travels in three registers.
macro_rules! events {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* },)*) => {
        /// Something that the runtime has just done. Each is one step in the debugger.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Event { $($(#[$doc])* $name { $($field: $type),* },)* }

        coded! { pub enum EventKind { $($name,)* } }

        impl Event {
            #[inline(always)]
            pub fn encode(self) -> (EventKind, [u64; 3]) {
                match self {
                    $(Event::$name { $($field),* } => {
                        let words = [$(Word::to_word($field),)* 0, 0, 0];
                        (EventKind::$name, [words[0], words[1], words[2]])
                    })*
                }
            }

            pub fn decode(kind: EventKind, words: [u64; 3]) -> Option<Event> {
                let mut words = words.into_iter();
                Some(match kind {
                    $(EventKind::$name => Event::$name {
                        $($field: Word::from_word(words.next()?)?),*
                    },)*
                })
            }
        }
    };
}

events! {
    /// An allocation does not fit.
    Full { needed_words: u64, free_words: u64 },
    /// `gc()` or `--gc-stress` asks for a collection.
    Requested { by_stress: bool },
    /// `old_top` is where `r15` stood when the collection began.
    Begin { phase: Phase, old_top: Address },
    /// A root holds nothing in the heap.
    Ignore { slot: Address },
    Mark { slot: Address, object: Address },
    /// `slot` points to an object that is marked already.
    Seen { slot: Address, object: Address },
    /// An object leaves the worklist to have its fields visited.
    Scan { object: Address },
    /// The `scan` cursor passes unmarked words.
    Skip { from: Address, to: Address, free: Address },
    Forward { object: Address, to: Address },
    Redirect { slot: Address, old: Value, new: Value },
    /// `from` equals `to` for an object that is in its place already.
    Move { from: Address, to: Address },
    Grow { old_words: u64, new_words: u64 },
    /// The program ends with an error, whose report starts `report_offset` bytes into stderr.
    Fail { status: u64, report_offset: u64 },
}

impl Collector {
    pub const fn name(self) -> &'static str {
        match self {
            Collector::MarkCompact => "mark-compact",
            Collector::NoRedirect => "no-redirect",
            Collector::None => "none",
        }
    }

    pub const fn phases(self) -> &'static [Phase] {
        use Phase::*;
        match self {
            Collector::MarkCompact => &[Mark, Forward, Redirect, Compact, Done],
            Collector::NoRedirect => &[Mark, Forward, Compact, Done],
            Collector::None => &[],
        }
    }
}

impl Phase {
    pub const fn name(self) -> &'static str {
        match self {
            Phase::Mark => "mark",
            Phase::Forward => "forward",
            Phase::Redirect => "redirect",
            Phase::Compact => "compact",
            Phase::Done => "done",
        }
    }
}

trait Word: Sized {
    fn to_word(self) -> u64;
    fn from_word(word: u64) -> Option<Self>;
}

macro_rules! word {
    ($type:ty, $to:expr, $from:expr) => {
        impl Word for $type {
            fn to_word(self) -> u64 {
                $to(self)
            }

            fn from_word(word: u64) -> Option<Self> {
                $from(word)
            }
        }
    };
}

word!(u64, |word| word, Some);
word!(bool, u64::from, |word| Some(word != 0));
word!(Address, |address: Address| address.0, |word| Some(Address(word)));
word!(Value, |value: Value| value.0, |word| Some(Value(word)));
word!(Phase, |phase: Phase| phase as u64, |word| Phase::from_code(word as u32));
