//! Finds the line of a user's own collector that a fault comes from, by going back in time.
//!
//! The runtime has only said that something is wrong. The checker says which word. A watch on that
//! word, run backwards, says who wrote it. If the word is wrong because an object was taken for
//! garbage, `neglect` looks for the pointer that the collector did not follow.

use super::neglect::{self, Neglect};
use super::{Fault, Link, Witness};
use crate::{
    Direction, Object, Position, Result, Site, SiteKind, Snapshot, Step, Timeline, Triggers,
};
use garter_runtime::abi::memory_map::{BIRTHS, HEAP, entry_for};
use garter_runtime::abi::{Address, EventKind, Span, StepKind, Verdict};
use std::ops::Range;

pub struct Blame {
    pub charge: Charge,
    /// The heap that the charge's objects and links are in.
    pub witness: Witness,
    pub collection: u64,
    /// What did the damage.
    pub deed: Deed,
    /// What led to that, if it is known.
    pub neglect: Option<Neglect>,
}

pub enum Charge {
    /// The runtime's own report says it all.
    Reported,
    /// As that, but the deed found no header because of this earlier one.
    HeaderGone(Deed),
    /// The deed aimed `link` at `object`'s forwarding address, and nothing moved it there.
    NeverMoved {
        link: Link,
        object: Object,
        to: Address,
    },
    /// The deed wrote the word that is wrong.
    Wrote(Fault),
    /// The deed began a copy that never got that word.
    LeftOut(Fault),
    /// The deed moved `object`, and `link` still leads to where it was.
    Stale {
        link: Link,
        object: Object,
        to: Address,
    },
    /// The deed wrote over a live object.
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
pub struct Deed {
    pub step: Step,
    pub spans: Vec<Span>,
    /// Whether it is a `set_mark` or a `set_forward`.
    pub sets_gc_word: bool,
}

pub(super) struct Inquiry<'a> {
    pub timeline: &'a mut dyn Timeline,
}

/// The timeline must be at the failure, and is left there.
pub fn blame(timeline: &mut dyn Timeline) -> Result<Blame> {
    let failure = timeline.snapshot();
    let (end, mut inquiry) = (failure.position(), Inquiry { timeline });
    let blame = match failure.moment.state.own.audit.verdict() {
        Some(Verdict::BrokenHeap) => inquiry.explain_broken_heap(failure),
        Some(Verdict::LiveWords) => inquiry.explain_live_words(failure),
        Some(Verdict::NoHeader) => inquiry.explain_missing_header(failure),
        _ => inquiry.as_reported(failure),
    };
    timeline.seek(end).and(blame)
}

impl Deed {
    pub(super) fn at(snapshot: &Snapshot) -> Deed {
        let own = match snapshot.site().kind {
            SiteKind::Step(_, site) => Some(site.span),
            SiteKind::Event(_) => None,
        };
        let waiting = snapshot.collector_frames().skip(own.iter().len());
        let calls = waiting.take(8).filter_map(|frame| frame.call_span(&snapshot.program));
        Deed {
            sets_gc_word: matches!(
                snapshot.site().kind,
                SiteKind::Event(EventKind::SetMark | EventKind::SetForward)
            ),
            step: snapshot.position().step,
            spans: own.into_iter().chain(calls).collect(),
        }
    }
}

impl Inquiry<'_> {
    fn as_reported(&mut self, failure: Snapshot) -> Result<Blame> {
        let deed = Some(Deed::at(&failure)).filter(|deed| !deed.spans.is_empty());
        let deed = deed.map_or_else(|| self.last_return(failure.position().step), Ok)?;
        let (charge, collection) = (Charge::Reported, failure.collections());
        Ok(Blame { charge, collection, witness: Witness::of(failure), deed, neglect: None })
    }

    fn explain_missing_header(&mut self, failure: Snapshot) -> Result<Blame> {
        let own = failure.moment.state.own;
        let word = HEAP.plus_bytes(own.answer.as_number().unwrap_or(0));
        let writer = self.last_change(word, own.audit.baseline_step..failure.position().step)?;
        let blame = self.as_reported(failure)?;
        Ok(Blame { charge: writer.map_or(Charge::Reported, Charge::HeaderGone), ..blame })
    }

    fn explain_live_words(&mut self, failure: Snapshot) -> Result<Blame> {
        let own = failure.moment.state.own;
        let start = HEAP.plus_bytes(own.answer.as_number().unwrap_or(0));
        let (block, witness) =
            (start..start.plus_words(own.asked_words), Witness::of(failure.clone()));
        let is_victim = |it: &Object| {
            it.address < block.end && block.start < it.end() && !witness.graph.is_garbage(*it)
        };
        let Some(object) = witness.graph.objects().find(is_victim) else {
            return self.as_reported(failure);
        };
        let (deed, neglect) =
            (self.last_return(failure.position().step)?, neglect::find(self, &failure, object)?);
        Ok(Blame {
            charge: Charge::HandedOut { object, block },
            collection: failure.collections(),
            witness,
            deed,
            neglect,
        })
    }

    fn explain_broken_heap(&mut self, failure: Snapshot) -> Result<Blame> {
        let steps = failure.moment.state.own.audit.baseline_step..failure.position().step;
        let (before, after) =
            (Witness::of(self.timeline.snapshot_at(steps.start)?), Witness::of(failure.clone()));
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
                        .map(|deed| (Charge::Stale { link, object, to: copy.address }, deed)),
                    None => writer(object.address)?
                        .or(writer(birth(object.address))?)
                        .map(|deed| (Charge::Overwrote { object }, deed)),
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
                writer(slot)?.map(|deed| (Charge::NeverMoved { link, object, to }, deed))
            }
            Fault::Lost { slot, found, .. } => {
                let header = found.heap_target().map(&mut writer).transpose()?.flatten();
                // What a pointer was rightly aimed at may have been spoilt afterwards.
                let latest =
                    writer(slot)?.map(|own| header.filter(|it| it.step > own.step).unwrap_or(own));
                latest.map(|deed| (Charge::Wrote(fault), deed))
            }
            Fault::Split { copies: [first, second], .. } => {
                let copyings = writer(birth(first))?.into_iter().chain(writer(birth(second))?);
                copyings.max_by_key(|deed| deed.step).map(|deed| (Charge::Wrote(fault), deed))
            }
            Fault::Changed { slot, .. } | Fault::StackChanged { slot, .. } => {
                writer(slot)?.map(|deed| (Charge::Wrote(fault), deed))
            }
            Fault::Resized { object, .. } => writer(copy_of(object).unwrap_or(object).address)?
                .map(|deed| (Charge::Wrote(fault), deed)),
            _ => None,
        };
        let found = match (found, fault) {
            (None, Fault::Lost { slot, .. } | Fault::Changed { slot, .. }) => {
                let copy =
                    after.snapshot.object_around(slot).map(|copy| writer(birth(copy.address)));
                copy.transpose()?.flatten().map(|deed| (Charge::LeftOut(fault), deed))
            }
            (found, _) => found,
        };
        let (charge, deed) = found.map_or_else(
            || self.last_return(steps.end).map(|deed| (Charge::Wrote(fault), deed)),
            Ok,
        )?;
        let victim = match (&charge, fault) {
            (Charge::Stale { .. } | Charge::LeftOut(_) | Charge::NeverMoved { .. }, _) => None,
            (_, Fault::Lost { object, .. } | Fault::Changed { object, .. }) => Some(object),
            _ => None,
        };
        let neglect =
            victim.map(|object| neglect::find(self, &failure, object)).transpose()?.flatten();
        Ok(Blame { charge, collection: failure.collections(), witness: before, deed, neglect })
    }

    /// The latest of `steps` that changed `word`.
    pub fn last_change(&mut self, word: Address, steps: Range<Step>) -> Result<Option<Deed>> {
        let filtered = self.timeline.program().sites_where(|_| true);
        self.latest(steps, &Triggers { filtered, words: vec![word], ..Triggers::default() })
    }

    /// Where the collector last came back from a function.
    pub fn last_return(&mut self, before: Step) -> Result<Deed> {
        let program = self.timeline.program();
        let is_return = |site: &Site| matches!(site.kind, SiteKind::Step(StepKind::Return, step) if program.is_collectors(step.span));
        let triggers = Triggers { sites: program.sites_where(is_return), ..Triggers::default() };
        Ok(self.latest(0..before, &triggers)?.unwrap_or(Deed { step: before, ..Deed::default() }))
    }

    fn latest(&mut self, steps: Range<Step>, triggers: &Triggers) -> Result<Option<Deed>> {
        self.timeline.seek(Position::at(steps.end))?;
        let found =
            self.timeline.search(Direction::Backward, steps.start, triggers, &mut |_| true)?;
        Ok(found.then(|| Deed::at(&self.timeline.snapshot())))
    }
}
