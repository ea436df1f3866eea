//! What can be reached in a heap, worked out by the tracer alone. No collector shares this code.

mod graph;

pub use graph::{HeapGraph, Link, Root};
