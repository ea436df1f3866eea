//! Each way of moving, as a seek or a search on the timeline.

use super::assignments::SeenValues;
use super::{Debugger, Move, Reply};
use crate::system::failure::{Result, refuse};
use crate::system::text::grouped;
use garter_runtime::abi::{EventKind, StepKind};
use garter_tracer::Direction::{self, Backward, Forward};
use garter_tracer::{
    Error, Frame, Grain, Position, SiteKind, Snapshot, Status, Step, Timeline, Triggers,
};
use std::{cell::Cell, rc::Rc};

/// A step that takes too long is abandoned while an interrupt lasts, so a way back can fail for ever.
const MOST_TRIES_TO_RETURN: usize = 20;

impl Debugger {
    pub(super) fn go(&mut self, movement: Move, direction: Direction) -> Result<Reply> {
        if let Move::Clicks(_) = movement
            && let Some(reply) = self.click_within_step(direction)?
        {
            return Ok(reply);
        }
        let before = self.snapshot().position();
        self.view.follow_the_action();
        let right_of_way = self.checker.right_of_way.clone();
        let moving = right_of_way.lock();
        let remarks = self
            .travel(movement.clone(), direction)
            .and_then(|note| Ok((note, self.explain_fault()?)));
        drop(moving);
        self.check_passed_collections();
        let (note, fault_report) = match remarks {
            Err(failure) if failure.is_interruption() => {
                self.checker.is_put_off = true;
                (Some("Interrupted.".into()), None)
            }
            remarks => remarks?,
        };
        let snapshot = self.snapshot();
        let overview = self.timeline.overview();
        let is_last_recorded = overview.complete && before.step == overview.frontier;
        let edge = match direction {
            _ if snapshot.position() != before => None,
            _ if matches!(movement, Move::To(_)) && note.is_some() => None,
            Forward if snapshot.status() != Status::Stopped || is_last_recorded => {
                Some("This is the last step.")
            }
            Backward if before.step == overview.first => Some("This is the first step."),
            _ => None,
        };
        let fault_report = fault_report.map(|it| format!("{it} `goto blame` goes there."));
        Ok(Reply::Position(joined(
            edge.map(String::from).or(note),
            fault_report.or_else(|| self.prompt_verdict()),
        )))
    }

    pub fn seek(&mut self, position: Position) -> Result<()> {
        self.view.follow_the_action();
        self.timeline.seek(position)?;
        self.explain_fault().map(drop)
    }

    /// Lets `look` move the timeline, and then comes back, even if it was interrupted.
    pub(super) fn look_elsewhere<T>(
        &mut self,
        look: impl FnOnce(&mut dyn Timeline) -> garter_tracer::Result<T>,
    ) -> Result<T> {
        let origin = self.snapshot().position();
        let seen = look(self.timeline.as_mut());
        self.return_to(origin)?;
        Ok(seen?)
    }

    /// An interrupt waits until this is over. The TUI raises one again and again while its key is
    /// unread, so it is put aside each time that the timeline is about to look at it.
    fn return_to(&mut self, origin: Position) -> Result<()> {
        let (interrupt, postponed) = (self.interrupt(), Rc::new(Cell::new(false)));
        let put_aside = {
            let (interrupt, postponed) = (interrupt.clone(), postponed.clone());
            move |_| {
                if interrupt.is_raised() {
                    interrupt.clear();
                    postponed.set(true);
                }
            }
        };
        let usual = self.launcher.progress.replace(Box::new(put_aside));
        let mut tries = (0..MOST_TRIES_TO_RETURN).map(|_| self.timeline.seek(origin));
        let returned = tries.find(|tried| !matches!(tried, Err(Error::Interrupted)));
        *self.launcher.progress.borrow_mut() = usual;
        if postponed.get() {
            interrupt.raise();
        }
        Ok(returned.unwrap_or(Err(Error::Interrupted))?)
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
            _ if ["start", "end"].contains(&place) => {}
            last if last < step && last == self.timeline.overview().frontier => {
                refuse!("there is no step {step}: the last is {last}")
            }
            _ => self.missed(step).into_iter().for_each(|notice| self.notify(notice)),
        }
        Ok(())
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
            Move::ToStart => Some(0),
            Move::To(step) => Some(step),
            _ => None,
        }
    }

    /// Says why a seek for `wanted` has ended at another step, if it has.
    fn missed(&self, wanted: Step) -> Option<String> {
        let snapshot = self.snapshot();
        let here = snapshot.position().step;
        if here == wanted || wanted == Step::MAX {
            return None;
        }
        let instead = match here {
            _ if here > wanted => "the first that was",
            _ if here == self.timeline.overview().frontier => "the last that was",
            _ => "the nearest before it",
        };
        let (wanted, here) = (grouped(wanted), grouped(here));
        Some(match snapshot.status() {
            Status::Stopped => {
                format!("Step {wanted} was not recorded: this is step {here}, {instead}.")
            }
            _ => format!("There is no step {wanted}. This is the last step."),
        })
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
            Move::Steps(count) if direction == Forward => {
                return self.step_on_to(here.step.saturating_add(count)).map(|()| None);
            }
            // From between two steps, the first step back is to the one just passed.
            Move::Steps(count) => {
                (here.step + u64::from(here.instruction > 0)).saturating_sub(count)
            }
            Move::ToStart => 0,
            Move::To(step) => {
                self.timeline.seek(Position::at(step))?;
                return Ok(self.missed(step));
            }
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
            let here = self.snapshot().moment;
            if !found && (search.limit.is_none() || here.position == origin) {
                return Ok(None);
            }
            // A watch also stops the search where its object only moves, and in the goal's callers.
            let note = self.explain_stop(&search, direction)?;
            let in_frame = goal.frame_floor.is_some_and(|floor| here.registers.rbp >= floor);
            if note.is_some() || in_frame && goal.filtered.contains(&here.site) {
                return Ok(note);
            }
        }
    }
}

/// Goes to the end of the collection that is under way. False if the run ends first.
pub fn finish_collection(timeline: &mut dyn Timeline) -> garter_tracer::Result<bool> {
    let guarded = timeline
        .program()
        .sites_where(|site| matches!(site.kind, SiteKind::Event(EventKind::Begin)));
    let triggers = Triggers { guarded, ..Triggers::default() };
    timeline.search(Forward, Step::MAX, &triggers, &mut Snapshot::ends_collection)
}

/// Two remarks as one.
pub fn joined(first: Option<String>, second: Option<String>) -> Option<String> {
    first.into_iter().chain(second).reduce(|first, second| format!("{first} {second}"))
}

fn edge(direction: Direction) -> Step {
    if direction == Forward { Step::MAX } else { 0 }
}
