//! No collector at all: garbage stays, and a full heap can only grow.

use super::plan::{Extent, Plan, Request};
use crate::heap::Heap;
use crate::machine::memory::Refused;

pub struct NoCollector;

impl Plan for NoCollector {
    /// Trying again would free no more, so this counts as a whole collection.
    fn collect(&mut self, _heap: &mut Heap, _request: Request) -> Result<Extent, Refused> {
        Ok(Extent::Whole)
    }

    fn can_collect(&self) -> bool {
        false
    }
}

impl NoCollector {
    pub const fn new() -> NoCollector {
        NoCollector
    }
}
