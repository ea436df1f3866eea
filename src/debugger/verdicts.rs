//! Tells the user of a wrong collection that they have passed, or that it is not checked yet.

use super::state::Debugger;
use super::wording::joined;
use crate::system::text::grouped;
use crate::view::scene::Panel;
use std::time::Duration;

/// How long to listen for the second run before looking at the keyboard again.
const MOMENT: Duration = Duration::from_millis(4);

impl Debugger {
    /// To be called when the user has moved, by whatever means.
    pub fn check_passed_collections(&mut self) {
        // Between two steps, the runtime's count of collections may be ahead of its phase.
        let here = self.snapshot();
        let at_step = (here.position().instruction > 0 && here.in_runtime())
            .then(|| self.engine.timeline_mut().snapshot_at(here.position().step).ok());
        self.checker.pass(&at_step.flatten().unwrap_or(here), self.engine.timeline().overview());
    }

    /// Waits for the sentence about the first wrong collection that the user has passed.
    pub fn await_verdict(&mut self) -> Option<String> {
        let interrupt = self.interrupt();
        loop {
            let fault = self.checker.listen(MOMENT);
            if !self.checker.is_awaited() {
                return fault;
            }
            if self.checker.is_put_off || interrupt.is_raised() {
                interrupt.clear();
                self.checker.is_put_off = true;
                let step = grouped(self.checker.checked_to());
                return Some(format!("The collections after step {step} are not checked yet."));
            }
        }
    }

    /// The verdict on a move, if waiting for it adds next to nothing to that move.
    pub(super) fn prompt_verdict(&mut self) -> Option<String> {
        (self.checker.is_trifle() && !self.checker.is_put_off).then(|| self.await_verdict())?
    }

    /// A note that is printed cannot be added to later, so it waits for the verdict.
    pub(super) fn with_verdict(&mut self, note: Option<String>) -> Option<String> {
        joined(note, self.await_verdict())
    }

    /// Puts the verdict on the screen, if it comes in a moment. False if none was awaited.
    pub(super) fn show_verdict(&mut self, can_wait: bool) -> bool {
        let was_awaited = self.checker.is_awaited();
        if let Some(fault) = self.checker.listen(if can_wait { MOMENT } else { Duration::ZERO }) {
            // A panel would cover what the lecturer has written.
            if self.view.caption.is_some() || self.view.card.is_some() || self.view.quiz.is_some() {
                self.notify(fault);
            } else {
                self.view.panel = Some(Panel::of_text("note", &fault));
            }
        }
        was_awaited
    }
}
