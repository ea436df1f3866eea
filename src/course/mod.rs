//! The tools that judge collectors: `check`, `fuzz`, `grade` and `compare`.

pub(crate) mod compare;
pub(crate) mod exam;
pub(crate) mod examine;
pub mod fuzz;
pub(crate) mod grade;
