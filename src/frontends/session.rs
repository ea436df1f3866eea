//! A debugger and the lesson that it may be following: what the TUI and batch mode drive.

use crate::debugger::lesson::{MOST_SLIDES, Tour};
use crate::debugger::{Command, Debugger, Reply};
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
        match &self.tour {
            Some(tour) => tour.current + 1 < tour.slide_count(),
            None => self.debugger.snapshot().status() == garter_tracer::Status::Stopped,
        }
    }

    pub fn perform(&mut self, command: Command) -> Result<Reply> {
        let debugger = &mut self.debugger;
        match (command, &mut self.tour) {
            (Command::Screenshot(path), _) => {
                debugger.ensure_not_input(&path)?;
                Format::of(&path)?.export_one(debugger, &path)?;
                Ok(Reply::message(format!("Wrote {}.", path.display())))
            }
            (Command::Click(count, direction), Some(tour)) => {
                let (current, count) = (tour.current, count as usize);
                tour.show(
                    debugger,
                    if direction == Direction::Forward {
                        current.saturating_add(count)
                    } else {
                        current.saturating_sub(count)
                    },
                )?;
                debugger.check_passed_collections();
                Ok(Reply::Position(None))
            }
            (command, _) => debugger.perform(command),
        }
    }
}
