//! Words for a state: how values and places are written, and one plain sentence for each step.

mod collector;
mod fault;
mod names;
mod program;
mod reachability;
mod spaces;

pub use fault::fault;
pub use names::{Names, OPTIMISED_OUT, address, counted, grouped, harmless, raw, registers};
pub use reachability::{dependants, frontier, verdict};

use garter_tracer::{Happening, HeapGraph, Snapshot};

/// What has just happened, and why. It says what is garbage only if it is given the `graph`.
pub fn sentence(snapshot: &Snapshot, graph: Option<&HeapGraph>) -> String {
    let (position, rip) = (snapshot.position(), snapshot.moment.registers.rip);
    if position.instruction > 0 {
        let place = snapshot
            .program
            .symbol_at(rip)
            .map_or(String::new(), |(name, _)| format!(", in {name}"));
        let runtime = if snapshot.in_runtime() { " (the runtime)" } else { "" };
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
