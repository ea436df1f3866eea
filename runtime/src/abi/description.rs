//! Writes these definitions out as text, for an executable to carry.
//!
//! A reader goes by that text, and finds each field, variant and address by its name. So the
//! definitions can change freely, and what an older executable left in a recording still has its meaning.
//! Each line is `key = words`. A field's words are its offset and its size, in bytes.

use super::memory_map::*;
use super::*;
use core::fmt::{Display, Formatter, Result, Write};

/// Its `Display` is the text.
pub struct Description;

/// A record, or a part of one.
pub trait Fields: Sized {
    fn describe(path: &dyn Display, offset: usize, out: &mut dyn Write) -> Result {
        writeln!(out, "{path} = {offset} {}", size_of::<Self>())
    }
}

/// An enum that is stored as a number.
pub trait Coded: Copy + 'static {
    const TITLE: &str;
    /// In the order of their numbers.
    const VARIANTS: &[(&str, Self)];
}

impl Fields for u16 {}
impl Fields for u32 {}
impl Fields for i32 {}
impl Fields for u64 {}
impl<T: Fields, const N: usize> Fields for [T; N] {}

impl Display for Description {
    fn fmt(&self, out: &mut Formatter) -> Result {
        memory(out)?;
        values(out)?;
        records(out)?;
        variants(out)?;
        Collector::ALL.iter().try_for_each(|collector| collector.describe(out))
    }
}

fn memory(out: &mut Formatter) -> Result {
    for (name, address) in [
        ("state", STATE),
        ("data", PROGRAM_DATA),
        ("stack_bottom", STACK_BOTTOM),
        ("heap", HEAP),
        ("births", BIRTHS),
        ("marks", MARKS),
        ("forwards", FORWARDS),
        ("worklist", WORKLIST),
        ("remembered", REMEMBERED),
        ("lines", LINES),
        ("blocks", BLOCKS),
        ("output", STREAMS[0]),
        ("errors", STREAMS[1]),
    ] {
        writeln!(out, "address.{name} = {:#x}", address.0)?;
    }
    writeln!(out, "most_heap_words = {MAX_HEAP_WORDS}")?;
    writeln!(out, "stream_bytes = {STREAM_BYTES}")?;
    // By their DWARF numbers.
    writeln!(out, "registers.top = 15\nregisters.births = 13")?;
    writeln!(out, "registers.step = 0 2 1\nregisters.event = 5 4 1")?;
    list(out, "collecting_services", Service::COLLECTING.iter().map(|it| it.symbol()))
}

fn values(out: &mut Formatter) -> Result {
    writeln!(out, "value.number_shift = {}", Value::count(1).0.ilog2())?;
    writeln!(out, "value.tag_mask = {}", Value::TAG_MASK)?;
    for (name, word) in [
        ("false", Value::FALSE.0),
        ("true", Value::TRUE.0),
        ("nil", Value::NIL.0),
        ("pair_tag", Tag::Pair as u64),
        ("object_tag", Tag::Object as u64),
        ("closure_tag", Tag::Closure as u64),
    ] {
        writeln!(out, "value.{name} = {word}")?;
    }
    writeln!(out, "header.length_shift = {}", 8 * Header::LENGTH_OFFSET_BYTES)?;
    for (name, kind) in Kind::VARIANTS {
        writeln!(out, "header.{name} = {:#x}", kind.header_byte())?;
    }
    let fillers = [Filler::Forwarded { to: Address(0) }, Filler::Free { words: 0 }];
    writeln!(
        out,
        "header.forwarded = {:#x}\nheader.free = {:#x}",
        fillers[0].word(),
        fillers[1].word()
    )?;
    for (code, layout) in Layout::ALL.iter().enumerate() {
        writeln!(out, "layout.{code}.header_words = {}", layout.header_words())?;
        writeln!(
            out,
            "layout.{code}.pair_header_words = {}",
            layout.shape(Kind::Tuple, 2).prefix_words
        )?;
        list(out, format_args!("layout.{code}.gc_word"), layout.gc_word_index())?;
    }
    Ok(())
}

fn records(out: &mut Formatter) -> Result {
    macro_rules! describe {
        ($($record:ident)*) => { $($record::describe(&stringify!($record), 0, out)?;)* };
    }
    describe!(State Config StepSite EventSite Temporary Detour CallSite Place BlockRecord);
    Ok(())
}

fn variants(out: &mut Formatter) -> Result {
    fn names<T: Coded>(out: &mut Formatter) -> Result {
        list(out, format_args!("names.{}", T::TITLE), T::VARIANTS.iter().map(|(name, _)| name))
    }
    names::<StepKind>(out)?;
    names::<EventKind>(out)?;
    names::<Phase>(out)?;
    names::<BlockUse>(out)?;
    names::<Notation>(out)?;
    names::<Entry>(out)?;
    names::<Verdict>(out)?;
    EventKind::VARIANTS
        .iter()
        .try_for_each(|(name, kind)| list(out, format_args!("event.{name}"), kind.fields()))
}

pub(super) fn list(
    out: &mut Formatter,
    key: impl Display,
    words: impl IntoIterator<Item: Display>,
) -> Result {
    write!(out, "{key} =")?;
    words.into_iter().try_for_each(|word| write!(out, " {word}"))?;
    writeln!(out)
}
