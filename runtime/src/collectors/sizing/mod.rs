//! Policy: when to collect, which kind of collection to run, and how large to make things.
//!
//! Nothing here changes the heap. These choices affect only how much time and memory a run takes.

pub mod growth;
pub mod headroom;
pub mod nursery;
pub mod pacing;
pub mod stress;
