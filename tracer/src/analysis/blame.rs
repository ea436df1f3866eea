//! Finds the line of a user's own collector that a fault comes from, by going back in time.
//!
//! The runtime has only said that something is wrong. The checker says which word. A watch on that
//! word, run backwards, says who wrote it. If the word is wrong because an object was taken for
//! garbage, `missed_pointer` looks for the pointer that the collector did not follow.

use super::missed_pointer::{self, MissedPointer};
use super::{Fault, HeapState, Link};
use crate::{
    Direction, Object, Position, Result, Site, SiteKind, Snapshot, Step, Timeline, Triggers,
};
use garter_runtime::abi::memory_map::{BIRTHS, HEAP, entry_for};
use garter_runtime::abi::{Address, EventKind, Span, StepKind, Verdict};
use std::ops::Range;

pub struct Blame {
    pub damage: Damage,
    /// The heap that the damage's objects and links are in.
    pub heap: HeapState,
    pub collection: u64,
    /// What did the damage.
    pub action: Action,
    /// What led to that, if it is known.
    pub missed_pointer: Option<MissedPointer>,
}

pub enum Damage {
    /// The runtime's own report says it all.
    Reported,
    /// As that, but the action found no header because of this earlier one.
    HeaderGone(Action),
    /// The action aimed `link` at `object`'s forwarding address, and nothing moved it there.
    NeverMoved {
        link: Link,
        object: Object,
        to: Address,
    },
    /// The action wrote the word that is wrong.
    Wrote(Fault),
    /// The action began a copy that never got that word.
    LeftOut(Fault),
    /// The action moved `object`, and `link` still leads to where it was.
    Stale {
        link: Link,
        object: Object,
        to: Address,
    },
    /// The action wrote over a live object.
    Overwrote {
        object: Object,
    },
    HandedOut {
        object: Object,
        block: Range<Address>,
    },
}

/// One step, with the calls that it is in, innermost first.
#[derive(Clone, Default)]
pub struct Action {
    pub step: Step,
    pub spans: Vec<Span>,
    /// Whether it is a `set_mark` or a `set_forward`.
    pub sets_gc_word: bool,
}

pub(super) struct BackwardSearch<'a> {
    pub timeline: &'a mut dyn Timeline,
}

/// The timeline must be at the failure, and is left there.
pub fn blame(timeline: &mut dyn Timeline) -> Result<Blame> {
    let failure = timeline.snapshot();
    let (end, mut search) = (failure.position(), BackwardSearch { timeline });
    let blame = match failure.moment.state.user.audit.verdict() {
        Some(Verdict::BrokenHeap) => search.explain_broken_heap(failure),
        Some(Verdict::LiveWords) => search.explain_live_words(failure),
        Some(Verdict::NoHeader) => search.explain_missing_header(failure),
        _ => search.as_reported(failure),
    };
    timeline.seek(end).and(blame)
}

impl Action {
    pub(super) fn at(snapshot: &Snapshot) -> Action {
        let own = match snapshot.site().kind {
            SiteKind::Step(_, site) => Some(site.span),
            SiteKind::Event(_) => None,
        };
        let waiting = snapshot.collector_frames().skip(own.iter().len());
        let calls = waiting.take(8).filter_map(|frame| frame.call_span(&snapshot.program));
        Action {
            sets_gc_word: matches!(
                snapshot.site().kind,
                SiteKind::Event(EventKind::SetMark | EventKind::SetForward)
            ),
            step: snapshot.position().step,
            spans: own.into_iter().chain(calls).collect(),
        }
    }
}

impl BackwardSearch<'_> {
    fn as_reported(&mut self, failure: Snapshot) -> Result<Blame> {
        let action = Some(Action::at(&failure)).filter(|action| !action.spans.is_empty());
        let action = action.map_or_else(|| self.last_return(failure.position().step), Ok)?;
        let (damage, collection) = (Damage::Reported, failure.collections());
        Ok(Blame { damage, collection, heap: HeapState::of(failure), action, missed_pointer: None })
    }

    fn explain_missing_header(&mut self, failure: Snapshot) -> Result<Blame> {
        let user = failure.moment.state.user;
        let word = HEAP.plus_bytes(user.answer.as_number().unwrap_or(0));
        let writer = self.last_change(word, user.audit.baseline_step..failure.position().step)?;
        let blame = self.as_reported(failure)?;
        Ok(Blame { damage: writer.map_or(Damage::Reported, Damage::HeaderGone), ..blame })
    }

    fn explain_live_words(&mut self, failure: Snapshot) -> Result<Blame> {
        let user = failure.moment.state.user;
        let start = HEAP.plus_bytes(user.answer.as_number().unwrap_or(0));
        let (block, heap) =
            (start..start.plus_words(user.asked_words), HeapState::of(failure.clone()));
        let is_victim = |it: &Object| {
            it.address < block.end && block.start < it.end() && !heap.graph.is_garbage(*it)
        };
        let Some(object) = heap.graph.objects().find(is_victim) else {
            return self.as_reported(failure);
        };
        let (action, missed_pointer) = (
            self.last_return(failure.position().step)?,
            missed_pointer::find(self, &failure, object)?,
        );
        Ok(Blame {
            damage: Damage::HandedOut { object, block },
            collection: failure.collections(),
            heap,
            action,
            missed_pointer,
        })
    }

    fn explain_broken_heap(&mut self, failure: Snapshot) -> Result<Blame> {
        let steps = failure.moment.state.user.audit.baseline_step..failure.position().step;
        let (before, after) = (
            HeapState::of(self.timeline.snapshot_at(steps.start)?),
            HeapState::of(failure.clone()),
        );
        let Some(fault) = before.fault_in(&after) else { return self.as_reported(failure) };
        let copy_of = |object: Object| {
            after
                .graph
                .objects()
                .find(|it| it.id == object.id && !it.has_moved && it.address != object.address)
        };
        let mut writer = |word| self.last_change(word, steps.clone());
        let birth = |address| entry_for(BIRTHS, address);
        let found = match fault {
            Fault::Lost { link, object, found, .. }
                if found.heap_target() == Some(object.address) =>
            {
                match copy_of(object) {
                    Some(copy) => writer(birth(copy.address))?
                        .map(|action| (Damage::Stale { link, object, to: copy.address }, action)),
                    None => writer(object.address)?
                        .or(writer(birth(object.address))?)
                        .map(|action| (Damage::Overwrote { object }, action)),
                }
            }
            Fault::Lost { link, slot, object, found, .. }
                if copy_of(object).is_none()
                    && after.snapshot.is_marked(object)
                    && after
                        .snapshot
                        .object_at(object.address)
                        .is_some_and(|it| it.id == object.id)
                    && let Some(to) = found.heap_target()
                    && after
                        .snapshot
                        .value_at(object.address.plus_words(1))
                        .is_some_and(|word| Some(word.0 >> 1) == to.heap_offset()) =>
            {
                writer(slot)?.map(|action| (Damage::NeverMoved { link, object, to }, action))
            }
            Fault::Lost { slot, found, .. } => {
                let header = found.heap_target().map(&mut writer).transpose()?.flatten();
                // What a pointer was rightly aimed at may have been spoilt afterwards.
                let latest =
                    writer(slot)?.map(|own| header.filter(|it| it.step > own.step).unwrap_or(own));
                latest.map(|action| (Damage::Wrote(fault), action))
            }
            Fault::Split { copies: [first, second], .. } => {
                let copyings = writer(birth(first))?.into_iter().chain(writer(birth(second))?);
                copyings
                    .max_by_key(|action| action.step)
                    .map(|action| (Damage::Wrote(fault), action))
            }
            Fault::Changed { slot, .. } | Fault::StackChanged { slot, .. } => {
                writer(slot)?.map(|action| (Damage::Wrote(fault), action))
            }
            Fault::Resized { object, .. } => writer(copy_of(object).unwrap_or(object).address)?
                .map(|action| (Damage::Wrote(fault), action)),
            _ => None,
        };
        let found = match (found, fault) {
            (None, Fault::Lost { slot, .. } | Fault::Changed { slot, .. }) => {
                let copy =
                    after.snapshot.object_around(slot).map(|copy| writer(birth(copy.address)));
                copy.transpose()?.flatten().map(|action| (Damage::LeftOut(fault), action))
            }
            (found, _) => found,
        };
        let (damage, action) = found.map_or_else(
            || self.last_return(steps.end).map(|action| (Damage::Wrote(fault), action)),
            Ok,
        )?;
        let victim = match (&damage, fault) {
            (Damage::Stale { .. } | Damage::LeftOut(_) | Damage::NeverMoved { .. }, _) => None,
            (_, Fault::Lost { object, .. } | Fault::Changed { object, .. }) => Some(object),
            _ => None,
        };
        let missed_pointer = victim
            .map(|object| missed_pointer::find(self, &failure, object))
            .transpose()?
            .flatten();
        Ok(Blame {
            damage,
            collection: failure.collections(),
            heap: before,
            action,
            missed_pointer,
        })
    }

    /// The latest of `steps` that changed `word`.
    pub fn last_change(&mut self, word: Address, steps: Range<Step>) -> Result<Option<Action>> {
        let filtered = self.timeline.program().sites_where(|_| true);
        self.latest(steps, &Triggers { filtered, words: vec![word], ..Triggers::default() })
    }

    /// Where the collector last came back from a function.
    pub fn last_return(&mut self, before: Step) -> Result<Action> {
        let program = self.timeline.program();
        let is_return = |site: &Site| matches!(site.kind, SiteKind::Step(StepKind::Return, step) if program.is_collectors(step.span));
        let triggers = Triggers { sites: program.sites_where(is_return), ..Triggers::default() };
        Ok(self
            .latest(0..before, &triggers)?
            .unwrap_or(Action { step: before, ..Action::default() }))
    }

    fn latest(&mut self, steps: Range<Step>, triggers: &Triggers) -> Result<Option<Action>> {
        self.timeline.seek(Position::at(steps.end))?;
        let found =
            self.timeline.search(Direction::Backward, steps.start, triggers, &mut |_| true)?;
        Ok(found.then(|| Action::at(&self.timeline.snapshot())))
    }
}
