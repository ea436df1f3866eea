//! Where an error happened: its line of source, and the calls that led there.

use super::Count;
use crate::abi::{Address, CALL_BYTES, Caller, LATEST_LOOP, Place, Slice};
use crate::heap::roots::{self, Frame};
use crate::machine::memory::{Variable, config, slot, state, table};
use crate::machine::stream::Stream::Error;
use core::fmt::{self, Display, Write};

const BACKTRACE_LINES: usize = 8;

pub fn function_name(frame: Frame) -> &'static str {
    text(place(frame).function_name)
}

pub fn quote_source(place: &Place) {
    let gutter = place.line.max(1).ilog10() as usize + 1;
    let excerpt = text(config().source).get(place.excerpt.range()).unwrap_or_default();
    writeln!(Error, "{:gutter$}--> {}", "", Location(place));
    writeln!(Error, "{:gutter$} |", "");
    writeln!(Error, "{} | {}", place.line, Harmless(excerpt));
    let (indent, underline) = (place.indent as usize, place.underline as usize);
    writeln!(Error, "{:gutter$} | {:indent$}{:^<underline$}", "", "", "");
}

/// One line for each run of identical calls: the first few runs, and the last.
pub fn backtrace() {
    writeln!(Error, "backtrace:");
    let mut places = calls().peekable();
    let (mut lines, mut omitted) = (0, 0);
    while let Some(place) = places.next() {
        let mut calls = 1;
        while places
            .next_if(|next| (next.span, next.function_name) == (place.span, place.function_name))
            .is_some()
        {
            calls += 1;
        }
        lines += 1;
        if lines >= BACKTRACE_LINES && places.peek().is_some() {
            omitted += calls;
            continue;
        }
        if omitted > 0 {
            writeln!(Error, "  … {} more", Count(omitted, "call"));
        }
        write!(Error, "  {} at {}", text(place.function_name), Location(place));
        if calls > 1 {
            write!(Error, " ({calls} times)");
        }
        writeln!(Error);
    }
}

/// The calls that are under way, innermost first, with those that were inlined or made into loops.
pub fn calls() -> impl Iterator<Item = &'static Place> {
    Calls {
        frames: roots::collector_frames().chain(roots::frames()),
        next: Caller::NextFrame,
        round: Address(0),
        next_frames_end: state!(entry_rsp).get().plus_words(1),
        end_of_rounds: Variable::at(LATEST_LOOP).get(),
    }
}

struct Calls<Frames> {
    frames: Frames,
    next: Caller,
    /// A frame's rounds are at its low end, just above its callee's return address.
    round: Address,
    next_frames_end: Address,
    end_of_rounds: Address,
}

impl<Frames: Iterator<Item = Frame>> Iterator for Calls<Frames> {
    type Item = &'static Place;

    fn next(&mut self) -> Option<&'static Place> {
        let place_at = |index: u32| table::<Place>(config().places).get(index as usize);
        loop {
            match self.next {
                Caller::NextFrame => {
                    let frame = self.frames.next()?;
                    self.next = Caller::Inlined(frame.call.place);
                    self.round = self.next_frames_end;
                    self.next_frames_end = frame.rbp.plus_words(2);
                }
                Caller::Inlined(index) => {
                    self.next = Caller::from_code(place_at(index)?.inlined_at);
                    return place_at(index);
                }
                Caller::Rounds { first, are_mixed } if self.round < self.end_of_rounds => {
                    let which = if are_mixed { slot(self.round).get().as_number()? } else { 0 };
                    self.round = self.round.plus_bytes(CALL_BYTES.into());
                    return place_at(first + which as u32);
                }
                Caller::Rounds { first, .. } => {
                    self.next = Caller::from_code(place_at(first)?.inlined_at);
                    self.round = self.end_of_rounds.plus_words(1);
                    self.end_of_rounds = Variable::at(self.end_of_rounds).get();
                }
            }
        }
    }
}

fn place(frame: Frame) -> &'static Place {
    &table(config().places)[frame.call.place as usize]
}

fn text(slice: Slice) -> &'static str {
    str::from_utf8(table(slice)).unwrap_or_default()
}

struct Location<'a>(&'a Place);
/// Text whose control characters cannot reach the terminal.
struct Harmless<'a>(&'a str);

impl Display for Location<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let user = &config().user;
        let is_collectors = user.source_start != 0 && self.0.span.start >= user.source_start;
        let file_name = if is_collectors { user.file_name } else { config().file_name };
        write!(out, "{}:{}:{}", Harmless(text(file_name)), self.0.line, self.0.column)
    }
}

impl Display for Harmless<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|c| out.write_char(if c.is_control() { ' ' } else { c }))
    }
}
