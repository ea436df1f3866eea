//! Words for the mistakes that the engine finds in a request.

use crate::engine::{Error, Expected, FUNCTIONS, LONGEST_EXPRESSION_BYTES, Mistake, Target};
use crate::system::failure::Failure;
use crate::system::text::counted;
use garter_runtime::abi::MAX_WATCHES;

pub const WHY_OPTIMISED_OUT: &str = "the code keeps it nowhere, or only in pieces";

pub fn mistake_text(mistake: &Mistake) -> String {
    match mistake {
        Mistake::ExpressionTooLong => {
            format!("an expression may have up to {LONGEST_EXPRESSION_BYTES} bytes")
        }
        Mistake::Syntax(message) => message.clone(),
        Mistake::Unsupported => format!(
            "the debugger evaluates only variables, fields, operators and {}",
            FUNCTIONS.join(", ")
        ),
        Mistake::Unbound(name) => format!("no variable `{name}` is in scope here"),
        Mistake::OptimisedOut(name) => {
            format!("`{name}` is optimised out here: {WHY_OPTIMISED_OUT}")
        }
        Mistake::WrongType { expected, shown } => {
            format!("expected {}, but got {shown}", expected_text(*expected))
        }
        Mistake::NoSuchField { index, length } => {
            format!("there is no field {index} in a tuple of {length}")
        }
        Mistake::Arithmetic => "overflow or division by zero".into(),
        Mistake::Unreadable(address) => format!("{address} cannot be read"),

        Mistake::PastHeapEnd(address) => {
            format!("{address} is past the end of the heap")
        }
        Mistake::NumberIsNoObject { text, shown } => {
            format!("{text} is the number {shown}, which is no object")
        }
        Mistake::OutsideHeap { shown } => format!("{shown} is not in the heap"),
        Mistake::ObjectAbsent(id) => format!("{id} is not in the heap at this step"),
        Mistake::NoObjectAt(address) => {
            format!("there is no object at {address}")
        }

        Mistake::UnclosedQuote(text) => format!("a quotation mark is not closed in {text}"),
        Mistake::NoSuchFile { file, paths } => {
            format!("`{file}` is not this program, which is {}", paths.join(" with "))
        }
        Mistake::NoSuchLine { line, path, line_count } => {
            format!("there is no line {line}: {path} has {}", counted((*line_count).into(), "line"))
        }
        Mistake::NothingFromLine(line) => format!("nothing happens on or after line {line}"),
        Mistake::NoSuchPlace { place, collector, nearest } => format!(
            "`{place}` is not a line, a function, a phase of {collector}, `alloc` or `gc`{}",
            hint(nearest.as_deref())
        ),
        Mistake::NoSuchVariable { name, nearest } => {
            format!("the program has no variable `{name}`{}", hint(nearest.as_deref()))
        }
        Mistake::NeverInScope { name, target, visible } => {
            let others = match &visible[..] {
                [] => "no variable is".into(),
                _ => format!("a condition there can use {}", visible.join(", ")),
            };
            format!("`{name}` is never in scope on {}: {others}", target_text(target))
        }
        Mistake::TooManyWatches => format!(
            "at most {MAX_WATCHES} words can be watched at once, and a field takes two: delete one first"
        ),
        Mistake::NoSuchBreakpoint(id) => format!("there is no breakpoint {id}"),

        Mistake::NoSuchBookmark(name) => {
            format!("`{name}` is not a step number, `start`, `end` or a bookmark")
        }
        Mistake::NeverReached(place) => {
            format!("the run ends without coming to `{place}` from here")
        }

        Mistake::PlaceNeedsSteps(place) => {
            format!("`{place}` needs every step, and this recording has only the phases")
        }
        Mistake::HistoryNeedsSteps => {
            "a history needs every step, and this recording has only the phases".into()
        }
    }
}

/// It follows "on", in a mistake or in a breakpoint's title.
pub fn target_text(target: &Target) -> String {
    match target {
        Target::Line(line) => format!("line {line}"),
        Target::CollectorLine { path, line } => format!("{path}:{line}"),
        Target::CallsTo(function) => format!("calls to {function}"),
        Target::Phase(phase) => format!("the {phase} phase"),
        Target::EveryPhase => "every GC phase".into(),
        Target::EveryAllocation => "every allocation".into(),
        Target::Variable(text) | Target::Field(text) => text.clone(),
        Target::Cell(address) => format!("cell {address}"),
        Target::Inactive(specification) => format!("{specification} (inactive)"),
    }
}

impl From<Mistake> for Failure {
    fn from(mistake: Mistake) -> Failure {
        Failure::Usage(mistake_text(&mistake))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        match error {
            Error::Mistake(mistake) => mistake.into(),
            Error::Tracer(error) => error.into(),
        }
    }
}

fn expected_text(expected: Expected) -> &'static str {
    match expected {
        Expected::Number => "a number",
        Expected::Boolean => "a boolean",
        Expected::Tuple => "a tuple",
        Expected::Address => "an address",
    }
}

fn hint(nearest: Option<&str>) -> String {
    nearest.map_or(String::new(), |meant| format!(": did you mean `{meant}`?"))
}
