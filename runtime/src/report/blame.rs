//! Ends the process when a collector of the user's own is at fault.

use super::Count;
use crate::abi::memory_map::{HEAP, STACK_BOTTOM};
use crate::abi::{Entry, Fault, Status, Value, Verdict, Word};
use crate::machine::memory::{config, state};
use core::{convert::Infallible, fmt::Arguments};

pub const ADDRESS_HELP: &str = "`address_of` gives a pointer's address";
const CYCLE_HELP: &str = "is it going round a cycle? Mark an object before visiting its fields";

/// A primitive was given something that it cannot take.
pub fn misuse(message: Arguments, help: Option<&str>) -> ! {
    super::exit(Status::CollectorFault, message, help)
}

/// A word in a collector may be anything at all, so none is followed to be shown.
pub fn run_time_error(a: Value, b: Value, fault: Value) -> Infallible {
    let fault = Fault::from_code(fault.0 as u32).unwrap_or_else(|| super::wrecked_heap());
    // A stack that the operating system cut short might have been enough.
    let stack_bytes = STACK_BOTTOM.0 - state!(stack_limit).get().0;
    if fault == Fault::StackOverflow && stack_bytes < config().stack_bytes / 2 {
        super::memory_refused();
    }
    let help = match fault {
        Fault::StackOverflow => Some(CYCLE_HELP),
        Fault::ExpectedNumber if a.heap_target().is_some() => Some(ADDRESS_HELP),
        _ => None,
    };
    super::describe(fault, [a, b], [Word(a), Word(b)], |message, _| misuse(message, help))
}

pub fn endless(is_call: bool, ticks: u64) -> ! {
    let (what, help) = if is_call {
        ("this call still recurs", CYCLE_HELP)
    } else {
        (
            "this loop is still going",
            "does every round make progress? Can an object be visited twice?",
        )
    };
    misuse(
        format_args!("the collector never finishes: {what} after {} in all", Count(ticks, "round")),
        Some(help),
    )
}

/// The tracer can say much more than this, by going back over what led here.
pub fn report_fault(verdict: Verdict) -> ! {
    state!(user.audit.verdict).set(u64::from(verdict.code()) + 1);
    let (user, heap_words) = (state!(user).get(), state!(heap_words).get());
    let (asked, answer) = (Count(user.asked_words, "word"), Word(user.answer));
    let fail = |message: Arguments| -> ! {
        misuse(message, Some("`garter check` finds the line that is to blame"))
    };
    let entry = Entry::from_code(user.entry as u32).unwrap_or(Entry::Alloc);
    match verdict {
        Verdict::BrokenHeap if state!(phase).get() != 0 => {
            fail(format_args!("the heap is broken after a collection"))
        }
        Verdict::BrokenHeap | Verdict::NoHeader => {
            fail(format_args!("the heap is broken after {}", entry.name()))
        }
        Verdict::LiveWords => {
            fail(format_args!("alloc handed out {asked} at {answer}, over a live object"))
        }
        Verdict::BadAddress => fail(format_args!(
            "alloc returned {answer}, which is not the address of {asked} in a heap of {heap_words}"
        )),

        Verdict::Leak => fail(format_args!(
            "out of memory through a leak: it needs {asked}, and only {} of {heap_words} are live",
            user.audit.live_words
        )),
        Verdict::RoomToSpare => fail(format_args!(
            "out of memory with room to spare: it needs {asked}, and only {} of {heap_words} are live",
            user.audit.live_words
        )),
    }
}

pub fn no_header(primitive: &str, offset: Value, word: Value) -> ! {
    state!(user.audit.verdict).set(u64::from(Verdict::NoHeader.code()) + 1);
    state!(user.answer).set(offset);
    misuse(
        format_args!(
            "{primitive} needs an object, but the word at {:#04x} is {} and not a header",
            offset.0 >> 1,
            Word(word)
        ),
        Some("either this is no object's first word, or something has overwritten the header"),
    )
}

/// For a hand-made heap: says where an object is, and fails if it was expected elsewhere.
pub fn locate(object: Value, name: &str, expected: Value) {
    let found = object.heap_target().map_or(0, |target| target.0 - HEAP.0);
    match expected.as_number() {
        Some(wanted) if wanted as u64 != found => misuse(
            format_args!("{name} was expected at {wanted:#04x}, but it is at {found:#04x}"),
            None,
        ),
        _ => writeln!(crate::machine::stream::Stream::Output, "{name} at {found:#04x}"),
    }
}
