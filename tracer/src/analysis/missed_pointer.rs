//! Finds the root or field that a collector should have followed to a live object, and did not.
//!
//! The latest collection is run again, noting all that it touches. On the path from a root to the
//! object there is then a link that leads from something it knew of to something it did not.

use super::action::{Action, BackwardSearch};
use super::checker::HeapState;
use super::graph::{HeapGraph, Link};
use crate::{
    Direction, GcWord, Happening, Object, Position, Result, SiteKind, Snapshot, Step, Triggers,
};
use garter_runtime::abi::{Address, Entry, Event, Phase};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// Each event costs a trip to the process, so a longer collection is not run again.
const MOST_STEPS: Step = 200_000;

pub struct MissedPointer {
    pub link: Link,
    pub target: Object,
    /// The heap as that collection began.
    pub heap: HeapState,
    pub collection: u64,
    pub cause: Cause,
    pub action: Option<Action>,
}

/// Each says what the action is.
pub enum Cause {
    /// What began the copy, which the link was never made to lead to.
    NotRedirected { to: Address },
    /// Where other roots were read.
    RootUnread { index: usize, count: usize },
    /// Where the link was read.
    ReadAndDropped,
    /// What reached the owner.
    FieldUnread,
    /// What marked the owner, in an earlier collection.
    StaleMark,
    /// The end of `on_store`, when the program made this store into an old object. With no `on_store`,
    /// the start of the collection.
    NotRemembered { store: Action, has_barrier: bool },
}

/// The first thing that a collection did to each word.
#[derive(Default)]
struct Touches {
    words: FxHashMap<Address, Action>,
    /// Which of an object's words is its GC word.
    gc_word_index: u64,
    first_root_read: Option<Action>,
    /// By the address that was left.
    moves: FxHashMap<Address, (Address, Action)>,
    end: Step,
    /// Where each object that it reached has gone, which may be nowhere new.
    copies: FxHashMap<Address, Address>,
    /// The objects whose marks it set itself.
    marked: FxHashSet<Address>,
}

/// The latest collection, with all that it did.
struct Rerun<'a, 'b> {
    search: &'a mut BackwardSearch<'b>,
    /// The heap as it began.
    heap: HeapState,
    touches: Touches,
    is_minor: bool,
}

type Finding = (Cause, Option<Action>);

/// `None` if the latest collection before `failure` did know of `victim`, or began before it was made.
pub(super) fn find(
    search: &mut BackwardSearch,
    failure: &Snapshot,
    victim: Object,
) -> Result<Option<MissedPointer>> {
    let (start, collection) = (failure.collection_step(), failure.collections());
    let heap = HeapState::of(search.timeline.snapshot_at(start)?);
    let Some(inspection) =
        heap.graph.inspect(victim).filter(|it| collection > 0 && !it.path.is_empty())
    else {
        return Ok(None);
    };
    let Some(touches) = Touches::during(search, start, failure.position().step)? else {
        return Ok(None);
    };
    let mut rerun = Rerun { search, heap, touches, is_minor: failure.is_minor() };
    let found = match rerun.stale_link(victim)? {
        None => rerun.missed_link(&inspection.path)?,
        stale => stale,
    };
    let heap = rerun.heap;
    Ok(found.map(|(link, target, (cause, action))| MissedPointer {
        link,
        target,
        heap,
        collection,
        cause,
        action,
    }))
}

impl Rerun<'_, '_> {
    /// An object that was copied is still in its old place only if some link was left leading there.
    fn stale_link(&mut self, victim: Object) -> Result<Option<(Link, Object, Finding)>> {
        let ended = self.search.timeline.snapshot_at(self.touches.end)?;
        let inspection =
            ended.ends_collection().then(|| HeapGraph::of(&ended).inspect(victim)).flatten();
        Ok(inspection.iter().flat_map(|it| &it.path).find_map(|&(link, target)| {
            let (to, action) = self.touches.moves.get(&target.address)?;
            Some((link, target, (Cause::NotRedirected { to: *to }, Some(action.clone()))))
        }))
    }

    /// The link on `path` that leads from something that it reached to something that it did not.
    fn missed_link(&mut self, path: &[(Link, Object)]) -> Result<Option<(Link, Object, Finding)>> {
        // To the collector, an object that is still marked from before looks like one that it has reached.
        for (_, object) in
            path.iter().filter(|(_, it)| !self.is_minor && self.heap.snapshot.is_marked(*it))
        {
            self.touches.copies.entry(object.address).or_insert(object.address);
        }
        let elders = if self.is_minor { self.old_object_count()? } else { 0 };
        let mut unreached =
            path.iter().rev().take_while(|(_, target)| self.touches.of(*target).is_none());
        let missed = match self.is_minor {
            // It passes old objects by on purpose, so it is the barrier that should know of their fields.
            true => unreached.find(|(link, _)| match *link {
                Link::Field { owner, .. } => {
                    u64::from(owner.id.0) <= elders || self.touches.of(owner).is_some()
                }
                Link::Root(_) => true,
            }),
            false => unreached.last(),
        };
        let Some(&(link, target)) = missed else { return Ok(None) };
        let finding = match link {
            Link::Root(root) => self.why_root(root.slot),
            Link::Field { owner, index } => self.why_field(owner, index)?,
        };
        Ok(Some((link, target, finding)))
    }

    /// Those born before the collection before this one.
    fn old_object_count(&mut self) -> Result<u64> {
        let (timeline, began) = (&mut *self.search.timeline, self.heap.snapshot.position().step);
        let previous = timeline.snapshot_at(began.saturating_sub(1))?.collection_step();
        Ok(timeline.snapshot_at(previous)?.births().into())
    }

    fn why_root(&self, slot: Option<Address>) -> Finding {
        let (snapshot, first) = (&self.heap.snapshot, &self.touches.first_root_read);
        // Another line that reads the roots, later, is redirecting them and not tracing from them.
        let is_tracing =
            |read: &&Action| first.as_ref().is_some_and(|first| first.spans == read.spans);
        if let Some(read) = slot.and_then(|slot| self.touches.words.get(&slot)).filter(is_tracing) {
            return (Cause::ReadAndDropped, Some(read.clone()));
        }
        let slots: BTreeSet<_> = snapshot
            .frames()
            .flat_map(|it| it.slots(&snapshot.program))
            .map(|it| Some(it.address))
            .collect();
        (
            Cause::RootUnread { index: slots.range(..slot).count(), count: slots.len() },
            first.clone(),
        )
    }

    fn why_field(&mut self, owner: Object, index: u64) -> Result<Finding> {
        let (snapshot, touches) = (&self.heap.snapshot, &self.touches);
        let (field, earlier) =
            (owner.shape.field(owner.address, index), 0..snapshot.position().step);
        if self.is_minor
            && touches.of(owner).is_none()
            && !touches.words.contains_key(&field)
            && let Some(store) = self.search.last_change(field, earlier.clone())?
        {
            let has_barrier = snapshot.program.entry_heading(Entry::OnStore).is_some();
            let action = if has_barrier {
                self.search.last_return(store.step)?
            } else {
                Action::at(snapshot)
            };
            return Ok((Cause::NotRemembered { store, has_barrier }, Some(action)));
        }
        if snapshot.is_marked(owner)
            && !touches.marked.contains(&owner.address)
            && let Some(gc_word) = snapshot.encoding().gc_word(owner.address)
        {
            return Ok((Cause::StaleMark, self.search.last_change(gc_word, earlier)?));
        }
        // Copying an object reads its fields, and shows nothing about whether they were followed.
        let has_stayed =
            touches.copies.get(&owner.address).is_none_or(|&home| home == owner.address);
        Ok(match touches.words.get(&field).filter(|_| has_stayed) {
            Some(read) => (Cause::ReadAndDropped, Some(read.clone())),
            None => (Cause::FieldUnread, touches.of(owner).cloned()),
        })
    }
}

impl Touches {
    /// From a collection's start to its end, or to `limit`.
    fn during(search: &mut BackwardSearch, start: Step, limit: Step) -> Result<Option<Touches>> {
        let timeline = &mut *search.timeline;
        let Some(gc_word_index) = timeline.program().encoding.gc_word_index else {
            return Ok(None);
        };
        let (mut touches, mut is_done) = (Touches { gc_word_index, ..Touches::default() }, false);
        let guarded =
            timeline.program().sites_where(|site| matches!(site.kind, SiteKind::Event(_)));
        timeline.seek(Position::at(start))?;
        let mut note = |snapshot: &Snapshot| {
            let Happening::Event(event) = snapshot.happening() else { return false };
            is_done = matches!(event, Event::Begin { phase: Phase::Done, .. });
            touches.note(event, snapshot);
            is_done
        };
        timeline.search(
            Direction::Forward,
            limit.min(start + MOST_STEPS),
            &Triggers { guarded, ..Triggers::default() },
            &mut note,
        )?;
        touches.end = timeline.snapshot().position().step;
        Ok((is_done || limit <= start + MOST_STEPS).then_some(touches))
    }

    /// A sweep reads every mark, so only setting one, or copying the object, shows that it was reached.
    fn note(&mut self, event: Event, snapshot: &Snapshot) {
        let word = match event {
            Event::ReadRoot { slot } => slot,
            Event::Peek { address } => address,
            Event::SetMark { object } | Event::SetForward { object } => {
                let gc_word = snapshot.gc_word(object).unwrap_or_default();
                if gc_word != GcWord::default() {
                    self.copies.entry(object).or_insert(object);
                }
                if gc_word.is_marked && matches!(event, Event::SetMark { .. }) {
                    self.marked.insert(object);
                }
                object.plus_words(self.gc_word_index)
            }
            Event::Move { from, to } => {
                self.copies.insert(from, to);
                self.moves.remove(&to);
                self.moves.insert(from, (to, Action::at(snapshot)));
                from.plus_words(self.gc_word_index)
            }
            _ => return,
        };
        let action = Action::at(snapshot);
        if let Event::ReadRoot { .. } = event {
            self.first_root_read.get_or_insert(action.clone());
        }
        self.words.entry(word).or_insert(action);
    }

    /// The first thing done to its GC word, if the collector reached it or believed that it had.
    fn of(&self, object: Object) -> Option<&Action> {
        self.words
            .get(&object.address.plus_words(self.gc_word_index))
            .filter(|_| self.copies.contains_key(&object.address))
    }
}
