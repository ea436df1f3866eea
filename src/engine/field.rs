//! A watch on a field, which follows its object wherever a collector puts it.
//!
//! The process can watch only addresses. So it watches the field and the object's presence word,
//! which changes when the object moves or is freed, and then it is aimed afresh.

use super::stop::Cause;
use garter_runtime::abi::{Address, Value};
use garter_tracer::Direction::{self, Backward, Forward};
use garter_tracer::{HeapGraph, Object, Position, Result, Snapshot, Step, Timeline};
use std::cell::Cell;

pub struct Field {
    /// As it was when the watch was set.
    owner: Object,
    offset_words: u64,
    /// A step at which the object is in the heap.
    alive_at: Step,
    last_known: Cell<Address>,
    /// Each is found when a search first starts beyond it.
    born: Cell<Option<Step>>,
    freed: Cell<Option<Step>>,
}

/// What one search must look out for.
pub enum Aim {
    Present(Reading),
    /// The object is not in the heap. This is the step at which the search would meet it, if any.
    Absent(Option<Step>),
}

pub struct Reading {
    pub words: [Address; Field::WATCHED_WORDS],
    value: Value,
}

impl Field {
    pub const WATCHED_WORDS: usize = 2;

    pub fn of(snapshot: &Snapshot, object: Object, address: Address) -> Field {
        Field {
            owner: object,
            offset_words: address.words_from(object.address),
            alive_at: snapshot.position().step,
            last_known: Cell::new(object.address),
            born: Cell::default(),
            freed: Cell::default(),
        }
    }

    /// For a search from where `timeline` is.
    pub fn aim(&self, timeline: &mut dyn Timeline, direction: Direction) -> Result<Aim> {
        let here = timeline.snapshot().position();
        // Going back, what this step did is behind us already.
        let step =
            here.step.saturating_sub((direction == Backward && here.instruction == 0).into());
        if let Some(reading) = self.read(timeline, step)? {
            return Ok(Aim::Present(reading));
        }
        let (known, steps) = match direction {
            Forward if step < self.alive_at => (&self.born, [step, self.alive_at]),
            Backward if step > self.alive_at => (&self.freed, [self.alive_at, step]),
            _ => return Ok(Aim::Absent(None)),
        };
        if known.get().is_none() {
            known.set(Some(self.bisect(timeline, steps, direction == Forward)?));
        }
        Ok(Aim::Absent(known.get()))
    }

    /// What the step that a search has stopped at did to the field, if anything.
    pub fn change(
        &self,
        timeline: &mut dyn Timeline,
        direction: Direction,
        aim: &Aim,
    ) -> Result<Option<Cause>> {
        // Nothing changed on the way, so one side of the step is as it was when the search began.
        let known = if let Aim::Present(reading) = aim { Some(reading) } else { None };
        let step = timeline.snapshot().position().step;
        let other = self.read(timeline, step.saturating_sub((direction == Backward).into()))?;
        let sides =
            if direction == Forward { (known, other.as_ref()) } else { (other.as_ref(), known) };
        Ok(match sides {
            (Some(old), Some(new)) if old.value != new.value => {
                Some(Cause::Changed { old: old.value, new: new.value })
            }
            (None, Some(new)) => Some(Cause::Allocated { owner: self.owner, value: new.value }),
            (Some(_), None) => Some(Cause::Freed { owner: self.owner }),
            _ => None,
        })
    }

    /// The first step after `early` at which the object's presence is `wanted`, as it is at `late`.
    fn bisect(
        &self,
        timeline: &mut dyn Timeline,
        [mut early, mut late]: [Step; 2],
        wanted: bool,
    ) -> Result<Step> {
        while late - early > 1 {
            let middle = early.midpoint(late);
            if self.read(timeline, middle)?.is_some() == wanted {
                late = middle
            } else {
                early = middle
            }
        }
        Ok(late)
    }

    fn read(&self, timeline: &mut dyn Timeline, step: Step) -> Result<Option<Reading>> {
        let mut snapshot = timeline.snapshot();
        if snapshot.position() != Position::at(step) {
            snapshot = timeline.snapshot_at(step)?;
        }
        // A collector of the user's own copies a word at a time, and where an object is meanwhile is
        // only a guess. So the field stays as the collection found it until that is done.
        let truth = HeapGraph::position_for(&snapshot);
        if snapshot.program.user.is_some() && truth != snapshot.position() {
            snapshot = timeline.snapshot_at(truth.step)?;
        }
        Ok(snapshot.find(self.owner.id, self.last_known.get()).and_then(|object| {
            self.last_known.set(object.address);
            let address = object.address.plus_words(self.offset_words);
            let value = snapshot.value_at(address)?;
            let words = [address, snapshot.presence_word(object.address)];
            Some(Reading { words, value })
        }))
    }
}
