//! What can be reached in a heap, worked out by the tracer alone. No collector shares this code.

mod blame;
mod checker;
mod graph;
mod history;
mod inspection;
mod missed_pointer;
mod run_checker;

pub use blame::{Action, Blame, Damage, blame};
pub use checker::{Fault, FoundFault, HeapState};
pub use graph::{HeapGraph, Link, Root};
pub use history::{History, Incident};
pub use inspection::{Inspection, Usage};
pub use missed_pointer::{Cause, MissedPointer};
pub use run_checker::RunChecker;
