//! Why the engine could not do what it was asked.

use super::target::{BreakpointId, Target};
use garter_tracer::HeapOffset;
use garter_tracer::ObjectId;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    Mistake(Mistake),
    Tracer(garter_tracer::Error),
}

/// Something wrong with a request. `shown` is a value as the program would print it, since the
/// state that it was read from may be gone when the mistake is reported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mistake {
    // In an expression.
    ExpressionTooLong,
    /// With the parser's message.
    Syntax(String),
    Unsupported,
    Unbound(String),
    OptimisedOut(String),
    WrongType {
        expected: Expected,
        shown: String,
    },
    NoSuchField {
        index: i64,
        length: u64,
    },
    /// Overflow, or division by zero.
    Arithmetic,
    Unreadable(HeapOffset),

    // In naming an object or a word.
    PastHeapEnd(HeapOffset),
    NumberIsNoObject {
        text: String,
        shown: String,
    },
    OutsideHeap {
        shown: String,
    },
    ObjectAbsent(ObjectId),
    NoObjectAt(HeapOffset),

    // In a breakpoint.
    UnclosedQuote(String),
    NoSuchFile {
        file: String,
        paths: Vec<String>,
    },
    NoSuchLine {
        line: u32,
        path: String,
        line_count: u32,
    },
    NothingFromLine(u32),
    NoSuchPlace {
        place: String,
        collector: String,
        nearest: Option<String>,
    },
    NoSuchVariable {
        name: String,
        nearest: Option<String>,
    },
    NeverInScope {
        name: String,
        target: Target,
        visible: Vec<String>,
    },
    TooManyWatches,
    NoSuchBreakpoint(BreakpointId),

    // In a move.
    NoSuchBookmark(String),
    NeverReached(String),

    // In asking too much of a recording that has only the phases.
    PlaceNeedsSteps(String),
    HistoryNeedsSteps,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    Number,
    Boolean,
    Tuple,
    Address,
}

impl From<Mistake> for Error {
    fn from(mistake: Mistake) -> Error {
        Error::Mistake(mistake)
    }
}

impl From<garter_tracer::Error> for Error {
    fn from(error: garter_tracer::Error) -> Error {
        Error::Tracer(error)
    }
}
