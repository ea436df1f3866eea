//! What the compiler and the runtime tell the tracer beyond DWARF, each in an ELF section.
//!
//! Every step, in the program or the collector, ends in the same two instructions:
//!
//! ```text
//!         dec  counter
//!         jz   stub            ; six bytes, of which the tracer may patch the first two
//! resume:
//!         …
//! stub:   mov  r11d, resume
//!         jmp  hook
//! ```

use super::Span;

/// The text of the [`Description`](super::Description).
pub const DESCRIPTION_SECTION: &str = ".garter.description";
pub const STEPS_SECTION: &str = ".garter.steps";
pub const EVENTS_SECTION: &str = ".garter.events";
pub const TEMPORARIES_SECTION: &str = ".garter.temporaries";
/// The runtime's own Rust: each file's path and then its text, each ending in a zero byte.
pub const SOURCES_SECTION: &str = ".garter.sources";
pub const DETOURS_SECTION: &str = ".garter.detours";

/// A DWARF attribute of an inlined call, holding the call's [`Span`].
pub const CALL_SPAN_ATTRIBUTE: u16 = 0x3f47;

/// How far before `resume` the patchable jump starts.
pub const STEP_JUMP_BYTES: u64 = 6;

/// What the first two bytes of a site's jump can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Arming {
    /// `jz`: only when the counter runs out.
    Off,
    /// `clc; jmp`: the hook tests the frame and the watched words.
    Filter,
    /// `stc; jmp`: always a hit.
    Hit,
}

coded! {
    /// Something that the program has just done. "With a value" means in `rax`.
    pub enum StepKind {
        Start,
        /// With a value; `rcx` is the variable's slot or saved register, or zero for a constant.
        Bind,
        /// With a value: the body of a `let` is done, and its variables are about to go.
        LetResult,
        /// A call is about to be made. Only where it is the first thing on its line.
        Invoke,
        /// A function has its frame.
        Call,
        /// With a value: a function is about to give up its frame.
        Return,
        Then,
        Else,
        /// A loop starts a round.
        Repeat,
        /// A loop is over. If by a `break`, that is the subject.
        Leave,
        /// With a value.
        Allocate,
        /// With a value; `rcx` is the field's address and `rdx` what it held.
        Store,
        /// As `Store`, for a variable.
        Assign,
        /// With a value.
        Print,
        /// With a value: the program's result.
        End,
        /// With `-O`: what would have happened here is not needed, and does not.
        Elided,
    }
}

record! {
    /// One place in compiled code that counts a step.
    pub struct StepSite {
        /// `begin..resume` is bookkeeping, which a plain build lacks.
        pub begin: u32,
        pub resume: u32,
        pub kind: u32,
        /// Nonzero if control can get here from another line without a step on this one.
        pub starts_line: u32,
        /// What to highlight.
        pub span: Span,
        /// The name that is bound, assigned or called, where it is declared.
        pub subject: Span,
        /// Lines in here with no step of their own break on this one.
        pub covers: Span,
    }
}

record! {
    /// One place in the runtime that announces an [`Event`](super::Event).
    pub struct EventSite {
        pub begin: u32,
        pub resume: u32,
        pub kind: u32,
    }
}

record! {
    /// A value that the code in `low..high` still needs. Without `-O`, only those with no name.
    pub struct Temporary {
        pub low: u32,
        pub high: u32,
        /// Zero if the value is in the register with this DWARF number, which is zero for `rax`.
        pub rbp_offset_bytes: i32,
        pub register: u32,
        /// With `-O`: the same for all the copies of one value.
        pub value: u32,
        /// The expression that produced it.
        pub span: Span,
    }
}

record! {
    /// Rarely run code in `low..high`, which sees the variables of the instruction at `home`.
    pub struct Detour {
        pub low: u32,
        pub high: u32,
        pub home: u32,
    }
}

impl Arming {
    pub const fn opcodes(self) -> [u8; 2] {
        match self {
            Arming::Off => [0x0f, 0x84],
            Arming::Filter => [0xf8, 0xe9],
            Arming::Hit => [0xf9, 0xe9],
        }
    }
}

impl StepKind {
    pub const fn has_value(self) -> bool {
        use StepKind::*;
        !matches!(self, Start | Invoke | Call | Then | Else | Repeat | Leave | Elided)
    }
}
