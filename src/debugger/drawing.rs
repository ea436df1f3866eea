//! Makes the scene for the current step, and does the slow parts of that while the user is idle.

use super::state::Debugger;
use crate::system::failure::Result;
use crate::view::narrate::FaultReport;
use crate::view::scene::{self, FEW_WORDS, Scene, Stage};
use garter_tracer::Step;

/// How far ahead a frame that is drawn on demand looks, to fill in its timeline.
const STILL_LOOKAHEAD: Step = 10_000_000;
/// How far ahead the debugger looks while it has nothing else to do.
const IDLE_LOOKAHEAD: Step = 2_000_000_000;

impl Debugger {
    /// Does a little of the work that can wait. False if there is none.
    pub fn idle(&mut self) -> bool {
        let has_worked = self.analysis.work(self.engine.timeline_mut(), &self.view)
            || self.engine.timeline_mut().explore(IDLE_LOOKAHEAD);
        self.show_verdict(!has_worked) || has_worked
    }

    /// Whether a frame would show more if it were drawn again shortly.
    pub fn is_analysing(&self) -> bool {
        self.analysis.is_pending(&self.snapshot(), &self.view)
    }

    /// What can be drawn at once. Slow analysis is left to [`Debugger::idle`].
    pub fn scene(&mut self) -> Scene {
        self.with_stage(scene::compose)
    }

    /// Gives `make` all that the current scene is made from.
    pub fn with_stage<T>(&mut self, make: impl FnOnce(&Stage) -> T) -> T {
        // A process that was killed from outside comes back here; any other failure can wait for a move.
        let here = self.snapshot().position();
        let _ = self.engine.timeline_mut().seek(here);
        let analysis = self.analysis.if_quick(self.engine.timeline_mut(), &self.view);
        let wants_outlook =
            self.snapshot().heap_words() > FEW_WORDS || self.view.graph == Some(true);
        let shown = analysis.as_ref().filter(|_| wants_outlook);
        let outlook =
            shown.and_then(|it| self.foresight.outlook(self.engine.timeline_mut(), &it.graph));
        let behaviour = self.foresight.behaviour(self.engine.timeline_mut());
        let births_before_marking =
            self.foresight.births_before_marking(self.engine.timeline_mut());
        let snapshot = self.snapshot();
        let fault_report = self.fault_report.as_ref().filter(|_| snapshot.blames_user_collector());
        let moved = fault_report.and_then(|it| it.unfollowed_move);
        let moved = moved.and_then(|(object, to)| snapshot.with_move(object, to));
        make(&Stage {
            behaviour: behaviour.as_ref(),
            births_before_marking,
            outlook: outlook.as_deref(),
            snapshot: &moved.unwrap_or(snapshot),
            listing: &self.listing,
            graph: analysis.as_ref().map(|analysis| &*analysis.graph),
            inspection: analysis.as_ref().and_then(|analysis| analysis.inspection.as_deref()),
            fault_report: fault_report.map(FaultReport::sentence).as_deref(),
            is_checking: self.checker.is_behind(),
            overview: self.engine.timeline().overview(),
            breakpoint_lines: &self.engine.breakpoints().lines(self.shown_source().0.start() != 0),
            bookmarks: self.engine.bookmarks.all(),
            view: &self.view,
        })
    }

    /// A scene with nothing left to come.
    pub fn finished_scene(&mut self) -> Result<Scene> {
        while self.engine.timeline_mut().explore(STILL_LOOKAHEAD) {}
        self.explain_fault()?;
        self.analysis.wait(self.engine.timeline_mut(), &self.view)?;
        Ok(self.scene())
    }
}
