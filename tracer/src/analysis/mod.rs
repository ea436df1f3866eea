//! What can be reached in a heap, worked out by the tracer alone. No collector shares this code.

mod blame;
mod checker;
mod graph;
mod history;
mod inspection;
mod neglect;
mod run_checker;

pub use blame::{Blame, Charge, Deed, blame};
pub use checker::{Conviction, Fault, Witness};
pub use graph::{HeapGraph, Link, Root};
pub use history::{History, Incident};
pub use inspection::{Inspection, Usage};
pub use neglect::{Cause, Neglect};
pub use run_checker::RunChecker;
