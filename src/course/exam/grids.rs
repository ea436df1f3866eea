//! Reads the roots and the words that a paper shows from the snapshots of a collection.

use super::collection::Collection;
use super::question::{PAIRS_IN_ROW, Question};
use crate::view::narrate::Names;
use crate::view::sheet::{Group, Row, WordGrid};
use garter_runtime::abi::{Address, BlockUse, Value};
use garter_tracer::{Holder, Object, Snapshot, ZoneKind};
use std::collections::BTreeMap;
use std::ops::Range;

/// A stretch of the heap, and its caption.
type Part = (String, Range<Address>);

pub fn before(collection: &Collection) -> WordGrid {
    let before = &collection.before;
    let parts = match collection.question {
        Question::Copy => vec![space(before, "from-space")],
        Question::Promote => vec![space(before, "old"), space(before, "nursery")],
        Question::Evacuate => blocks(before, false),
        _ => vec![("heap".into(), before.heap())],
    };
    WordGrid { boxes: roots(before), rows: rows(collection, before, parts, &BTreeMap::new()) }
}

pub fn after(collection: &Collection) -> WordGrid {
    let Collection { question, before, after, .. } = collection;
    let parts = match question {
        Question::Copy => vec![space(before, "to-space")],
        Question::Promote => {
            // Room for the whole nursery, so that the grid does not say how much survives.
            let (nursery, start) = (space(before, "nursery").1, space(before, "reserve").1.start);
            let room = start..start.plus_words(nursery.end.words_from(nursery.start));
            vec![space(before, "old"), ("the start of the reserve".into(), room)]
        }
        Question::Evacuate => blocks(before, true),
        _ => vec![("heap".into(), after.heap())],
    };
    let address = |address| Names(after).address(address);
    let mut boxes = roots(after);
    boxes.extend(match question {
        Question::Compact | Question::Copy => Some(("free".into(), address(after.top()))),
        Question::Promote => Some(("free".into(), address(space(after, "old").1.end))),
        Question::Sweep | Question::Snapshot => {
            after.free_list().next().map(|piece| ("list".into(), address(piece.words.start)))
        }
        Question::Evacuate => None,
    });
    WordGrid { boxes, rows: rows(collection, after, parts, &notes_in_free_words(after)) }
}

/// Their names and values, in the order that the collector visits them: from the top of the stack.
pub fn roots(snapshot: &Snapshot) -> Vec<(String, String)> {
    let program = &snapshot.program;
    let mut slots: Vec<_> = snapshot.frames().flat_map(|frame| frame.slots(program)).collect();
    slots.retain(|slot| matches!(slot.holder, Holder::Variable(_)));
    slots.sort_by_key(|slot| slot.address);
    let value = |address| Names(snapshot).word(Value(snapshot.raw_word(address)));
    slots.iter().map(|slot| (slot.holder.name(program), value(slot.address))).collect()
}

pub fn pair_words(snapshot: &Snapshot) -> u64 {
    snapshot.objects().next().expect("an exam's heap has objects").shape.words()
}

fn space(snapshot: &Snapshot, name: &str) -> Part {
    let found = snapshot.spaces().into_iter().find(|(space, _)| space.name == name);
    (name.into(), found.expect("the collector declares this space").1)
}

fn blocks(snapshot: &Snapshot, is_for_answer: bool) -> Vec<Part> {
    let zones = snapshot.zones(snapshot.heap()).into_iter().enumerate();
    let parts = zones.filter_map(|(number, zone)| {
        let purpose = match zone.kind {
            ZoneKind::Block { purpose: BlockUse::Headroom, .. } if is_for_answer => ", headroom",
            // It is empty, and the page has no room to show that.
            ZoneKind::Block { purpose: BlockUse::Headroom, .. } => return None,
            _ if is_for_answer => "",
            ZoneKind::Block { purpose: BlockUse::Candidate, .. } => ", to be evacuated",
            _ => "",
        };
        Some((format!("block {number}{purpose}"), zone.words))
    });
    parts.collect()
}

/// The size and the link of each piece on the free list, and which of Immix's lines are free.
fn notes_in_free_words(snapshot: &Snapshot) -> BTreeMap<Address, String> {
    let mut notes = BTreeMap::new();
    for piece in snapshot.free_list() {
        let (Range { start, end }, ZoneKind::Piece { next }) = (piece.words, piece.kind) else {
            continue;
        };
        notes.insert(start, end.words_from(start).to_string());
        let link = next.map_or("end".into(), |next| Names(snapshot).address(next));
        notes.insert(start.plus_words(1), link);
    }
    for block in snapshot.lines(snapshot.heap()).chunks(PAIRS_IN_ROW) {
        let mut follows_marked = false;
        for (line, is_marked) in block {
            if !is_marked && !follows_marked {
                notes.insert(line.start, "free".into());
            }
            follows_marked = *is_marked;
        }
    }
    notes
}

fn rows(
    collection: &Collection,
    snapshot: &Snapshot,
    parts: Vec<Part>,
    notes: &BTreeMap<Address, String>,
) -> Vec<Row> {
    let mut rows = Vec::new();
    for (caption, Range { start, end }) in parts {
        let mut caption = Some(caption);
        let words = (0..end.words_from(start)).map(|index| start.plus_words(index));
        let words: Vec<_> = words.map(|it| (it, snapshot.object_around(it))).collect();
        for row in words.chunks(PAIRS_IN_ROW * pair_words(snapshot) as usize) {
            let text = |&(address, owner): &(Address, Option<Object>)| match owner {
                Some(object) => word_of(snapshot, object, address),
                None => notes.get(&address).cloned().unwrap_or_default(),
            };
            let groups = row.chunk_by(|a, b| a.1 == b.1).map(|words| Group {
                letter: words[0].1.map(|object| collection.letter(object)),
                words: words.iter().map(text).collect(),
            });
            rows.push(Row {
                caption: caption.take(),
                addresses: row.iter().map(|&(it, _)| snapshot.encoding().offset(it)).collect(),
                groups: groups.collect(),
            });
        }
    }
    rows
}

fn word_of(snapshot: &Snapshot, object: Object, address: Address) -> String {
    match object.field_index(address) {
        None if address == object.address => "pair".into(),
        _ => Names(snapshot).word(Value(snapshot.raw_word(address))),
    }
}
