//! What the engine keeps: one run, and what the user has set in it.

use super::bookmarks::Bookmarks;
use super::breakpoints::Breakpoints;
use super::controls::Controls;
use super::error::Result;
use crate::system::sources::Sources;
use garter_tracer::{Snapshot, Timeline};

pub struct Engine {
    pub bookmarks: Bookmarks,
    pub(super) timeline: Box<dyn Timeline>,
    pub(super) sources: Sources,
    pub(super) breakpoints: Breakpoints,
    controls: Controls,
}

impl Engine {
    /// `timeline` must have been opened with the interrupt and the reporter of `controls`.
    pub fn new(timeline: Box<dyn Timeline>, controls: Controls) -> Engine {
        let sources = Sources::of(timeline.program());
        let (bookmarks, breakpoints) = Default::default();
        Engine { bookmarks, timeline, sources, breakpoints, controls }
    }

    pub fn snapshot(&self) -> Snapshot {
        self.timeline.snapshot()
    }

    pub fn timeline(&self) -> &dyn Timeline {
        self.timeline.as_ref()
    }

    pub fn timeline_mut(&mut self) -> &mut dyn Timeline {
        self.timeline.as_mut()
    }

    pub fn breakpoints(&self) -> &Breakpoints {
        &self.breakpoints
    }

    pub fn controls(&self) -> &Controls {
        &self.controls
    }

    /// Lets `look` move the timeline, and then comes back, even if it was interrupted.
    pub fn look_elsewhere<T>(
        &mut self,
        look: impl FnOnce(&mut dyn Timeline) -> garter_tracer::Result<T>,
    ) -> Result<T> {
        let origin = self.snapshot().position();
        let seen = look(self.timeline.as_mut());
        self.controls.return_to(self.timeline.as_mut(), origin)?;
        Ok(seen?)
    }
}
