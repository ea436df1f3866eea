//! What the heap's pictures show, without coordinates: spaces, objects, cursors and what the step is about.

use super::focus::Focus;
use super::stage::{Pointer, Stage};
use super::{Ink, Outline, Secret, Shade, Style, Wash};
use garter_runtime::abi::{Address, Event, Phase, SpaceRole, WORD_BYTES};
use garter_tracer::{Happening, Object};
use std::collections::HashSet;
use std::ops::Range;

/// No screen has room for more, even as tiles.
const MOST_THINGS: usize = 4000;
/// A heap that is larger is not searched for its few objects.
const MOST_WORDS: u64 = 1 << 19;
/// Of a heap with too many objects, those within this many words of the action are listed.
const NEAR_WORDS: u64 = 4096;
/// How much of the worklist and of the remembered set is read for one picture.
const MOST_LISTED: usize = 10_000;

pub struct Figure {
    /// In order of address.
    pub sections: Vec<Section>,
    /// In order of address.
    pub things: Vec<Thing>,
    /// The words that `things` covers: the whole heap, unless that has too many.
    pub listed: Range<Address>,
    /// The objects that the step is about, the most important first.
    pub in_play: Vec<Thing>,
    /// The word to keep in view.
    pub interest: Address,
    pub cursors: Vec<Cursor>,
    /// The old fields that the write barrier has noted.
    pub remembered: HashSet<Address>,
}

/// A part of the heap that is drawn by itself. The only one of an undivided heap has no name.
pub struct Section {
    pub name: String,
    pub ink: Ink,
    pub words: Range<Address>,
    /// The collection that is under way may fill it up to here.
    pub reserved_end: Address,
}

#[derive(Clone, Copy)]
pub struct Thing {
    pub object: Object,
    pub outline: Outline,
    /// It has been copied, and this is the original.
    pub is_left_behind: bool,
    /// How far a trace has got with it, during a collection.
    pub shade: Option<Shade>,
    pub is_marked: bool,
    pub destination: Option<Address>,
    /// If the step has done something to the whole of it.
    pub wash: Option<Wash>,
}

pub struct Cursor {
    pub name: String,
    pub at: Address,
    pub style: Style,
}

struct Reader<'a> {
    stage: &'a Stage<'a>,
    focus: &'a Focus,
    grey: HashSet<Address>,
}

impl Figure {
    pub fn of(stage: &Stage, focus: &Focus) -> Figure {
        let snapshot = stage.snapshot;
        let reader = Reader { stage, focus, grey: snapshot.worklist().take(MOST_LISTED).collect() };
        let in_play: Vec<_> =
            objects_in_play(stage, focus).into_iter().map(|it| reader.thing(it)).collect();
        let newest = snapshot.top().plus_bytes(-(WORD_BYTES as i64)).max(snapshot.heap_word(0));
        let interest = stage.selected_word().or(focus.heap_word(snapshot));
        let interest = interest.or(in_play.first().map(|it| it.object.address)).unwrap_or(newest);
        let (listed, objects) = list(stage, interest);
        let mut things: Vec<_> = objects.into_iter().map(|it| reader.thing(it)).collect();
        things.extend(reader.originals(&things));
        things.sort_by_key(|thing| thing.object.address);
        Figure {
            sections: sections(stage),
            cursors: cursors(stage, focus),
            remembered: snapshot.remembered().take(MOST_LISTED).collect(),
            things,
            listed,
            in_play,
            interest,
        }
    }

    /// Those that have a word in `words`.
    pub fn things_in(&self, words: &Range<Address>) -> &[Thing] {
        let end = self.things.partition_point(|it| it.object.address < words.end);
        &self.things[self.things[..end].partition_point(|it| it.object.end() <= words.start)..end]
    }
}

impl Thing {
    /// One that has been redirected already still means its object, wherever that is for now.
    pub fn is_meant_by(&self, pointer: Pointer) -> bool {
        let is_waiting = pointer.promised && self.destination == Some(pointer.target);
        pointer.meant == Some(self.object.id)
            && (pointer.target == self.object.address || is_waiting)
    }

    pub fn ink(&self) -> Ink {
        if self.outline == Outline::Live { Ink::of(self.object.id) } else { Ink::Dim }
    }
}

impl Reader<'_> {
    fn thing(&self, object: Object) -> Thing {
        let (stage, focus) = (self.stage, self.focus);
        let (is_marked, destination) = stage.notes_on(object);
        let is_selected = stage.view.selected_object() == Some(object.id);
        let is_in_p = stage.frontier_sets(object).is_some_and(|[in_p, _]| in_p);
        let wash = focus.tagged.filter(|(at, _)| *at == object.address).map(|(_, wash)| wash);
        let wash =
            wash.or((focus.filled == Some(object.address) || is_in_p).then_some(Wash::Changed));
        Thing {
            object,
            outline: if stage.is_garbage(object) { Outline::Garbage } else { Outline::Live },
            is_left_behind: object.has_moved,
            shade: self.shade(object, is_marked),
            is_marked,
            destination,
            wash: wash.or(is_selected.then_some(Wash::Selected)),
        }
    }

    fn shade(&self, object: Object, is_marked: bool) -> Option<Shade> {
        let (stage, snapshot) = (self.stage, self.stage.snapshot);
        if snapshot.phase()? == Phase::Done || stage.view.secret() == Some(Secret::Reachability) {
            return None;
        }
        let has_moved = || Some(stage.graph?.recall(object)?.address != object.address);
        let collector = &snapshot.program.collector;
        match snapshot.queue_start() {
            Some(start) if has_moved()? => {
                Some(if object.address >= start { Shade::Grey } else { Shade::Black })
            }
            _ if is_marked && self.grey.contains(&object.address) => Some(Shade::Grey),
            _ if is_marked => Some(Shade::Black),
            _ => (collector.has_free_list() || collector.has_blocks).then_some(Shade::White),
        }
    }

    /// What this collection's copies have left behind, where a forwarding pointer stands.
    fn originals(&self, things: &[Thing]) -> Vec<Thing> {
        let stage = self.stage;
        let original = |copy: &Thing| {
            let object =
                stage.graph?.recall(copy.object).filter(|it| it.address != copy.object.address)?;
            stage.copy_of(object.address).filter(|it| it.id == object.id)?;
            let destination = Some(copy.object.address);
            let (outline, shade, wash) = (Outline::Garbage, None, None);
            Some(Thing {
                object,
                outline,
                is_left_behind: true,
                shade,
                is_marked: false,
                destination,
                wash,
            })
        };
        things.iter().filter(|_| stage.snapshot.phase().is_some()).filter_map(original).collect()
    }
}

/// All the objects, or else those near `interest`, with the words that they were sought in.
fn list(stage: &Stage, interest: Address) -> (Range<Address>, Vec<Object>) {
    let snapshot = stage.snapshot;
    if snapshot.extent_words() <= MOST_WORDS {
        let all: Vec<_> = snapshot.objects().take(MOST_THINGS + 1).collect();
        if all.len() <= MOST_THINGS {
            return (snapshot.heap(), all);
        }
    }
    let middle = stage.view.heap_scroll.unwrap_or(interest.words_from(snapshot.heap_word(0)));
    let ends = [middle.saturating_sub(NEAR_WORDS), middle.saturating_add(NEAR_WORDS)];
    let [start, end] = ends.map(|index| snapshot.heap_word(index.min(snapshot.heap_words())));
    (start..end, snapshot.objects_between(start, end).collect())
}

fn objects_in_play(stage: &Stage, focus: &Focus) -> Vec<Object> {
    let snapshot = stage.snapshot;
    let slot = focus.slot.map(|(slot, _)| slot);
    let values = match snapshot.happening() {
        _ if stage.view.quiz.is_some() => vec![],
        Happening::Step { kind, value, old, .. } if kind.has_value() => {
            vec![Some(value), slot.map(|_| old)]
        }
        Happening::Event(Event::Redirect { old, new, .. }) => vec![Some(old), Some(new)],
        _ => vec![slot.and_then(|slot| snapshot.value_at(slot))],
    };
    let words = [stage.selected_word(), focus.filled, focus.tagged.map(|(at, _)| at), slot];
    let around = words.into_iter().flatten().filter_map(|word| snapshot.object_around(word));
    let mut objects = Vec::new();
    for object in around.chain(values.into_iter().flatten().filter_map(|it| snapshot.target_of(it)))
    {
        if !objects.contains(&object) {
            objects.push(object);
        }
    }
    objects
}

/// A space that is only kept spare counts as the end of the one before it.
fn sections(stage: &Stage) -> Vec<Section> {
    let (snapshot, heap) = (stage.snapshot, stage.snapshot.heap());
    let spaces = snapshot.spaces();
    let condemned = spaces.iter().filter(|(space, _)| space.role == SpaceRole::Allocating);
    let condemned: u64 = condemned
        .map(|(_, words)| snapshot.top().clamp(words.start, words.end).words_from(words.start))
        .sum();
    let is_tracing = snapshot.phase().is_some_and(Phase::is_tracing);
    let mut sections: Vec<Section> = Vec::new();
    for (space, words) in spaces {
        let (ink, reserved_end) = match (space.role, sections.last_mut()) {
            (SpaceRole::Spare, Some(last)) => {
                last.words.end = words.end.max(last.words.end);
                continue;
            }
            (SpaceRole::Allocating, _) => (Ink::Register, words.start),
            _ if !is_tracing => (Ink::Collector, words.start),
            _ if snapshot.is_minor() => (Ink::Collector, words.end.plus_words(condemned)),
            _ => (Ink::Collector, words.start.plus_words(condemned)),
        };
        sections.push(Section { name: space.name.clone(), ink, words, reserved_end });
    }
    if sections.is_empty() {
        sections.push(Section {
            name: String::new(),
            ink: Ink::Dim,
            reserved_end: heap.start,
            words: heap,
        });
    }
    sections
}

fn cursors(stage: &Stage, focus: &Focus) -> Vec<Cursor> {
    let snapshot = stage.snapshot;
    let cursor = |name: &str, at, style| Cursor { name: name.into(), at, style };
    let mut all: Vec<_> =
        focus.cursors.iter().map(|&(name, at)| cursor(name, at, Ink::Collector.bold())).collect();
    if let Some(start) = snapshot.queue_start().filter(|_| stage.view.quiz.is_none()) {
        let ends = std::iter::successors(Some(start), |&at| Some(snapshot.object_at(at)?.end()));
        let is_original = |at| stage.graph.is_some_and(|it| it.object_at(at).is_some());
        let mut ends = ends.take(MOST_THINGS);
        let free = ends.find(|&at| is_original(at) || snapshot.object_at(at).is_none());
        all = [("scan", Some(start)), ("free", free)]
            .into_iter()
            .filter_map(|(name, at)| Some(cursor(name, at?, Ink::Collector.bold())))
            .collect();
    }
    // A collector of the user's own keeps its own cursors, and `r15` only carries what `alloc` returns.
    if snapshot.program.user.is_none() {
        let rewound = snapshot.ends_collection().then_some(Wash::Changed);
        all.push(cursor("r15", snapshot.top(), Ink::Register.bold().on(rewound)));
    }
    for (name, word) in snapshot.collector_state() {
        let is_word = |at: &Address| *at > snapshot.heap_word(0) && at.0.is_multiple_of(WORD_BYTES);
        all.extend(
            snapshot
                .numbered_address(word)
                .filter(is_word)
                .map(|at| cursor(name, at, Ink::Collector.bold())),
        );
    }
    all
}
