//! Ends the process with an error, and says what went wrong.

pub mod blame;
mod trail;

pub use trail::function_name;

use crate::abi::memory_map::{MAX_GROWN_HEAP_WORDS, MAX_HEAP_WORDS};
use crate::abi::{Collector, Event, Fault, Header, Kind, Notation, Shortage, Status, Value};
use crate::heap::scratch::Scratch;
use crate::machine::memory::{Refused, Variable, config, state, table};
use crate::machine::stream::Stream::{self, Error};
use crate::machine::{step::announce, system};
use crate::print::Abridged;
use core::fmt::{self, Arguments, Display, Write};
use core::{cell::RefCell, convert::Infallible};
use trail::{backtrace, calls, quote_source};

const VALUE_BYTES: usize = 100;

pub enum OutOfMemory {
    /// The heap is as large as it may be.
    Full {
        needed_words: u64,
        free_words: u64,
        heap_words: u64,
    },
    Refused,
}

pub fn fault(scratch: &mut Scratch, fault: Fault, a: Value, b: Value) -> ! {
    let scratch = RefCell::new(scratch);
    let shown = [a, b].map(|value| Shown(value, &scratch));
    match describe(fault, [a, b], shown, |message, help| exit(Status::RunTimeError, message, help)) {}
}

/// Passes the message, and any help, to `end`.
pub fn describe(
    fault: Fault,
    [a_value, b_value]: [Value; 2],
    [a, b]: [impl Display; 2],
    end: impl Fn(Arguments, Option<&str>) -> Infallible,
) -> Infallible {
    let given = |noun| Count(b_value.0 >> 1, noun);
    let fail = |message: Arguments| end(message, None);
    let overflow = |operator| {
        fail(format_args!("arithmetic overflow: {a} {operator} {b} does not fit in 63 bits"))
    };
    match fault {
        Fault::ExpectedNumber => fail(format_args!("expected a number, but got {a}")),
        Fault::ExpectedBoolean => fail(format_args!("expected a boolean, but got {a}")),
        Fault::ExpectedTuple if config().notation == Notation::Vectors.code() => {
            fail(format_args!("expected a tuple (a vector), but got {a}"))
        }
        Fault::ExpectedTuple => fail(format_args!("expected a tuple, but got {a}")),
        Fault::ExpectedFunction => fail(format_args!("expected a function, but got {a}")),
        Fault::ExpectedString => fail(format_args!("expected a string, but got {a}")),
        Fault::Arity => {
            let header = a_value.target().map(|closure| Variable::<Header>::at(closure).get());
            let takes = Count(header.map_or(0, Header::arity).into(), "argument");
            fail(format_args!("arity mismatch: the function takes {takes}, but got {b}"))
        }
        Fault::Pattern => fail(format_args!("expected a tuple of {}, but got {a}", given("field"))),
        Fault::AddOverflow => overflow('+'),
        Fault::SubtractOverflow => overflow('-'),
        Fault::MultiplyOverflow => overflow('*'),
        Fault::DivideOverflow => overflow('/'),
        Fault::DivisionByZero => fail(format_args!("division by zero: the dividend was {a}")),
        Fault::Index if (b_value.0 as i64) < 0 => {
            fail(format_args!("index too small: {b}, but fields are numbered from 0"))
        }
        Fault::Index => {
            let length = crate::heap::literals::object_of(a_value, Kind::Tuple)
                .map_or(0, |(_, shape)| shape.length);
            fail(format_args!("index too large: {b}, but {a} has {}", Count(length, "field")))
        }
        Fault::NegativeLength => fail(format_args!("index too small: a length cannot be {a}")),
        Fault::NoInput => end(
            format_args!("no input left: the program has read all {}", given("value")),
            Some("pass another with --input VALUE, to `garter run` or when you `garter build`"),
        ),
        Fault::StackOverflow => end(
            format_args!("stack overflow: {} calls deep", calls().count()),
            Some("check that the recursion reaches its base case"),
        ),
    }
}

pub fn out_of_memory(shortage: OutOfMemory) -> ! {
    let OutOfMemory::Full { needed_words, free_words, heap_words } = shortage else {
        memory_refused()
    };
    let help = if needed_words > MAX_HEAP_WORDS {
        "no heap can hold an object that large"
    } else if config().fixed_heap().is_some() {
        "give a larger --heap, or leave it out to let the heap grow"
    } else {
        const { assert!(MAX_GROWN_HEAP_WORDS * 8 == 2 << 30) };
        "the heap stops growing at 2 GiB; --heap can set a larger one"
    };
    let needed = Count(needed_words, "word");
    let why = match Collector::from_code(config().collector) {
        Some(Collector::Semispace) => ", since half the heap is kept for copying into",
        _ if free_words >= needed_words => " only in pieces that cannot hold it",
        _ => "",
    };
    exit(
        Status::OutOfMemory,
        format_args!(
            "out of memory: needs {needed}, but {free_words} of {heap_words} are free{why}"
        ),
        Some(help),
    )
}

pub fn string_too_long(bytes: u64) -> ! {
    let message =
        format_args!("out of memory: a string of {bytes} bytes is past the limit of 4 GiB");
    exit(Status::OutOfMemory, message, None)
}

pub fn memory_refused() -> ! {
    exit(
        Status::OutOfMemory,
        format_args!("{}", Shortage::Refused.heading()),
        Some("try a smaller --heap, or raise `ulimit -v`"),
    )
}

pub extern "C" fn wrecked_heap() -> ! {
    let message = format_args!("the heap is broken: a pointer leads to no object");
    exit(Status::CollectorFault, message, None)
}

pub fn exit(status: Status, message: Arguments, help: Option<&str>) -> ! {
    Stream::Output.flush();
    if status == Status::CollectorFault && config().user.is_supervised != 0 {
        system::exit(status as u8);
    }
    let report_offset = Error.written().get();
    writeln!(Error, "error: {message}");
    // A verdict that comes after the collector has returned is about the function that was called.
    let has_returned = state!(user.audit.verdict).get() != 0 && state!(user.inner_rsp).get().0 == 0;
    let [_, heading] = config().user.entries[state!(user.entry).get() as usize];
    let heading = table(config().places).get(heading as usize).filter(|_| has_returned);
    heading.or(calls().next()).into_iter().for_each(quote_source);
    if let Some(help) = help {
        writeln!(Error, "help: {help}");
    }
    if calls().nth(1).is_some() {
        backtrace();
    }
    Error.flush();
    announce(Event::Fail { status: status as u64, report_offset });
    system::exit(status as u8)
}

struct Shown<'a>(Value, &'a RefCell<&'a mut Scratch>);
pub struct Count(pub u64, pub &'static str);
impl Display for Shown<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut out = Abridged { out, room: VALUE_BYTES };
        self.1.borrow_mut().print(self.0, true, &mut out).or_else(|_| out.write_str("a value"))
    }
}

impl Display for Count {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}{}", self.0, self.1, if self.0 == 1 { "" } else { "s" })
    }
}

impl From<Refused> for OutOfMemory {
    fn from(_: Refused) -> OutOfMemory {
        OutOfMemory::Refused
    }
}
