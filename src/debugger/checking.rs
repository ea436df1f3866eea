//! Checks the collections that a move has passed, when that will not keep the user waiting.

use crate::failure::Result;
use crate::narrate;
use garter_runtime::abi::memory_map::STACK_BOTTOM;
use garter_tracer::{Position, Snapshot, Step, Timeline};

/// A move that passes more than any of these is left to `garter check`.
const MOST_COLLECTIONS: u64 = 64;
const MOST_STEPS: Step = 100_000;
/// Of heap and stack, summed over the collections.
const MOST_WORDS: u64 = 1 << 18;

/// How far a run had got before a move.
pub struct Checked {
    /// Before any collection that was under way.
    step: Step,
    finished: u64,
}

impl super::Debugger {
    /// If the run has just ended through the fault of the user's own collector, says where that lies.
    pub(super) fn accuse(&mut self) -> Result<Option<String>> {
        let failure = self.snapshot();
        if !failure.blames_own_collector() {
            return Ok(None);
        }
        if self.accusation.is_none() {
            let accusation =
                narrate::accusation(&garter_tracer::blame(self.timeline.as_mut())?, &failure);
            self.bookmarks.insert("blame".into(), accusation.step);
            self.accusation = Some(accusation.sentence());
        }
        Ok(self.accusation.clone())
    }
}

impl Checked {
    pub fn up_to(snapshot: &Snapshot) -> Checked {
        let is_under_way = snapshot.phase().is_some() && !snapshot.ends_collection();
        let began = snapshot.moment.state.trace.collection_step;
        Checked {
            step: if is_under_way { began.saturating_sub(1) } else { snapshot.position().step },
            finished: snapshot.collections().saturating_sub(is_under_way.into()),
        }
    }

    /// The sentence for the first wrong collection between then and now. The timeline stays where it is.
    pub fn fault_since(&self, timeline: &mut dyn Timeline) -> Result<Option<String>> {
        let snapshot = timeline.snapshot();
        let (here, passed) =
            (snapshot.position(), Checked::up_to(&snapshot).finished.saturating_sub(self.finished));
        let is_quick = passed <= MOST_COLLECTIONS
            && passed * (snapshot.heap_words() + STACK_BOTTOM.words_from(snapshot.stack_pointer()))
                <= MOST_WORDS
            && here.step.saturating_sub(self.step) <= MOST_STEPS;
        drop(snapshot);
        if passed == 0 || !is_quick || timeline.program().own.is_some() {
            return Ok(None);
        }
        timeline.seek(Position::at(self.step))?;
        let conviction = garter_tracer::check_run(timeline, here.step);
        timeline.seek(here)?;
        Ok(conviction?.as_ref().map(narrate::fault))
    }
}
