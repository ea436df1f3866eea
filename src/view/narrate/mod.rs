//! Words for a state: how values and places are written, and one plain sentence for each step.

mod blame;
mod collector;
mod damage;
mod fault;
mod names;
mod program;
mod reachability;
mod sentence;
mod spaces;
mod user_collector;

pub use blame::{FaultReport, fault_report};
pub use fault::fault;
pub use names::{Names, OPTIMISED_OUT, registers};
pub use reachability::{dependants, frontier, verdict};
pub use sentence::sentence;
