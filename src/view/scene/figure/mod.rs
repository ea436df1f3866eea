//! What the heap's pictures show, without coordinates: spaces, objects, cursors and what the step is about.

mod behaviour;
mod cursors;
mod sections;

pub use behaviour::Behaviour;
pub use cursors::{Cursor, CursorKind};
pub use sections::Section;

use super::focus::Focus;
use super::stage::{Pointer, Stage};
use super::{Ink, Outline, Secret, Shade, Wash, Zoom};
use garter_runtime::abi::{Address, Event, Phase, WORD_BYTES};
use garter_tracer::{Happening, Object, ZoneKind};
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

/// No screen has room for more, even as tiles.
const MOST_THINGS: usize = 4000;
/// A heap that is larger is not searched for its few objects.
const MOST_WORDS: u64 = 1 << 19;
/// Of a heap with too many objects, those within this many words of the action are listed.
const NEAR_WORDS: u64 = 4096;
/// How much of the worklist, the free list and the remembered set is read for one picture.
const MOST_LISTED: usize = 20_000;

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
    /// The objects on the worklist.
    pub grey: HashSet<Address>,
    /// Where each piece starts, and the piece that it leads to.
    pub free_list: BTreeMap<Address, Option<Address>>,
    /// Whether boxes are filled white and black during a trace, and not only grey.
    pub is_tricolour: bool,
}

#[derive(Clone, Copy)]
pub struct Thing {
    pub object: Object,
    pub outline: Outline,
    /// How far a trace has got with it, during a collection.
    pub shade: Option<Shade>,
    pub is_marked: bool,
    pub destination: Option<Address>,
    /// If the step has done something to the whole of it.
    pub wash: Option<Wash>,
}

struct Reader<'a> {
    stage: &'a Stage<'a>,
    focus: &'a Focus,
    grey: HashSet<Address>,
    /// What a copying collector of the user's own is emptying.
    condemned: Option<Range<Address>>,
    is_tricolour: bool,
}

impl Figure {
    pub fn of(stage: &Stage, focus: &Focus) -> Figure {
        let snapshot = stage.snapshot;
        let (collector, sections) = (&snapshot.program.collector, sections::of(stage));
        let is_tricolour = match snapshot.program.user {
            Some(_) => stage.behaviour == Some(&Behaviour::Sweeping),
            None => collector.has_free_list() || collector.has_blocks,
        };
        let reader = Reader {
            stage,
            focus,
            grey: snapshot.worklist().take(MOST_LISTED).collect(),
            condemned: sections
                .iter()
                .find(|it| it.is_allocating && snapshot.program.user.is_some())
                .map(|it| it.words.clone()),
            is_tricolour,
        };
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
            free_list: free_list(stage, listed.end),
            cursors: cursors::of(stage, focus),
            grey: reader.grey,
            is_tricolour,
            sections,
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

    pub fn is_left_behind(&self) -> bool {
        self.outline == Outline::LeftBehind
    }

    pub fn ink(&self) -> Ink {
        if self.outline == Outline::Live { Ink::of(self.object.id) } else { Ink::Dim }
    }
}

impl Reader<'_> {
    fn thing(&self, object: Object) -> Thing {
        let (stage, focus) = (self.stage, self.focus);
        let (is_marked, destination) = stage.notes_on(object);
        // A collector of the user's own may leave an address in the GC word, or keep a link there.
        let is_moving = stage.snapshot.phase().is_some_and(|phase| phase != Phase::Done)
            && stage.behaviour != Some(&Behaviour::Sweeping);
        let destination = destination.filter(|_| is_moving || object.has_moved);
        let is_selected = stage.view.selected_object() == Some(object.id)
            || stage.view.highlighted.contains(&object.id);
        let is_in_p = stage.frontier_sets(object).is_some_and(|[in_p, _]| in_p);
        let wash = focus.tagged.filter(|(at, _)| *at == object.address).map(|(_, wash)| wash);
        let wash =
            wash.or((focus.filled == Some(object.address) || is_in_p).then_some(Wash::Changed));
        Thing {
            object,
            outline: match stage.is_garbage(object) {
                _ if object.has_moved => Outline::LeftBehind,
                true => Outline::Garbage,
                false => Outline::Live,
            },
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
        let is_copy = || Some(stage.graph?.recall(object)?.address != object.address);
        let is_new = stage.births_before_marking.is_some_and(|births| object.id.0 > births);
        match (snapshot.queue_start(), &self.condemned) {
            _ if object.has_moved => None,
            (Some(start), _) if is_copy()? => {
                Some(if object.address >= start { Shade::Grey } else { Shade::Black })
            }
            // Which variable is the user's `scan` is not known, so a copy is judged by its fields.
            (_, Some(condemned)) if is_copy()? => {
                let fields = object.fields().take(MOST_THINGS);
                let mut targets =
                    fields.filter_map(|field| snapshot.heap_target(snapshot.value_at(field)?));
                let has_work = targets.any(|target| condemned.contains(&target));
                Some(if has_work { Shade::Grey } else { Shade::Black })
            }
            _ if is_marked && self.grey.contains(&object.address) => Some(Shade::Grey),
            _ if is_marked || is_new => Some(Shade::Black),
            // An evacuated object joins the worklist in the next step.
            _ if self.is_tricolour && self.focus.filled == Some(object.address) => {
                Some(Shade::Grey)
            }
            _ => self.is_tricolour.then_some(Shade::White),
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
            let (outline, shade, wash) = (Outline::LeftBehind, None, None);
            Some(Thing { object, outline, shade, is_marked: false, destination, wash })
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
    // A map has no use for them.
    let (view, start) = (stage.view, snapshot.heap_word(0));
    if !matches!(view.zoom, Some(Zoom::Objects | Zoom::Tiles)) && !view.shows_graph(snapshot) {
        return (start..start, Vec::new());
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
    let targets = values.into_iter().flatten().filter_map(|it| snapshot.target_of(it));
    let asked = stage.view.quiz.iter().filter_map(|quiz| match quiz.secret {
        Secret::Word { pointer, .. } => pointer.map(|(_, id)| id),
        Secret::Reachability | Secret::Nothing => None,
    });
    let named = asked.chain(stage.view.highlighted.iter().copied());
    let named = named.filter_map(|id| snapshot.locate(id, stage.graph?.find(id)?.address));
    let mut objects = Vec::new();
    for object in around.chain(targets).chain(named) {
        if !objects.contains(&object) {
            objects.push(object);
        }
    }
    objects
}

/// The pieces that start before `end`.
fn free_list(stage: &Stage, end: Address) -> BTreeMap<Address, Option<Address>> {
    let snapshot = stage.snapshot;
    if snapshot.program.user.is_some() {
        let may_have_one = matches!(stage.behaviour, None | Some(Behaviour::Sweeping));
        return if may_have_one { behaviour::free_list(snapshot) } else { BTreeMap::new() };
    }
    let pieces = snapshot.free_list().take(MOST_LISTED).take_while(|it| it.words.start < end);
    pieces
        .filter_map(|piece| match piece.kind {
            ZoneKind::Piece { next } => Some((piece.words.start, next)),
            _ => None,
        })
        .collect()
}
