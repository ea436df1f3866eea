//! What can be reached in a heap, worked out by the tracer alone. No collector shares this code.

mod action;
mod blame;
mod checker;
mod graph;
mod history;
mod inspection;
mod missed_pointer;
mod run_checker;
#[cfg(test)]
mod tests;

pub use action::Action;
pub use blame::{Blame, Damage, blame};
pub use checker::{Fault, FoundFault, HeapState};
pub use graph::{HeapGraph, Link, Root, Usage};
pub use history::{History, Incident};
pub use inspection::Inspection;
pub use missed_pointer::{Cause, MissedPointer};
pub use run_checker::RunChecker;
