//! Chooses who words a step: the program's narrator, or one of the collectors'.

use super::{collector, program, spaces, user_collector};
use crate::system::text::{counted, grouped};
use garter_tracer::{Happening, HeapGraph, Snapshot};

/// What has just happened, and why. It says what is garbage only if it is given the `graph`.
pub fn sentence(snapshot: &Snapshot, graph: Option<&HeapGraph>) -> String {
    let (position, rip) = (snapshot.position(), snapshot.registers().rip);
    if position.instruction > 0 {
        let place = snapshot
            .program
            .symbol_at(rip)
            .map_or(String::new(), |(name, _)| format!(", in {name}"));
        let runtime =
            if snapshot.program.function_at(rip).is_none() { " (the runtime)" } else { "" };
        return format!(
            "{} past step {}{place}{runtime}.",
            counted(position.instruction, "machine instruction"),
            grouped(position.step)
        );
    }
    match snapshot.happening() {
        Happening::Step { kind, site, value, slot, old } => {
            program::Step { kind, site, value, slot, old }.sentence(snapshot, graph)
        }
        Happening::Event(event) => {
            let special = if snapshot.program.user.is_some() {
                user_collector::sentence
            } else {
                spaces::sentence
            };
            special(snapshot, event).unwrap_or_else(|| collector::sentence(snapshot, event))
        }
    }
}
