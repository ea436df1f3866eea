//! What can be reached in a heap, worked out by the tracer alone. No collector shares this code.

mod graph;
mod history;
mod inspection;

pub use graph::{HeapGraph, Link, Root};
pub use history::{History, Incident};
pub use inspection::{Inspection, Usage};
