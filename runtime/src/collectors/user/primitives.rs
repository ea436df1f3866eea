//! All that a collector of the user's own is given. Addresses are byte offsets into the heap.
//!
//! The GC word holds the forwarding address as a number, whose spare low bit is the mark.

use super::addresses::{heap, heap_address, offset_of};
use super::{audit, collection, identities, root_table};
use crate::abi::{Address, Event, Header, Shape, Value, Word};
use crate::machine::memory::{slot, state};
use crate::machine::step::announce;
use crate::machine::stream::Stream;
use crate::machine::{LAYOUT, TRACED};
use crate::report::blame::{ADDRESS_HELP, misuse, no_header};

pub fn heap_words() -> Value {
    Value(heap().size_words() << 1)
}

pub fn peek(offset: Value) -> Value {
    let address = word_at("peek", offset);
    let word = slot(address).get();
    if TRACED && identities::starts_object(address) {
        state!(user.header_source).set(address);
    }
    announce(Event::Peek { address });
    word
}

pub fn poke(offset: Value, word: Value) -> Value {
    let (address, source) = (word_at("poke", offset), state!(user.header_source).get());
    let shape =
        LAYOUT.shape_of(word.0).filter(|shape| heap_address(offset, shape.words()).is_some());
    let is_copy = TRACED
        && shape.is_some()
        && source.0 != 0
        && source != address
        && !identities::is_in_unmoved_object(address, source);
    if is_copy || !TRACED && shape.is_some() && slot(address).get() != word {
        collection::ensure_begun();
    }
    let old = write(address, word);
    if let Some(shape) = shape {
        state!(tally.moved_words).update(|moved| moved + shape.words());
    }
    match shape.filter(|_| is_copy) {
        Some(shape) => {
            identities::copy(source, address..address.plus_words(shape.words()));
            state!(user.header_source).set(Address(0));
            announce(Event::Move { from: source, to: address });
        }
        None => announce(Event::Poke { address, old }),
    }
    word
}

pub fn is_pointer(word: Value) -> Value {
    Value::boolean(target(word).is_some())
}

pub fn address_of(word: Value) -> Value {
    offset_of(pointer("address_of", word))
}

pub fn retarget(word: Value, offset: Value) -> Value {
    pointer("retarget", word);
    word.retarget(word_at("retarget", offset))
}

pub fn size_of(offset: Value) -> Value {
    Value(object_at("size_of", offset).1.words() << 1)
}

/// A string's bytes are not values, so its first value is just past its end.
pub fn first_field(offset: Value) -> Value {
    let (object, shape) = object_at("first_field", offset);
    offset_of(object.plus_words(shape.words() - shape.value_count()))
}

pub fn is_marked(offset: Value) -> Value {
    Value::boolean(read_gc_word("is_marked", offset).0 & 1 == 1)
}

pub fn forward_of(offset: Value) -> Value {
    Value(read_gc_word("forward_of", offset).0 & !1)
}

pub fn set_mark(offset: Value, is_marked: Value) -> Value {
    let object = gc_word_owner("set_mark", offset);
    if !matches!(is_marked, Value::TRUE | Value::FALSE) {
        misuse(format_args!("set_mark needs true or false, but got {}", Word(is_marked)), None);
    }
    let bit = u64::from(is_marked == Value::TRUE);
    write(object.plus_words(1), Value(slot(object.plus_words(1)).get().0 & !1 | bit));
    let words = LAYOUT.shape_of(slot(object).get().0).map_or(0, Shape::words);
    state!(tally.marked_words).update(|marked| marked + bit * words);
    announce(Event::SetMark { object });
    is_marked
}

pub fn set_forward(offset: Value, to: Value) -> Value {
    let object = gc_word_owner("set_forward", offset);
    number("set_forward", to);
    let mark = slot(object.plus_words(1)).get().0 & 1;
    write(object.plus_words(1), Value(to.0 | mark));
    if to == Value(0) {
        state!(user.forwarded_to_zero).set(object);
    }
    announce(Event::SetForward { object });
    to
}

pub fn root_count() -> Value {
    Value(root_table::count() << 1)
}

pub fn root(index: Value) -> Value {
    let address = root_numbered("root", index);
    announce(Event::ReadRoot { slot: address });
    slot(address).get()
}

pub fn set_root(index: Value, new: Value) -> Value {
    let address = root_numbered("set_root", index);
    let old = slot(address).get();
    if old != new {
        collection::ensure_begun();
    }
    slot(address).set(new);
    announce(Event::Redirect { slot: address, old, new });
    new
}

pub fn phase(name: Value) -> Value {
    if crate::heap::literals::static_text(name).is_none() {
        misuse(format_args!("phase needs a name in quotes, but got {}", Word(name)), None);
    }
    collection::enter_phase(name);
    name
}

/// Standard output is the program's, so this goes to standard error.
pub fn print(word: Value) -> Value {
    Stream::Output.flush();
    match crate::heap::literals::static_text(word) {
        Some(text) => write!(Stream::Error, "{text}"),
        None => write!(Stream::Error, "{}", Word(word)),
    }
    writeln!(Stream::Error);
    Stream::Error.flush();
    word
}

/// Returns what was there.
#[inline(always)]
fn write(address: Address, word: Value) -> Value {
    audit::note_write(address);
    let old = slot(address).get();
    slot(address).set(word);
    old
}

fn read_gc_word(primitive: &str, offset: Value) -> Value {
    let address = gc_word_owner(primitive, offset).plus_words(1);
    announce(Event::Peek { address });
    slot(address).get()
}

/// A collector may keep free pieces of its own with a GC word and no header, so none is asked for.
#[inline(always)]
fn gc_word_owner(primitive: &str, offset: Value) -> Address {
    heap_address(offset, 2).unwrap_or_else(|| bad_address(primitive, offset))
}

#[inline(always)]
fn word_at(primitive: &str, offset: Value) -> Address {
    heap_address(offset, 1).unwrap_or_else(|| bad_address(primitive, offset))
}

#[inline(always)]
fn object_at(primitive: &str, offset: Value) -> (Address, Shape) {
    let object = word_at(primitive, offset);
    let first = slot(object).get();
    let Some(shape) = Header(first.0).kind().and(LAYOUT.shape_of(first.0)) else {
        no_header(primitive, offset, first)
    };
    (object, shape)
}

#[cold]
fn bad_address(primitive: &str, offset: Value) -> ! {
    let (bytes, end) = (number(primitive, offset), heap().size_words() * 8);
    if bytes % 8 != 0 && (bytes as u64) < end {
        let help = "addresses are in bytes, and a word has 8";
        misuse(
            format_args!("{primitive} was given the address {bytes}, which is not a multiple of 8"),
            Some(help),
        );
    }
    let sign = if bytes < 0 { "-" } else { "" };
    let bytes = bytes.unsigned_abs();
    let help = "`forward_of` is good only for an object that was given one: \
                has this pointer been redirected already?";
    misuse(
        format_args!(
            "{primitive} at {sign}{bytes:#04x} goes outside the heap, which ends at {end:#04x}"
        ),
        (primitive == "retarget").then_some(help),
    )
}

fn number(primitive: &str, word: Value) -> i64 {
    word.as_number().unwrap_or_else(|| {
        let help = target(word).map(|_| ADDRESS_HELP);
        misuse(format_args!("{primitive} needs a number, but got {}", Word(word)), help)
    })
}

#[inline(always)]
fn target(word: Value) -> Option<Address> {
    word.target().filter(|&target| word.heap_target().is_some() && target < heap().end())
}

#[inline(always)]
fn pointer(primitive: &str, word: Value) -> Address {
    target(word).unwrap_or_else(|| {
        misuse(
            format_args!("{primitive} needs a pointer, but got {}", Word(word)),
            Some("ask `is_pointer` first"),
        )
    })
}

fn root_numbered(primitive: &str, index: Value) -> Address {
    let (index, count) = (number(primitive, index), root_table::count());
    if index as u64 >= count {
        misuse(
            format_args!("{primitive} was given the index {index}, but root_count() is {count}"),
            None,
        );
    }
    let root = root_table::get(index as u64);
    root.frame.publish();
    root.slot
}
