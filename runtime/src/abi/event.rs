//! The one vocabulary in which collectors say what they did.

use super::{Address, Phase, Value};

/// Declares [`Event`], and how each one travels in three registers.
macro_rules! events {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* },)*) => {
        /// Something that the runtime has just done. Each is one step in the debugger.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Event { $($(#[$doc])* $name { $($field: $type),* },)* }

        coded! { pub enum EventKind { $($name,)* } }

        impl EventKind {
            /// In the order of the registers that they travel in.
            pub const fn fields(self) -> &'static [&'static str] {
                match self { $(EventKind::$name => &[$(stringify!($field)),*],)* }
            }

            /// Gives `site` this kind's code as a constant. After inlining, only one arm is left.
            #[inline(always)]
            pub fn visit(self, site: impl EventSiteCode) {
                match self { $(EventKind::$name => site.run::<{ EventKind::$name.code() }>(),)* }
            }
        }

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
    /// Cheney's `scan` comes to a copy.
    Queue { scan: Address, free: Address },
    /// A sweep makes these words one free piece.
    Free { from: Address, to: Address },
    /// A sweep passes a marked object, and clears its mark.
    Keep { object: Address },
    /// The program gets a free piece, or a hole, to allocate in.
    Take { from: Address, to: Address },
    /// The write barrier adds an old field to the remembered set.
    Remember { slot: Address },
    /// The snapshot barrier shades the object that `slot` pointed to.
    Save { slot: Address, object: Address },
    /// An incremental collector lets the program run again.
    Pause { grey_objects: u64 },
    /// Immix chooses a block to evacuate.
    Candidate { from: Address, to: Address, holes: u64 },
    /// Immix has read a block's line marks.
    Swept { from: Address, to: Address, holes: u64 },
    /// Immix puts one object in its overflow block, or in blocks of its own.
    Apart { from: Address, to: Address, is_large: bool },
    /// These five are the doings of a collector of the user's own.
    Peek { address: Address },
    Poke { address: Address, old: Value },
    SetMark { object: Address },
    SetForward { object: Address },
    ReadRoot { slot: Address },
}

/// Code that is made anew for each kind of event.
pub trait EventSiteCode {
    fn run<const KIND: u32>(self);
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
