//! What the collector has noted about one stretch of the heap, and where it keeps those notes.

use garter_runtime::abi::{Address, BlockUse, Event, Filler, Phase, SpaceRole};
use garter_tracer::{Happening, Object, SideTable, Snapshot, Table, TableEntry, Zone, ZoneKind};
use std::ops::Range;

/// No more of the heap than this is read, whatever its size.
const WINDOW_WORDS: u64 = 256;
/// The window moves by this much, so that it stays put over most steps.
const WINDOW_STEP_WORDS: u64 = 64;

pub struct Notes {
    pub window: Range<Address>,
    pub centre: Address,
    /// Those that start in the window.
    pub objects: Vec<Object>,
    pub tables: Vec<(SideTable, Vec<TableEntry>)>,
    /// Whether the collector uses each object's GC word.
    pub in_gc_words: bool,
    /// Each old address and its copy's. `None` unless the collector copies.
    pub forwarding_pointers: Option<Vec<(Address, Address)>>,
    /// The object whose notes this step changed, and the tables that those belong in.
    pub changed: Option<(Address, &'static [Table])>,
}

impl Notes {
    /// Around `selected`, or else around what this step changed, or else around `focus`.
    pub fn read(snapshot: &Snapshot, selected: Option<Address>, focus: Address) -> Notes {
        let (collector, changed) = (&snapshot.program.collector, changed(snapshot));
        let centre = selected.or(changed.map(|(object, _)| object)).unwrap_or(focus);
        let index = centre.words_from(snapshot.heap_word(0));
        let index = index.min(snapshot.heap_words().saturating_sub(1));
        let first = index.saturating_sub(WINDOW_WORDS / 2) / WINDOW_STEP_WORDS * WINDOW_STEP_WORDS;
        let end = snapshot.heap_words().min(first + WINDOW_WORDS);
        let window = snapshot.heap_word(first)..snapshot.heap_word(end);
        let words = || (first..end).map(|index| snapshot.heap_word(index));

        let with_entries = |table| (table, snapshot.table_entries(table, &window));
        let marks = collector.phases.contains(&Phase::Mark) || snapshot.program.user.is_some();
        let copies = collector.has_blocks
            || collector.spaces.iter().any(|space| space.role == SpaceRole::Receiving);
        Notes {
            centre: snapshot.heap_word(index),
            objects: words().filter_map(|word| snapshot.object_at(word)).collect(),
            tables: snapshot.side_tables().into_iter().map(with_entries).collect(),
            in_gc_words: marks && snapshot.encoding().has_gc_words(),
            forwarding_pointers: copies.then(|| forwarding_pointers(snapshot, &window, words())),
            changed,
            window,
        }
    }

    pub fn object_in(&self, words: &Range<Address>) -> Option<Object> {
        self.objects.iter().copied().find(|object| words.contains(&object.address))
    }

    pub fn has_changed(&self, table: Table, entry: &TableEntry) -> bool {
        self.changed
            .is_some_and(|(at, tables)| tables.contains(&table) && entry.words.contains(&at))
    }
}

fn changed(snapshot: &Snapshot) -> Option<(Address, &'static [Table])> {
    let Happening::Event(event) = snapshot.happening() else { return None };
    match event {
        _ if snapshot.position().instruction > 0 => None,
        Event::Mark { object, .. } => Some((object, &[Table::Marks, Table::Lines])),
        Event::Save { object, .. } | Event::Keep { object } | Event::SetMark { object } => {
            Some((object, &[Table::Marks]))
        }
        Event::Forward { object, .. } | Event::SetForward { object } => {
            Some((object, &[Table::Forwards]))
        }
        Event::Move { from, .. } if snapshot.phase() == Some(Phase::Compact) => {
            Some((from, &[Table::Marks, Table::Forwards]))
        }
        Event::Move { from, .. } if snapshot.program.user.is_none() => Some((from, &[])),
        _ => None,
    }
}

/// Only those in the part that is being emptied. Any others were left by earlier collections.
fn forwarding_pointers(
    snapshot: &Snapshot,
    window: &Range<Address>,
    words: impl Iterator<Item = Address>,
) -> Vec<(Address, Address)> {
    let is_emptied = |zone: &Zone| match zone.kind {
        ZoneKind::Space(space) => space.role == SpaceRole::Allocating,
        ZoneKind::Block { purpose, .. } => purpose == BlockUse::Candidate,
        _ => false,
    };
    let mut zones = snapshot.zones(window.clone());
    zones.retain(|zone| is_emptied(zone) && snapshot.phase().is_some_and(Phase::is_tracing));
    let pointer = |word| match snapshot.filler_at(word)? {
        Filler::Forwarded { to } => snapshot.object_at(to).map(|_| (word, to)),
        Filler::Free { .. } => None,
    };
    words
        .filter(|word| zones.iter().any(|it| it.words.contains(word)))
        .filter_map(pointer)
        .collect()
}
