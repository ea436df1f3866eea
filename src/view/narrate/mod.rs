//! Words for a state: how values and places are written, and one plain sentence for each step.

mod blame;
mod collector;
mod damage;
mod fault;
mod names;
mod nepotism;
mod notes;
mod program;
mod reachability;
mod sentence;
mod spaces;
mod tables;
mod user_collector;
mod words;

pub use blame::{FaultReport, fault_report};
pub use fault::fault;
pub use names::{Names, OPTIMISED_OUT, registers};
pub use nepotism::nepotism;
pub use notes::Notes;
pub use reachability::{dependants, frontier, verdict, why};
pub use sentence::sentence;
pub use tables::{HIDDEN_BY_QUIZ, Line, Role, table_lines};
pub use words::word_meaning;
