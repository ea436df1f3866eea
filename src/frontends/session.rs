//! A debugger and the lesson that it may be following: what the TUI and batch mode drive.

use crate::debugger::lesson::{MOST_SLIDES, Tour};
use crate::debugger::{Command, Debugger, Document, Reply};
use crate::export::Format;
use crate::system::failure::Result;
use crate::system::text::grouped;
use garter_tracer::Direction;

pub struct Session {
    pub debugger: Debugger,
    tour: Option<Tour>,
}

impl Session {
    pub fn new(mut debugger: Debugger, mut tour: Option<Tour>) -> Result<Session> {
        if let Some(tour) = &mut tour {
            tour.show(&mut debugger, 0)?;
            debugger.check_passed_collections();
            debugger.await_verdict().into_iter().for_each(|fault| debugger.notify(fault));
            if tour.is_cut_short {
                let limit = grouped(MOST_SLIDES as u64);
                debugger.notify(format!("This lesson stops at the limit of {limit} slides."));
            }
        }
        Ok(Session { debugger, tour })
    }

    /// Whether a click forward could show anything new.
    pub fn has_more(&self) -> bool {
        match self.tour.as_ref().filter(|_| !self.debugger.view.is_off_lesson) {
            Some(tour) => tour.current + 1 < tour.slide_count(),
            None => self.debugger.snapshot().status() == garter_tracer::Status::Stopped,
        }
    }

    pub fn perform(&mut self, command: Command) -> Result<Reply> {
        let debugger = &mut self.debugger;
        let is_on_lesson = !debugger.view.is_off_lesson;
        match (command, &mut self.tour) {
            (Command::Screenshot(path), _) => {
                debugger.ensure_not_input(&path)?;
                Format::of(&path)?.export_one(debugger, &path)?;
                return Ok(Reply::message(format!("Wrote {}.", path.display())));
            }
            (Command::Click(count, direction), Some(tour)) if is_on_lesson => {
                let index = match direction {
                    Direction::Forward => tour.current.saturating_add(count as usize),
                    Direction::Backward => tour.current.saturating_sub(count as usize),
                };
                tour.show(debugger, index)?;
            }
            (Command::Lesson, Some(tour)) if is_on_lesson => tour.show(debugger, tour.current)?,
            (Command::Lesson, Some(tour)) => tour.resume(debugger)?,
            (Command::Edit(Some(Document::Lesson)), Some(tour)) => {
                tour.edit(debugger)?;
                tour.resume(debugger)?;
            }
            (command @ Command::Answer(_), Some(tour)) if is_on_lesson => {
                let reply = debugger.perform(command)?;
                tour.note_answered(debugger);
                return Ok(reply);
            }
            (command, tour) => {
                let reply = debugger.perform(command)?;
                // The lesson's slides are places in the run that has just been replaced.
                debugger.view.is_off_lesson |=
                    tour.is_some() && matches!(reply, Reply::Restarted(_));
                return Ok(reply);
            }
        }
        debugger.check_passed_collections();
        Ok(Reply::Position(None))
    }
}
