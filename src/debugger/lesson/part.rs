//! A part of a lesson. Its programs count as one long run, so a place is the next such in any of them.

use super::script::{Instruction, Script};
use crate::debugger::state::Debugger;
use crate::system::failure::{Failure, Result, refuse};
use garter_tracer::{Position, Step};

#[derive(Clone, Copy)]
pub struct Part {
    pub(super) first: Place,
    pub(super) last: Place,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub chapter: usize,
    pub position: Position,
}

impl Part {
    pub const WHOLE: Part = Part {
        first: Place { chapter: 0, position: Position::at(0) },
        last: Place { chapter: usize::MAX, position: Position::END },
    };

    pub fn between(
        debugger: &mut Debugger,
        script: &Script,
        from: Option<&str>,
        to: Option<&str>,
    ) -> Result<Part> {
        let mut part = Part::WHOLE;
        if let Some(place) = from {
            part.first = find(debugger, script, place, None)?;
        }
        // An endless program has no end to look for.
        if let Some(place) = to.filter(|&place| place != "end") {
            part.last = find(debugger, script, place, from.and(Some(part.first)))?;
        }
        Ok(part)
    }

    pub fn at(debugger: &mut Debugger, script: &Script, place: &str) -> Result<Part> {
        find(debugger, script, place, None).map(|place| Part { first: place, last: place })
    }

    /// The first and the last step of `chapter` that it has, for one that is not after it.
    pub(super) fn steps_of(self, chapter: usize) -> (Step, Step) {
        let first = match chapter.cmp(&self.first.chapter) {
            std::cmp::Ordering::Less => Step::MAX,
            std::cmp::Ordering::Equal => self.first.position.step,
            std::cmp::Ordering::Greater => 0,
        };
        (first, if chapter == self.last.chapter { self.last.position.step } else { Step::MAX })
    }
}

/// Leaves `debugger` at the position that it had, ready for the lesson's first line.
fn find(
    debugger: &mut Debugger,
    script: &Script,
    wanted: &str,
    after: Option<Place>,
) -> Result<Place> {
    let origin = debugger.snapshot().position();
    let named = script.instructions.iter().filter_map(|(_, instruction)| match instruction {
        Instruction::Open(recipe) => Some(Some(recipe)),
        _ => None,
    });
    let mut chapters: Vec<_> = [None].into_iter().chain(named).enumerate().collect();
    let skipped = match (wanted, after) {
        ("end", _) => chapters.len() - 1,
        (_, Some(after)) => after.chapter,
        _ => usize::from(chapters.len() > 1),
    };
    let mut reason = "it comes before the range begins".to_string();
    for (chapter, recipe) in chapters.split_off(skipped) {
        recipe.map_or(Ok(()), |recipe| debugger.open(recipe.clone()))?;
        if let Some(after) = after.filter(|after| after.chapter == chapter) {
            debugger.seek(after.position)?;
        }
        let went = debugger.go_to_place(wanted);
        let place = Place { chapter, position: debugger.snapshot().position() };
        match went {
            Ok(()) if Some(place) >= after => return debugger.seek(origin).map(|()| place),
            Ok(()) => {}
            Err(Failure::Usage(why)) => reason = why,
            Err(failure) => return Err(failure),
        }
    }
    refuse!("{} never comes to `{wanted}`: {reason}", script.path)
}
