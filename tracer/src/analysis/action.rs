//! The steps of a user's collector that can be blamed, and the searches back in time that find them.

use crate::{Direction, Position, Result, Site, SiteKind, Snapshot, Step, Timeline, Triggers};
use garter_runtime::abi::{Address, EventKind, Span, StepKind};
use std::ops::Range;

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
