//! The commands that move: the engine's moves, with the view following and a note on each stop.

use super::reply::Reply;
use super::state::Debugger;
use super::wording::{joined, miss_text, stop_text};
use crate::engine::Move;
use crate::system::failure::{Failure, Result, refuse};
use crate::view::narrate;
use garter_tracer::Direction::{self, Backward, Forward};
use garter_tracer::{Position, Step};

impl Debugger {
    pub fn seek(&mut self, position: Position) -> Result<()> {
        self.view.follow_the_action();
        self.engine.timeline_mut().seek(position)?;
        self.explain_fault().map(drop)
    }

    /// `place` is a step's number, `start`, `end`, or the next stop of `break PLACE` (`line N` for a line).
    pub fn go_to_place(&mut self, place: &str) -> Result<()> {
        let step = match step_named(place) {
            Some(step) => step,
            None => {
                let place = place.trim_start_matches("line ").trim_start_matches("phase ");
                return Ok(self.engine.run_to(place)?);
            }
        };
        self.seek(Position::at(step))?;
        match self.snapshot().position().step {
            _ if ["start", "end"].contains(&place) => {}
            last if last < step && last == self.engine.timeline().overview().frontier => {
                refuse!("there is no step {step}: the last is {last}")
            }
            _ => self.engine.missed(step).into_iter().for_each(|miss| self.notify(miss_text(miss))),
        }
        Ok(())
    }

    /// As [`Debugger::go_to_place`], without going there.
    pub fn step_of_place(&mut self, place: &str) -> Result<Step> {
        let origin = self.snapshot().position();
        step_named(place).map_or_else(
            || {
                let step = self.go_to_place(place).map(|()| self.snapshot().position().step);
                self.seek(origin).and(step)
            },
            Ok,
        )
    }

    pub(super) fn go(&mut self, movement: Move, direction: Direction) -> Result<Reply> {
        let before = self.snapshot().position();
        self.view.follow_the_action();
        let right_of_way = self.checker.right_of_way.clone();
        let moving = right_of_way.lock();
        let stop = self.engine.travel(movement.clone(), direction).map_err(Failure::from);
        let remarks =
            stop.and_then(|stop| Ok((stop_text(&stop, &self.engine), self.explain_fault()?)));
        drop(moving);
        self.check_passed_collections();
        let (note, fault_report) = match remarks {
            Err(failure) if failure.is_interruption() => {
                self.checker.is_put_off = true;
                (Some("Interrupted.".into()), None)
            }
            remarks => remarks?,
        };
        let edge = match direction {
            _ if self.snapshot().position() != before || !self.engine.is_at_edge(direction) => None,
            _ if matches!(movement, Move::To(_)) && note.is_some() => None,
            Forward => Some("This is the last step."),
            Backward => Some("This is the first step."),
        };
        let fault_report = fault_report.map(|it| format!("{it} `goto blame` goes there."));
        Ok(Reply::Position(joined(
            edge.map(String::from).or(note),
            fault_report.or_else(|| self.prompt_verdict()),
        )))
    }

    pub(super) fn click(&mut self, count: u64, direction: Direction) -> Result<Reply> {
        match self.click_within_step(direction)? {
            Some(reply) => Ok(reply),
            None => self.go(Move::Steps(count), direction),
        }
    }

    /// If the run has just ended through the fault of the user's own collector, says where that lies.
    pub(super) fn explain_fault(&mut self) -> Result<Option<String>> {
        let failure = self.snapshot();
        if !failure.blames_user_collector() {
            return Ok(None);
        }
        if self.fault_report.is_none() {
            let fault_report =
                narrate::fault_report(&self.engine.look_elsewhere(garter_tracer::blame)?, &failure);
            self.engine.bookmarks.set("blame".into(), fault_report.step);
            self.fault_report = Some(fault_report);
        }
        Ok(self.fault_report.as_ref().map(narrate::FaultReport::sentence))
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
}

fn step_named(place: &str) -> Option<Step> {
    match super::command::destination(place.trim_start_matches("step ")) {
        Move::ToStart => Some(0),
        Move::To(step) => Some(step),
        _ => None,
    }
}
