//! What a raw word of the heap, or of a side table, is part of and what it means.

use super::Names;
use crate::system::text::counted;
use garter_runtime::abi::{Address, Filler, Kind, Value};
use garter_tracer::{Object, Snapshot, Table, Zone, ZoneKind};

/// `owner` is the object that the word at `address` is in, and `zones` has those around it.
pub fn word_meaning(
    snapshot: &Snapshot,
    address: Address,
    owner: Option<Object>,
    zones: &[Zone],
) -> String {
    let names = Names(snapshot);
    match (owner, snapshot.table_at(address)) {
        (Some(object), _) => {
            let old = if object.has_moved { "old " } else { "" };
            format!("{old}{}{}", names.object(object), part_of(snapshot, object, address))
        }
        (None, Some((table, words))) => {
            let what = match table.kind {
                Table::Marks => "mark bits",
                Table::Forwards => "forwarding entries",
                Table::Lines => "line marks",
            };
            let [first, last] = [words.start, words.end.plus_bytes(-8)].map(|it| names.address(it));
            format!("{what} for {first} to {last}, from the right")
        }
        (None, None) => outside_objects(snapshot, address, zones),
    }
}

fn part_of(snapshot: &Snapshot, object: Object, address: Address) -> String {
    let (names, word) = (Names(snapshot), Value(snapshot.raw_word(address)));
    let is_prefix = address.words_from(object.address) < object.shape.prefix_words;
    match (object.field_index(address), object.shape.kind) {
        (Some(index), _) => format!(", field {index}: {}", value(snapshot, word)),
        _ if address == object.address => format!(", header: length {}", object.shape.length),
        _ if snapshot.encoding().gc_word(object.address) == Some(address) => {
            let mark = if snapshot.is_marked(object) { "marked" } else { "not marked" };
            let to = snapshot.forwarding_address(object).map(|to| names.address(to));
            format!(", GC word: {mark}{}", to.map_or(String::new(), |to| format!(", to {to}")))
        }
        (_, Kind::Closure) if is_prefix => {
            let code = snapshot.closure_code(object.address);
            format!(", code: {}", code.map_or("?", |it| &snapshot.program.function(it).name))
        }
        (_, Kind::String) if object.shape.length > 0 => {
            let text_bytes = address.0 - object.shape.field(object.address, 0).0;
            let count = (object.shape.length - text_bytes).min(8) as usize;
            format!(", bytes: \"{}\"", word.0.to_le_bytes()[..count].escape_ascii())
        }
        _ => ", padding".into(),
    }
}

fn value(snapshot: &Snapshot, word: Value) -> String {
    let (names, encoding) = (Names(snapshot), snapshot.encoding());
    match (encoding.as_number(word), encoding.target(word)) {
        (Some(number), _) => format!("number {number}"),
        (_, Some(target)) if snapshot.is_in_heap(target) => {
            // While objects move, the one that is there may not be the one that is meant.
            let found = snapshot.object_at(target).filter(|_| snapshot.phase().is_none());
            let name = found.map_or(String::new(), |it| format!(" ({})", it.id));
            format!("pointer to {}{name}, tag {}", names.address(target), word.0 - target.0)
        }
        (_, Some(_)) => format!("pointer to the constant {}", names.word(word)),
        _ => names.word(word),
    }
}

fn outside_objects(snapshot: &Snapshot, address: Address, zones: &[Zone]) -> String {
    let (names, word) = (Names(snapshot), Value(snapshot.raw_word(address)));
    let on_free_list = zones.iter().find_map(|Zone { words, kind }| match *kind {
        ZoneKind::Piece { .. } if address == words.start => {
            Some(format!("free: a piece of {}", counted(words.end.words_from(words.start), "word")))
        }
        ZoneKind::Piece { next: Some(next) } if address == words.start.plus_words(1) => {
            Some(format!("free: link to the piece at {}", names.address(next)))
        }
        _ => None,
    });
    on_free_list.unwrap_or_else(|| match snapshot.filler_at(address) {
        // Such a collector may keep words of its own between objects.
        _ if snapshot.program.user.is_some() => {
            format!("in no object: {}", names.collector_value(word))
        }
        Some(Filler::Forwarded { to }) if snapshot.phase().is_some() => {
            format!("forwarding pointer to {}", names.address(to))
        }
        _ if address == snapshot.top() => "free: r15 points here".into(),
        _ if word == Value(0) => "free".into(),
        _ => "in no object: left over from earlier".into(),
    })
}
