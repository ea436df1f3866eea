//! Each way of moving, as a seek or a search on the timeline.

use super::checking::Checked;
use super::{Debugger, Move, Reply};
use crate::failure::{Result, refuse};
use garter_runtime::abi::{EventKind, StepKind};
use garter_tracer::Direction::{self, Backward, Forward};
use garter_tracer::{Frame, Position, SiteKind, Status, Step, Triggers};

impl Debugger {
    pub(super) fn go(&mut self, movement: Move, direction: Direction) -> Result<Reply> {
        if let Move::Clicks(_) = movement
            && let Some(reply) = self.click_within_step(direction)?
        {
            return Ok(reply);
        }
        let (before, checked) = (self.snapshot().position(), Checked::up_to(&self.snapshot()));
        self.view.follow_the_action();
        let travelled = self.travel(movement, direction);
        let (note, fault) = match travelled.and_then(|note| {
            Ok((
                note,
                checked
                    .fault_since(&mut *self.timeline)?
                    .or(self.accuse()?.map(|it| format!("{it} `goto blame` goes there."))),
            ))
        }) {
            Err(failure) if failure.is_interruption() => (Some("Interrupted.".into()), None),
            remarks => remarks?,
        };
        let snapshot = self.snapshot();
        let overview = self.timeline.overview();
        let is_last_recorded = overview.complete && before.step == overview.frontier;
        let edge = match direction {
            _ if snapshot.position() != before => None,
            Forward if snapshot.status() != Status::Stopped || is_last_recorded => {
                Some("This is the last step.")
            }
            Backward if before.step == overview.first => Some("This is the first step."),
            _ => None,
        };
        let notes = [edge.map(String::from).or(note), fault];
        Ok(Reply::Position(
            notes.into_iter().flatten().reduce(|note, fault| format!("{note} {fault}")),
        ))
    }

    pub fn seek(&mut self, position: Position) -> Result<()> {
        self.view.follow_the_action();
        self.timeline.seek(position)?;
        self.accuse().map(drop)
    }

    /// After a look elsewhere, even one that was interrupted.
    pub(super) fn return_to(&mut self, origin: Position) -> Result<()> {
        let was_interrupted = self.launcher.interrupt.is_raised();
        self.launcher.interrupt.clear();
        self.timeline.seek(origin)?;
        if was_interrupted {
            self.launcher.interrupt.raise();
        }
        Ok(())
    }

    /// `place` is a step's number, `start`, `end`, or the next stop of `break PLACE` (`line N` for a line).
    pub fn go_to_place(&mut self, place: &str) -> Result<()> {
        let step = match self.step_named(place) {
            Some(step) => step,
            None => {
                return self.run_to(place.trim_start_matches("line ").trim_start_matches("phase "));
            }
        };
        self.seek(Position::at(step))?;
        match self.snapshot().position().step {
            last if last < step && place != "end" => {
                refuse!("there is no step {step}: the last is {last}")
            }
            _ => Ok(()),
        }
    }

    /// As [`Debugger::go_to_place`], without going there.
    pub fn step_of_place(&mut self, place: &str) -> Result<Step> {
        let origin = self.snapshot().position();
        self.step_named(place).map_or_else(
            || {
                let step = self.go_to_place(place).map(|()| self.snapshot().position().step);
                self.seek(origin).and(step)
            },
            Ok,
        )
    }

    fn step_named(&self, place: &str) -> Option<Step> {
        match super::command::destination(place.trim_start_matches("step ")) {
            Move::To(step) => Some(step),
            _ => None,
        }
    }

    fn run_to(&mut self, specification: &str) -> Result<()> {
        let others = std::mem::take(&mut self.breakpoints);
        let stopped = self
            .add_breakpoint(specification)
            .and_then(|_| self.run_until(Forward, Triggers::default()));
        self.breakpoints = others;
        if stopped?.is_none() {
            refuse!("the run ends without coming to `{specification}` from here");
        }
        Ok(())
    }

    /// A click answers a quiz, or turns to the search's next round, before it leaves the step.
    fn click_within_step(&mut self, direction: Direction) -> Result<Option<Reply>> {
        if let Some(round) = self.view.frontier {
            return self
                .frontier(Some(u64::from(round).saturating_add_signed(if direction == Forward {
                    1
                } else {
                    -1
                })))
                .map(Some);
        }
        let Some(mut quiz) = self.view.quiz.take() else { return Ok(None) };
        if quiz.is_answered != (direction == Forward) {
            quiz.is_answered ^= true;
            self.view.quiz = Some(quiz);
        }
        Ok(Some(Reply::Position(None)))
    }

    /// Returns why it stopped, if that is not obvious.
    pub fn travel(&mut self, movement: Move, direction: Direction) -> Result<Option<String>> {
        let here = self.snapshot().position();
        let step = match movement {
            Move::Clicks(count) => return self.travel(Move::Steps(count), direction),
            Move::Steps(0) => return Ok(None),
            Move::Steps(count) if direction == Forward => here.step.saturating_add(count),
            // From between two steps, the first step back is to the one just passed.
            Move::Steps(count) => {
                (here.step + u64::from(here.instruction > 0)).saturating_sub(count)
            }
            Move::To(step) => step,
            Move::ToBookmark(name) => match self.bookmarks.get(&name) {
                Some(&step) => step,
                None => refuse!("`{name}` is not a step number, `start`, `end` or a bookmark"),
            },
            Move::Instructions(count) => {
                return Ok(self.timeline.step_instructions(direction, count).map(|()| None)?);
            }
            Move::Next(count) => return self.repeat(count, |this| this.next(direction)),
            Move::Finish => return self.finish(direction),
            Move::Phase(count) => return self.repeat(count, |this| this.phase(direction)),
            Move::Continue(count) => {
                let mut note = None;
                self.repeat(count, |this| {
                    note = this.run_until(direction, Triggers::default())?;
                    Ok(None)
                })?;
                return Ok(note);
            }
        };
        self.timeline.seek(Position::at(step))?;
        Ok(None)
    }

    /// Stops early when a move has something to say, or gets nowhere.
    fn repeat(
        &mut self,
        count: u64,
        mut once: impl FnMut(&mut Self) -> Result<Option<String>>,
    ) -> Result<Option<String>> {
        for _ in 0..count {
            let before = self.snapshot().position();
            let note = once(self)?;
            if note.is_some() || self.snapshot().position() == before {
                return Ok(note);
            }
        }
        Ok(None)
    }

    /// To the nearest step in this frame. At the frame's own first or last, that is the caller's.
    fn next(&mut self, direction: Direction) -> Result<Option<String>> {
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
    fn finish(&mut self, direction: Direction) -> Result<Option<String>> {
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

    fn run_to_frame(&mut self, frame: Frame, direction: Direction) -> Result<Option<String>> {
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
    fn phase(&mut self, direction: Direction) -> Result<Option<String>> {
        let sites = self
            .timeline
            .program()
            .sites_where(|site| matches!(site.kind, SiteKind::Event(EventKind::Begin)));
        let found = self.timeline.search(
            direction,
            edge(direction),
            &Triggers { sites, ..Triggers::default() },
            &mut |_| true,
        )?;
        let side = if direction == Forward { "later" } else { "earlier" };
        Ok((!found).then(|| format!("There is no {side} collection.")))
    }

    /// Runs until `goal` or a breakpoint triggers, and names the breakpoint.
    fn run_until(&mut self, direction: Direction, goal: Triggers) -> Result<Option<String>> {
        let wanted = goal.filtered.clone();
        let triggers = self.breakpoints.add_to(goal, self.timeline.program());
        while self.timeline.search(direction, edge(direction), &triggers, &mut |snapshot| {
            self.breakpoints.hit_at(snapshot).is_some()
        })? {
            // A watched word arms every site, and those also stop for the goal's frame.
            let note = self.explain_stop()?;
            if note.is_some() || wanted.is_empty() || wanted.contains(&self.snapshot().moment.site)
            {
                return Ok(note);
            }
        }
        Ok(None)
    }
}

fn edge(direction: Direction) -> Step {
    if direction == Forward { Step::MAX } else { 0 }
}
