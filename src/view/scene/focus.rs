//! What the latest step touched, for the panes to highlight and to keep in view.

use super::{Stage, Wash};
use garter_runtime::abi::{Address, Event, Phase, StepKind};
use garter_tracer::{Happening, Snapshot};

/// Where the latest step draws the eye.
#[derive(Default)]
pub struct Focus {
    /// A stack slot or heap word, and whether it was changed or only looked at.
    pub slot: Option<(Address, Wash)>,
    /// An object whose words are all new here.
    pub filled: Option<Address>,
    /// An object whose mark or forwarding address was changed or looked at.
    pub tagged: Option<(Address, Wash)>,
    pub cursors: Vec<(&'static str, Address)>,
}

impl Stage<'_> {
    pub fn focus(&self) -> Focus {
        use Wash::{Changed, Current};
        let mut focus = Focus::default();
        let scanning = |slot: Address| self.snapshot.is_in_heap(slot).then_some(("scan", slot));
        let start = self.snapshot.heap_word(0);
        match self.snapshot.happening() {
            _ if self.snapshot.position().instruction > 0
                || self.view.frontier.is_some()
                || self.view.quiz.is_some() => {}
            Happening::Step {
                kind: StepKind::Bind | StepKind::Store | StepKind::Assign,
                slot,
                ..
            } => focus.slot = Some((slot, Changed)),
            Happening::Step { kind: StepKind::Allocate, value, .. } => {
                focus.filled = self.snapshot.heap_target(value)
            }
            Happening::Step { .. } => {}
            Happening::Event(event) => match event {
                Event::Begin { phase: Phase::Forward | Phase::Compact, .. } => {
                    focus.cursors = vec![("scan", start), ("free", start)]
                }
                Event::Poke { address, .. } => focus.slot = Some((address, Changed)),
                Event::SetMark { object } | Event::SetForward { object } => {
                    focus.slot =
                        self.snapshot.encoding().gc_word(object).map(|word| (word, Changed));
                    focus.tagged = Some((object, Changed));
                }
                Event::Move { from, to } if self.snapshot.program.user.is_some() => {
                    (focus.slot, focus.tagged) = (Some((to, Changed)), Some((from, Current)))
                }
                Event::Ignore { slot }
                | Event::ReadRoot { slot }
                | Event::Peek { address: slot } => focus.slot = Some((slot, Current)),
                Event::Mark { slot, object } | Event::Seen { slot, object } => {
                    let wash = if matches!(event, Event::Mark { .. }) { Changed } else { Current };
                    (focus.slot, focus.tagged) = (Some((slot, Current)), Some((object, wash)));
                    focus.cursors.extend(scanning(slot));
                }
                Event::Scan { object } => {
                    (focus.tagged, focus.cursors) =
                        (Some((object, Current)), vec![("scan", object)])
                }
                Event::Skip { to, free, .. } => focus.cursors = vec![("scan", to), ("free", free)],
                Event::Forward { object, to } => {
                    (focus.tagged, focus.cursors) =
                        (Some((object, Changed)), vec![("scan", object), ("free", to)])
                }
                Event::Redirect { slot, old, new } => {
                    focus.slot = Some((slot, if old == new { Current } else { Changed }));
                    focus.cursors.extend(
                        scanning(slot).filter(|_| self.snapshot.phase() != Some(Phase::Remembered)),
                    );
                }
                Event::Move { to, .. } if self.snapshot.phase() != Some(Phase::Compact) => {
                    focus.filled = Some(to);
                    focus
                        .cursors
                        .extend(self.snapshot.object_at(to).map(|copy| ("free", copy.end())));
                }
                Event::Queue { scan, free } => {
                    (focus.tagged, focus.cursors) =
                        (Some((scan, Current)), vec![("scan", scan), ("free", free)])
                }
                Event::Keep { object } => {
                    (focus.tagged, focus.cursors) =
                        (Some((object, Changed)), vec![("scan", object)])
                }
                Event::Free { from, .. }
                | Event::Candidate { from, .. }
                | Event::Swept { from, .. } => focus.cursors = vec![("scan", from)],
                Event::Take { from, .. } | Event::Apart { from, .. } => {
                    focus.slot = Some((from, Current))
                }
                Event::Remember { slot } => focus.slot = Some((slot, Changed)),
                Event::Save { slot, object } => {
                    (focus.slot, focus.tagged) = (Some((slot, Current)), Some((object, Changed)))
                }
                Event::Move { from, to } => {
                    (focus.filled, focus.tagged) =
                        ((from != to).then_some(to), Some((to, Current)));
                    focus.cursors = vec![("scan", from), ("free", to)];
                }
                _ => {}
            },
        }
        focus
    }
}

impl Focus {
    /// The heap word to keep in view.
    pub fn heap_word(&self, snapshot: &Snapshot) -> Option<Address> {
        let slot = self.slot.map(|(slot, _)| slot).filter(|&slot| snapshot.is_in_heap(slot));
        self.filled
            .or(self.tagged.map(|(object, _)| object))
            .or(slot)
            .or(self.cursors.first().map(|(_, at)| *at))
    }

    pub fn wash_of(&self, address: Address) -> Option<Wash> {
        self.slot.filter(|(slot, _)| *slot == address).map(|(_, wash)| wash)
    }
}
