//! The list of breakpoints and watchpoints, and what they ask of a search.

use super::assignments::SeenValues;
use super::error::Mistake;
use super::evaluate::Expression;
use super::field::{Aim, Field};
use super::matcher::{Matcher, Test, events};
use super::target::{BreakpointId, BreakpointKind, Target};
use garter_runtime::abi::{Address, EventKind};
use garter_tracer::{Direction, Result, Snapshot, Step, Timeline, Triggers};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Breakpoints {
    pub(super) all: Vec<Breakpoint>,
    last_id: BreakpointId,
}

pub struct Breakpoint {
    pub id: BreakpointId,
    pub kind: BreakpointKind,
    /// What followed `break` or `watch`.
    pub specification: String,
    pub condition: Option<Expression>,
    pub(super) matcher: Matcher,
}

/// What the breakpoints ask of one search.
pub(super) struct Search {
    pub triggers: Triggers,
    /// It must go no further, since a watched object that is not in the heap now is there.
    pub limit: Option<Step>,
    /// One for each watched field.
    pub aims: Vec<Aim>,
}

impl Breakpoint {
    pub fn target(&self) -> &Target {
        &self.matcher.target
    }
}

impl Breakpoints {
    pub fn all(&self) -> &[Breakpoint] {
        &self.all
    }

    pub fn get(&self, id: BreakpointId) -> Option<&Breakpoint> {
        self.all.iter().find(|set| set.id == id)
    }

    /// The lines that have one, in the program or else in its collector.
    pub fn lines(&self, in_collector: bool) -> Vec<u32> {
        let line = |set: &Breakpoint| match (set.target(), in_collector) {
            (Target::Line(line), false) | (Target::CollectorLine { line, .. }, true) => Some(*line),
            _ => None,
        };
        self.all.iter().filter_map(line).collect()
    }

    /// For a search from where `timeline` is, which also stops at `goal`.
    pub(super) fn search(
        &self,
        goal: Triggers,
        timeline: &mut dyn Timeline,
        direction: Direction,
    ) -> Result<Search> {
        let (mut triggers, program) = (goal, timeline.program().clone());
        for Breakpoint { matcher, condition, .. } in &self.all {
            if condition.is_some() { &mut triggers.guarded } else { &mut triggers.sites }
                .extend(&matcher.sites);
            triggers.guarded.extend(&matcher.tested);
        }
        // The guard remembers values, so it must see each of its sites every time.
        let guarded: FxHashSet<_> = triggers.guarded.iter().copied().collect();
        triggers.sites.retain(|site| !guarded.contains(site));
        triggers.words.extend(self.words().map(|(_, address)| address));

        let aims = self.fields().map(|(_, field)| field.aim(timeline, direction));
        let (aims, mut meetings) = (aims.collect::<Result<Vec<_>>>()?, Vec::new());
        for aim in &aims {
            match aim {
                Aim::Present(reading) => triggers.words.extend(reading.words),
                Aim::Absent(meeting) => meetings.extend(*meeting),
            }
        }
        if program.user.is_some() && aims.iter().any(|aim| matches!(aim, Aim::Present(_))) {
            triggers.guarded.extend(events(&program, &[EventKind::Begin]));
        }
        if !triggers.words.is_empty() {
            triggers.filtered = program.sites_where(|_| true);
        }
        let limit = meetings.into_iter().reduce(if direction == Direction::Forward {
            Step::min
        } else {
            Step::max
        });
        Ok(Search { triggers, limit, aims })
    }

    /// The search's guard. `Engine::find_hit` has the last word.
    pub(super) fn may_stop_at(&self, snapshot: &Snapshot, values: &mut SeenValues) -> bool {
        let is_repeat = values.is_repeat(snapshot);
        // What a collector of the user's own did to a field is known only when it has finished.
        let settles_fields = snapshot.program.user.is_some()
            && snapshot.ends_collection()
            && self.fields().next().is_some();
        settles_fields
            || self.hits(snapshot).any(|(set, _)| !(set.kind == BreakpointKind::Watch && is_repeat))
    }

    /// Those that stop at this step, not counting watched words, each with any mistake in its condition.
    pub(super) fn hits(
        &self,
        snapshot: &Snapshot,
    ) -> impl Iterator<Item = (&Breakpoint, Option<Mistake>)> {
        self.all.iter().filter(|set| set.matcher.matches(snapshot)).filter_map(|set| {
            match set.condition.as_ref().map_or(Ok(true), |condition| condition.holds(snapshot)) {
                Ok(true) => Some((set, None)),
                Ok(false) | Err(Mistake::Unbound(_)) => None,
                Err(mistake) => Some((set, Some(mistake))),
            }
        })
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = (&Breakpoint, &Field)> {
        self.all.iter().filter_map(|set| {
            if let Test::Field(field) = &set.matcher.test { Some((set, field)) } else { None }
        })
    }

    pub(super) fn words(&self) -> impl Iterator<Item = (&Breakpoint, Address)> {
        self.all.iter().filter_map(|set| {
            if let Test::Word(address) = set.matcher.test { Some((set, address)) } else { None }
        })
    }

    /// Gives `breakpoint` its id.
    pub(super) fn add(&mut self, breakpoint: Breakpoint) -> &Breakpoint {
        self.last_id.0 += 1;
        self.all.push(Breakpoint { id: self.last_id, ..breakpoint });
        &self.all[self.all.len() - 1]
    }
}
