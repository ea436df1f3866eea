//! Words for a state: how values and places are written, and one plain sentence for each step.

mod blame;
mod collector;
mod damage;
mod fault;
mod names;
mod program;
mod reachability;
mod spaces;
mod user_collector;

pub use blame::{FaultReport, fault_report};
pub use fault::fault;
pub use names::{Names, OPTIMISED_OUT, address, raw, registers};
pub use reachability::{dependants, frontier, verdict};

use crate::system::text::{counted, grouped};
use garter_compiler::Source;
use garter_tracer::{Happening, HeapGraph, Program, Snapshot};

/// What has just happened, and why. It says what is garbage only if it is given the `graph`.
pub fn sentence(snapshot: &Snapshot, graph: Option<&HeapGraph>) -> String {
    let (position, rip) = (snapshot.position(), snapshot.moment.registers.rip);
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
        Happening::Event(event) => collector::sentence(snapshot, event),
    }
}

/// The text of the user's own collector, placed where its spans say.
pub fn collector_source(program: &Program) -> Option<Source> {
    Some(
        Source::new(&program.user.as_ref()?.path, program.collector_source()?)
            .after(program.config.user.source_start),
    )
}
