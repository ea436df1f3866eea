//! Finds the line of a user's own collector that a fault comes from, by going back in time.
//!
//! The runtime has only said that something is wrong. The checker says which word. A watch on that
//! word, run backwards, says who wrote it. If the word is wrong because an object was taken for
//! garbage, `missed_pointer` looks for the pointer that the collector did not follow.

use super::action::{Action, BackwardSearch};
use super::checker::{Fault, HeapState};
use super::graph::Link;
use super::missed_pointer::{self, Cause, MissedPointer};
use crate::{Object, Result, Snapshot, Timeline};
use garter_runtime::abi::{Address, Verdict};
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

/// The timeline must be at the failure, and is left there.
pub fn blame(timeline: &mut dyn Timeline) -> Result<Blame> {
    let failure = timeline.snapshot();
    let (end, mut search) = (failure.position(), BackwardSearch { timeline });
    let blame = match failure.user_call().verdict {
        Some(Verdict::BrokenHeap) => search.explain_broken_heap(failure),
        Some(Verdict::LiveWords) => search.explain_live_words(failure),
        Some(Verdict::NoHeader) => search.explain_missing_header(failure),
        _ => search.as_reported(failure),
    };
    timeline.seek(end).and(blame)
}

impl Blame {
    /// An object that was copied, and where to, if the pointers to it were left as they were.
    pub fn unfollowed_move(&self) -> Option<(Object, Address)> {
        let MissedPointer { target, cause, .. } = self.missed_pointer.as_ref()?;
        if let Cause::NotRedirected { to } = cause { Some((*target, *to)) } else { None }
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
        let user = failure.user_call();
        let word = failure.numbered_address(user.answer).unwrap_or(failure.heap_word(0));
        let writer = self.last_change(word, user.baseline_step..failure.position().step)?;
        let blame = self.as_reported(failure)?;
        Ok(Blame { damage: writer.map_or(Damage::Reported, Damage::HeaderGone), ..blame })
    }

    fn explain_live_words(&mut self, failure: Snapshot) -> Result<Blame> {
        let user = failure.user_call();
        let start = failure.numbered_address(user.answer).unwrap_or(failure.heap_word(0));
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
        let steps = failure.user_call().baseline_step..failure.position().step;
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
        let birth = |address| failure.presence_word(address);
        let found = match fault {
            Fault::Lost { link, object, found, .. }
                if failure.heap_target(found) == Some(object.address) =>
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
                    && let Some(to) = failure.heap_target(found)
                    && failure.gc_word(object.address).is_some_and(|word| {
                        failure.heap_word(0).plus_bytes(word.forward_bytes) == to
                    }) =>
            {
                writer(slot)?.map(|action| (Damage::NeverMoved { link, object, to }, action))
            }
            Fault::Lost { slot, found, .. } => {
                let header = failure.heap_target(found).map(&mut writer).transpose()?.flatten();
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
}
