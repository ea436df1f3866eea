//! What can be reached in a heap, worked out by the tracer alone. No collector shares this code.

mod checker;
mod graph;
mod history;
mod inspection;

pub use checker::{Conviction, Fault, Witness, check_run};
pub use graph::{HeapGraph, Link, Root};
pub use history::{History, Incident};
pub use inspection::{Inspection, Usage};
