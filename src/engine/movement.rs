//! Each way of moving, as a seek or a search on the timeline.

use super::assignments::SeenValues;
use super::error::{Mistake, Result};
use super::matcher::events;
use super::state::Engine;
use super::stop::{Instead, Miss, Stop};
use super::target::BreakpointKind;
use garter_compiler::Dialect;
use garter_runtime::abi::{Event, EventKind, StepKind};
use garter_tracer::Direction::{self, Backward, Forward};
use garter_tracer::{
    Frame, Grain, Happening, Position, SiteKind, Snapshot, Status, Step, Timeline, Triggers,
};

#[derive(Clone, Debug)]
pub enum Move {
    Steps(u64),
    Instructions(u64),
    Next(u64),
    Finish,
    Phase(u64),
    Continue(u64),
    /// To the first step, which in a recording need not be step 0.
    ToStart,
    To(Step),
    ToBookmark(String),
}

impl Engine {
    pub fn travel(&mut self, movement: Move, direction: Direction) -> Result<Stop> {
        let here = self.snapshot().position();
        let step = match movement {
            Move::Steps(0) => return Ok(Stop::Arrived),
            Move::Steps(count) if direction == Forward => {
                return self.step_on_to(here.step.saturating_add(count)).map(|()| Stop::Arrived);
            }
            // From between two steps, the first step back is to the one just passed.
            Move::Steps(count) => {
                (here.step + u64::from(here.instruction > 0)).saturating_sub(count)
            }
            Move::ToStart => 0,
            Move::To(step) => {
                self.timeline.seek(Position::at(step))?;
                return Ok(self.missed(step).map_or(Stop::Arrived, Stop::Missed));
            }
            Move::ToBookmark(name) => match self.bookmarks.get(&name) {
                Some(step) => step,
                None => return Err(Mistake::NoSuchBookmark(name).into()),
            },
            Move::Instructions(count) => {
                return Ok(self
                    .timeline
                    .step_instructions(direction, count)
                    .map(|()| Stop::Arrived)?);
            }
            Move::Next(count) => return self.repeat(count, |this| this.next(direction)),
            Move::Finish => return self.finish(direction),
            Move::Phase(count) => return self.repeat(count, |this| this.phase(direction)),
            Move::Continue(count) => {
                let mut stop = Stop::Arrived;
                self.repeat(count, |this| {
                    stop = this.run_until(direction, Triggers::default())?;
                    Ok(Stop::Arrived)
                })?;
                return Ok(stop);
            }
        };
        self.timeline.seek(Position::at(step))?;
        Ok(Stop::Arrived)
    }

    /// Goes to the next stop of `break specification`, passing every other breakpoint.
    pub fn run_to(&mut self, specification: &str) -> Result<()> {
        let others = std::mem::take(&mut self.breakpoints);
        let added = self.add_breakpoint(BreakpointKind::Break, specification).map(drop);
        let stop = added.and_then(|()| self.run_until(Forward, Triggers::default()));
        self.breakpoints = others;
        match stop? {
            Stop::Hit(..) => Ok(()),
            _ => Err(Mistake::NeverReached(specification.into()).into()),
        }
    }

    /// A hand-made heap is opened as its collection is about to begin.
    pub fn skip_making_the_heap(&mut self) -> Result<()> {
        let program = self.timeline.program();
        if Dialect::described_as(&program.dialect) == Some(Dialect::Heap) {
            let is_last_request = |snapshot: &Snapshot| {
                matches!(
                    snapshot.happening(),
                    Happening::Event(Event::Requested { by_stress: false })
                )
            };
            let guarded = events(program, &[EventKind::Requested]);
            self.timeline.search(
                Direction::Forward,
                Step::MAX,
                &Triggers { guarded, ..Triggers::default() },
                &mut { is_last_request },
            )?;
        }
        Ok(())
    }

    /// Whether the run has no more steps that way.
    pub fn is_at_edge(&self, direction: Direction) -> bool {
        let (snapshot, overview) = (self.snapshot(), self.timeline.overview());
        let step = snapshot.position().step;
        match direction {
            Forward => {
                snapshot.status() != Status::Stopped
                    || overview.complete && step == overview.frontier
            }
            Backward => step == overview.first,
        }
    }

    /// Why a seek for `wanted` has ended at another step, if it has.
    pub fn missed(&self, wanted: Step) -> Option<Miss> {
        let snapshot = self.snapshot();
        let reached = snapshot.position().step;
        let instead = match reached {
            _ if reached == wanted || wanted == Step::MAX => return None,
            _ if snapshot.status() != Status::Stopped => Instead::EndOfRun,
            _ if reached > wanted => Instead::FirstRecorded,
            _ if reached == self.timeline.overview().frontier => Instead::LastRecorded,
            _ => Instead::NearestBefore,
        };
        Some(Miss { wanted, reached, instead })
    }

    /// Where `step` was not recorded, goes on to the next that was, so that stepping always moves.
    fn step_on_to(&mut self, step: Step) -> Result<()> {
        self.timeline.seek(Position::at(step))?;
        if self.timeline.grain() == Grain::Phase && self.snapshot().position().step < step {
            let sites = self.timeline.program().sites_where(|_| true);
            let triggers = Triggers { sites, ..Triggers::default() };
            self.timeline.search(Forward, Step::MAX, &triggers, &mut |_| true)?;
        }
        Ok(())
    }

    /// Stops early when a move needs explaining, or gets nowhere.
    fn repeat(
        &mut self,
        count: u64,
        mut once: impl FnMut(&mut Self) -> Result<Stop>,
    ) -> Result<Stop> {
        for _ in 0..count {
            let before = self.snapshot().position();
            let stop = once(self)?;
            if stop.needs_explaining() || self.snapshot().position() == before {
                return Ok(stop);
            }
        }
        Ok(Stop::Arrived)
    }

    /// To the nearest step in this frame. At the frame's own first or last, that is the caller's.
    fn next(&mut self, direction: Direction) -> Result<Stop> {
        let snapshot = self.snapshot();
        let (in_collection, kind, between_steps) = (
            snapshot.phase().is_some()
                && snapshot.in_runtime()
                && snapshot.collector_frames().next().is_none(),
            snapshot.site().kind,
            snapshot.position().instruction > 0,
        );
        let frame = match (kind, direction) {
            _ if in_collection || between_steps => None,
            (SiteKind::Step(StepKind::Return, _), Forward)
            | (SiteKind::Step(StepKind::Call, _), Backward) => snapshot.all_frames().nth(1),
            _ => snapshot.all_frames().next(),
        };
        drop(snapshot);
        match frame {
            Some(frame) => self.run_to_frame(frame, direction),
            None => self.travel(Move::Steps(1), direction),
        }
    }

    /// To the nearest step of the caller. A collection's caller is the frame that allocates.
    fn finish(&mut self, direction: Direction) -> Result<Stop> {
        let snapshot = self.snapshot();
        let caller = snapshot.all_frames().nth(usize::from(
            !snapshot.in_runtime() || snapshot.collector_frames().next().is_some(),
        ));
        drop(snapshot);
        match caller {
            Some(caller) => self.run_to_frame(caller, direction),
            None => self.run_until(direction, Triggers::default()),
        }
    }

    fn run_to_frame(&mut self, frame: Frame, direction: Direction) -> Result<Stop> {
        let program = self.timeline.program();
        let filtered = program.sites_where(|site| match program.function_at(site.pc()) {
            // A tail call can hand the frame to any function. Only calls inlined into this one are stepped over.
            Some(function)
                if program.is_optimised() || program.function(frame.function).is_collectors =>
            {
                program.inlining(function).skip(1).all(|it| it != frame.function)
            }
            function => function == Some(frame.function),
        });
        self.run_until(
            direction,
            Triggers { filtered, frame_floor: Some(frame.rbp), ..Triggers::default() },
        )
    }

    /// Unlike the other searches, this ignores breakpoints: it is how a lecturer skips ahead.
    fn phase(&mut self, direction: Direction) -> Result<Stop> {
        let sites = events(self.timeline.program(), &[EventKind::Begin]);
        let found = self.timeline.search(
            direction,
            edge(direction),
            &Triggers { sites, ..Triggers::default() },
            &mut |_| true,
        )?;
        Ok(if found { Stop::Arrived } else { Stop::NoCollection(direction) })
    }

    /// Runs until `goal` or a breakpoint triggers.
    fn run_until(&mut self, direction: Direction, goal: Triggers) -> Result<Stop> {
        loop {
            let origin = self.snapshot().position();
            let search =
                self.breakpoints.search(goal.clone(), self.timeline.as_mut(), direction)?;
            let (limit, mut values) =
                (search.limit.unwrap_or(edge(direction)), SeenValues::default());
            let found =
                self.timeline.search(direction, limit, &search.triggers, &mut |snapshot| {
                    self.breakpoints.may_stop_at(snapshot, &mut values)
                })?;
            let here = self.snapshot();
            let (position, site, rbp) = (here.position(), here.site_id(), here.registers().rbp);
            drop(here);
            if !found && (search.limit.is_none() || position == origin) {
                return Ok(Stop::NothingFound);
            }
            // A watch also stops the search where its object only moves, and in the goal's callers.
            let hit = self.find_hit(&search, direction)?;
            let in_frame = goal.frame_floor.is_some_and(|floor| rbp >= floor);
            if hit.is_some() || in_frame && goal.filtered.contains(&site) {
                return Ok(hit.unwrap_or(Stop::Arrived));
            }
        }
    }
}

/// Goes to the end of the collection that is under way. False if the run ends first.
pub fn finish_collection(timeline: &mut dyn Timeline) -> garter_tracer::Result<bool> {
    let guarded = events(timeline.program(), &[EventKind::Begin]);
    let triggers = Triggers { guarded, ..Triggers::default() };
    timeline.search(Forward, Step::MAX, &triggers, &mut Snapshot::ends_collection)
}

fn edge(direction: Direction) -> Step {
    if direction == Forward { Step::MAX } else { 0 }
}
