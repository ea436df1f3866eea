//! Finds the root or field that a collector should have followed to a live object, and did not.
//!
//! The latest collection is run again, noting all that it touches. On the path from a root to the
//! object there is then a link that leads from something it knew of to something it did not.

use super::blame::{Deed, Inquiry};
use super::{HeapGraph, Link, Witness};
use crate::{Direction, Happening, Object, Position, Result, SiteKind, Snapshot, Step, Triggers};
use garter_runtime::abi::{Address, Entry, Event, Phase};
use rustc_hash::{FxHashMap, FxHashSet};

/// Each event costs a trip to the process, so a longer collection is not run again.
const MOST_STEPS: Step = 200_000;

pub struct Neglect {
    pub link: Link,
    pub target: Object,
    /// The heap as that collection began.
    pub witness: Witness,
    pub collection: u64,
    pub cause: Cause,
    pub deed: Option<Deed>,
}

/// Each says what the deed is.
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
    NotRemembered { store: Deed, has_barrier: bool },
}

/// The first thing that a collection did to each word.
#[derive(Default)]
struct Touches {
    words: FxHashMap<Address, Deed>,
    first_root_read: Option<Deed>,
    /// By the address that was left.
    moves: FxHashMap<Address, (Address, Deed)>,
    end: Step,
    /// Where each object that it reached has gone, which may be nowhere new.
    copies: FxHashMap<Address, Address>,
    /// The objects whose marks it set itself.
    marked: FxHashSet<Address>,
}

/// `None` if the latest collection before `failure` did know of `victim`, or began before it was made.
pub(super) fn find(
    inquiry: &mut Inquiry,
    failure: &Snapshot,
    victim: Object,
) -> Result<Option<Neglect>> {
    let (start, collection) = (failure.moment.state.trace.collection_step, failure.collections());
    let witness = Witness::of(inquiry.timeline.snapshot_at(start)?);
    let path = witness
        .graph
        .inspect(victim)
        .filter(|_| collection > 0)
        .map(|it| it.path)
        .unwrap_or_default();
    let Some(mut touches) =
        Touches::during(inquiry, start, failure.position().step)?.filter(|_| !path.is_empty())
    else {
        return Ok(None);
    };
    // An object that was copied is still in its old place only if some link was left leading there.
    let ended = inquiry.timeline.snapshot_at(touches.end)?;
    let ended_path =
        ended.ends_collection().then(|| HeapGraph::of(&ended).inspect(victim)).flatten();
    let mut ended_path = ended_path.iter().flat_map(|it| &it.path);
    if let Some((link, target, (to, deed))) = ended_path
        .find_map(|&(link, target)| Some((link, target, touches.moves.get(&target.address)?)))
    {
        let (cause, deed) = (Cause::NotRedirected { to: *to }, Some(deed.clone()));
        return Ok(Some(Neglect { link, target, witness, collection, cause, deed }));
    }
    // To the collector, an object that is still marked from before looks like one that it has reached.
    let marked = path
        .iter()
        .map(|&(_, target)| target)
        .filter(|&it| !failure.is_minor() && witness.snapshot.is_marked(it));
    marked.for_each(|it| _ = touches.copies.entry(it.address).or_insert(it.address));
    let is_missed = |&&(_, target): &&(Link, Object)| touches.of(target).is_none();
    let missed = if failure.is_minor() {
        // A minor collection passes old objects by on purpose.
        let previous = inquiry
            .timeline
            .snapshot_at(start.saturating_sub(1))?
            .moment
            .state
            .trace
            .collection_step;
        let elders = inquiry.timeline.snapshot_at(previous)?.moment.state.trace.births / 2;
        let is_known = |link| !matches!(link, Link::Field { owner, .. } if u64::from(owner.id.0) > elders && touches.of(owner).is_none());
        path.iter().rev().take_while(is_missed).find(|(link, _)| is_known(*link))
    } else {
        path.iter().rev().take_while(is_missed).last()
    };
    let Some(&(link, target)) = missed else { return Ok(None) };
    let (cause, deed) = match link {
        // Another line that reads the roots, later, is redirecting them and not tracing from them.
        Link::Root(root) => {
            match root.slot.and_then(|slot| touches.words.get(&slot)).filter(|read| {
                touches.first_root_read.as_ref().is_some_and(|first| first.spans == read.spans)
            }) {
                Some(read) => (Cause::ReadAndDropped, Some(read.clone())),
                None => {
                    let (snapshot, program) = (&witness.snapshot, &witness.snapshot.program);
                    let mut slots: Vec<_> = snapshot
                        .frames()
                        .flat_map(|it| it.slots(program))
                        .map(|it| Some(it.address))
                        .collect();
                    slots.sort();
                    slots.dedup();
                    (
                        Cause::RootUnread {
                            index: slots.partition_point(|&it| it < root.slot),
                            count: slots.len(),
                        },
                        touches.first_root_read,
                    )
                }
            }
        }
        Link::Field { owner, .. }
            if !failure.is_minor()
                && witness.snapshot.is_marked(owner)
                && !touches.marked.contains(&owner.address) =>
        {
            (Cause::StaleMark, inquiry.last_change(owner.address.plus_words(1), 0..start)?)
        }
        Link::Field { owner, index } => {
            let home = touches.copies.get(&owner.address).copied().unwrap_or(owner.address);
            match (
                touches
                    .words
                    .get(&owner.shape.field(home, index))
                    .filter(|_| home == owner.address),
                touches.of(owner),
            ) {
                (Some(read), _) => (Cause::ReadAndDropped, Some(read.clone())),
                (_, None)
                    if failure.is_minor()
                        && let Some(store) =
                            inquiry.last_change(owner.shape.field(home, index), 0..start)? =>
                {
                    let has_barrier =
                        failure.program.config.own.entries[Entry::OnStore as usize][0] != 0;
                    let barrier =
                        has_barrier.then(|| inquiry.last_return(store.step)).transpose()?;
                    (
                        Cause::NotRemembered { store, has_barrier },
                        barrier.or(Some(Deed::at(&witness.snapshot))),
                    )
                }
                _ if failure.is_minor() && witness.snapshot.is_marked(owner) => {
                    (Cause::StaleMark, inquiry.last_change(home.plus_words(1), 0..start)?)
                }
                (_, deed) => (Cause::FieldUnread, deed.cloned()),
            }
        }
    };
    Ok(Some(Neglect { link, target, witness, collection, cause, deed }))
}

impl Touches {
    /// From a collection's start to its end, or to `limit`.
    fn during(inquiry: &mut Inquiry, start: Step, limit: Step) -> Result<Option<Touches>> {
        let timeline = &mut *inquiry.timeline;
        let (mut touches, mut is_done) = (Touches::default(), false);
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
                let gc_word = snapshot.value_at(object.plus_words(1)).map_or(0, |word| word.0);
                if gc_word != 0 {
                    self.copies.entry(object).or_insert(object);
                }
                if gc_word & 1 == 1 && matches!(event, Event::SetMark { .. }) {
                    self.marked.insert(object);
                }
                object.plus_words(1)
            }
            Event::Move { from, to } => {
                self.copies.insert(from, to);
                self.moves.remove(&to);
                self.moves.insert(from, (to, Deed::at(snapshot)));
                from.plus_words(1)
            }
            _ => return,
        };
        let deed = Deed::at(snapshot);
        if let Event::ReadRoot { .. } = event {
            self.first_root_read.get_or_insert(deed.clone());
        }
        self.words.entry(word).or_insert(deed);
    }

    /// The first thing done to its GC word, if the collector reached it or believed that it had.
    fn of(&self, object: Object) -> Option<&Deed> {
        self.words
            .get(&object.address.plus_words(1))
            .filter(|_| self.copies.contains_key(&object.address))
    }
}
