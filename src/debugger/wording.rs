//! Words for the engine's breakpoints and stops.

use super::mistakes::{mistake_text, target_text};
use crate::engine::{Breakpoint, BreakpointKind, Cause, Engine, Instead, Miss, Stop};
use crate::system::text::grouped;
use crate::view::narrate::Names;
use garter_tracer::{Direction, Step};

/// Why a move has just stopped, if that is not obvious.
pub fn stop_text(stop: &Stop, engine: &Engine) -> Option<String> {
    match stop {
        Stop::Arrived | Stop::NothingFound => None,
        Stop::Hit(id, cause) => {
            let title = breakpoint_title(engine.breakpoints().get(*id)?);
            Some(match cause_text(cause, Names(&engine.snapshot())) {
                Some(cause) => format!("{title}: {cause}."),
                None => format!("{title}."),
            })
        }
        Stop::NoCollection(Direction::Forward) => Some("There is no later collection.".into()),
        Stop::NoCollection(Direction::Backward) => Some("There is no earlier collection.".into()),
        Stop::Missed(miss) => Some(miss_text(*miss)),
    }
}

pub fn miss_text(miss: Miss) -> String {
    let (wanted, reached) = (grouped(miss.wanted), grouped(miss.reached));
    let instead = match miss.instead {
        Instead::FirstRecorded => "the first that was",
        Instead::LastRecorded => "the last that was",
        Instead::NearestBefore => "the nearest before it",
        Instead::EndOfRun => return format!("There is no step {wanted}. This is the last step."),
    };
    format!("Step {wanted} was not recorded: this is step {reached}, {instead}.")
}

pub fn breakpoint_title(breakpoint: &Breakpoint) -> String {
    let kind = match breakpoint.kind {
        BreakpointKind::Break => "Breakpoint",
        BreakpointKind::Watch => "Watchpoint",
    };
    let condition = breakpoint
        .condition
        .as_ref()
        .map_or(String::new(), |condition| format!(" if {}", condition.text));
    format!("{kind} {} on {}{condition}", breakpoint.id, target_text(breakpoint.target()))
}

/// One line for each step that an answer offers to go to.
pub fn steps_text(entries: &[(String, Step, String)]) -> Vec<String> {
    let digits = entries.iter().map(|(_, step, _)| grouped(*step).len()).max().unwrap_or(0);
    entries
        .iter()
        .map(|(_, step, text)| format!("step {:>digits$}  {text}", grouped(*step)))
        .collect()
}

/// Two remarks as one.
pub fn joined(first: Option<String>, second: Option<String>) -> Option<String> {
    first.into_iter().chain(second).reduce(|first, second| format!("{first} {second}"))
}

fn cause_text(cause: &Cause, names: Names) -> Option<String> {
    Some(match *cause {
        Cause::Reached => return None,
        Cause::ConditionFailed(ref mistake) => {
            format!("the condition failed: {}", mistake_text(mistake))
        }
        Cause::Bound(value) => format!("it is bound to {}", names.word(value)),
        Cause::Changed { old, new } => format!("{} became {}", names.word(old), names.word(new)),
        Cause::Assigned(value) => format!("it is now {}", names.word(value)),
        Cause::FrameEnds => "its frame is about to go".into(),
        Cause::Allocated { owner, value } => {
            format!("{} is allocated, with {} there", names.object(owner), names.word(value))
        }
        Cause::Freed { owner } => format!("{} was garbage, and is now freed", names.object(owner)),
    })
}
