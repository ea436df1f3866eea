//! The choices that shape an executable.

use crate::Dialect;
use garter_runtime::abi::{Collector, Layout, Value};

#[derive(Clone, Debug)]
pub struct Options {
    pub purpose: Purpose,
    pub dialect: Dialect,
    pub layout: Layout,
    pub collector: Collector,
    /// `None` lets the heap grow.
    pub heap_words: Option<u64>,
    pub gc_stress: bool,
    pub gc_log: bool,
    pub inputs: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Run once and thrown away, so it needs no DWARF.
    Run,
    /// Kept as a file, with DWARF for other debuggers.
    Build,
    /// With DWARF, a step counter and the tables that the tracer reads.
    Trace,
}
