//! The choices that shape an executable.

use crate::{Dialect, UserCollector};
use garter_runtime::abi::{Collector, Geometry, Layout, Machine, Value};

#[derive(Clone, Debug)]
pub struct Options {
    pub purpose: Purpose,
    /// What is to execute it, which makes no difference to the executable.
    pub machine: Machine,
    pub dialect: Dialect,
    pub layout: Layout,
    pub collector: Collector,
    /// With [`Collector::User`], which also needs the headed layout and a fixed heap.
    pub user_collector: Option<UserCollector>,
    /// Whether its faults will be explained by going back over the run, and so need no message.
    pub is_supervised: bool,
    /// `None` lets the heap grow.
    pub heap_words: Option<u64>,
    pub gc_stress: bool,
    pub gc_log: bool,
    pub inputs: Vec<Value>,
    pub geometry: Geometry,
    /// Whether to count and time what the collector does, for a comparison.
    pub keeps_tally: bool,
    pub optimises: bool,
    /// The names of passes that are switched off.
    pub left_out: Vec<&'static str>,
    /// Whether to check the result of each pass, and each allocation of registers.
    pub verifies: bool,
}

impl Options {
    /// With every choice at its default.
    pub fn new(purpose: Purpose, dialect: Dialect) -> Options {
        let (layout, collector, geometry) =
            (dialect.default_layout(), Collector::MarkCompact, Geometry::default());
        Options {
            purpose,
            machine: Machine::Auto,
            dialect,
            layout,
            collector,
            user_collector: None,
            is_supervised: false,
            heap_words: None,
            gc_stress: false,
            gc_log: false,
            inputs: Vec::new(),
            geometry,
            keeps_tally: false,
            optimises: false,
            left_out: Vec::new(),
            verifies: cfg!(debug_assertions),
        }
    }

    pub fn with_user_collector(self, collector: UserCollector, heap_words: u64) -> Options {
        let (user_collector, heap_words) = (Some(collector), Some(heap_words));
        Options {
            collector: Collector::User,
            layout: Layout::Headed,
            user_collector,
            heap_words,
            ..self
        }
    }

    pub(crate) fn optimises_with(&self, pass: &str) -> bool {
        !self.left_out.contains(&pass)
    }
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
