//! Works out which breakpoint or watchpoint has stopped a search, and what it saw.

use super::assignments::Binding;
use super::breakpoints::Search;
use super::error::Result;
use super::state::Engine;
use super::stop::{Cause, Stop};
use super::target::BreakpointKind;
use garter_runtime::abi::{Event, StepKind, Value};
use garter_tracer::{Direction, Happening, Sighting, SiteKind, Snapshot, Triggers};

impl Engine {
    /// `None` if the search has stopped for nothing that the user asked about.
    pub(super) fn find_hit(
        &mut self,
        search: &Search,
        direction: Direction,
    ) -> Result<Option<Stop>> {
        let now = self.snapshot();
        let hits: Vec<_> =
            self.breakpoints.hits(&now).map(|(set, mistake)| (set.id, set.kind, mistake)).collect();
        for (id, kind, mistake) in hits {
            let cause = match (mistake, Binding::at(&now).filter(|it| it.is_assignment)) {
                (Some(mistake), _) => Cause::ConditionFailed(mistake),
                _ if kind == BreakpointKind::Break => Cause::Reached,
                (_, None) => change_to_variable(&now),
                (_, Some(assignment)) => match self.value_before(&assignment)? {
                    Some(old) if old == assignment.value => continue,
                    Some(old) => Cause::Changed { old, new: assignment.value },
                    None => Cause::Assigned(assignment.value),
                },
            };
            return Ok(Some(Stop::Hit(id, cause)));
        }
        for ((breakpoint, field), aim) in self.breakpoints.fields().zip(&search.aims) {
            if let Some(cause) = field.change(self.timeline.as_mut(), direction, aim)? {
                return Ok(Some(Stop::Hit(breakpoint.id, cause)));
            }
        }
        for (breakpoint, address) in self.breakpoints.words() {
            let before = self.timeline.snapshot_at(now.position().step.saturating_sub(1))?;
            let [old, new] =
                [&before, &now].map(|snapshot| snapshot.value_at(address).unwrap_or(Value(0)));
            if old != new {
                return Ok(Some(Stop::Hit(breakpoint.id, Cause::Changed { old, new })));
            }
        }
        Ok(None)
    }

    /// What the variable held before `assignment`, which is this step, if that can be known.
    fn value_before(&mut self, assignment: &Binding) -> Result<Option<Value>> {
        let now = self.snapshot();
        let before = self.timeline.snapshot_at(now.position().step.saturating_sub(1))?;
        let declared = assignment.variable(&now).map(|(variable, _)| variable.declared);
        match assignment.variable(&before).filter(|(it, _)| Some(it.declared) == declared) {
            Some((_, Sighting::At(address))) => Ok(before.value_at(address)),
            Some((_, Sighting::Constant(value))) => Ok(Some(value)),
            _ if assignment.is_of_local(&now) => self.value_last_given(assignment),
            _ => Ok(None),
        }
    }

    /// A value that nothing reads is kept nowhere, but the step that gave it still has it.
    fn value_last_given(&mut self, assignment: &Binding) -> Result<Option<Value>> {
        let guarded = self.timeline.program().sites_where(|site| {
            matches!(site.kind, SiteKind::Step(StepKind::Bind, step) if step.subject == assignment.declaration)
        });
        let triggers = Triggers { guarded, ..Triggers::default() };
        let is_same = |earlier: &Snapshot| {
            Binding::at(earlier).is_some_and(|binding| binding.key() == assignment.key())
        };
        self.look_elsewhere(|timeline| {
            let found = timeline.search(Direction::Backward, 0, &triggers, &mut { is_same })?;
            Ok(Binding::at(&timeline.snapshot()).filter(|_| found).map(|binding| binding.value))
        })
    }
}

/// What this step did to a watched variable.
fn change_to_variable(snapshot: &Snapshot) -> Cause {
    match snapshot.happening() {
        Happening::Step { kind: StepKind::Bind, value, .. } => Cause::Bound(value),
        Happening::Step { kind: StepKind::Return, .. } => Cause::FrameEnds,
        Happening::Step { old, value: new, .. }
        | Happening::Event(Event::Redirect { old, new, .. }) => Cause::Changed { old, new },
        Happening::Event(_) => Cause::Reached,
    }
}
