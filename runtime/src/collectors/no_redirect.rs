//! Mark-compact without its third phase. It is wrong on purpose: objects move, and the pointers to
//! them keep the old addresses.

use super::mark_compact::{compact, forward, mark, rewind};
use super::phases::Collection;
use super::plan::{Extent, Plan, Request};
use crate::heap::Heap;
use crate::machine::memory::Refused;

pub struct NoRedirect;

impl Plan for NoRedirect {
    fn collect(&mut self, heap: &mut Heap, _request: Request) -> Result<Extent, Refused> {
        let (collection, end) = (Collection::begin(heap), heap.top());
        mark(&collection, heap)?;
        let new_end = forward(&collection, heap, end);
        compact(&collection, heap, end);
        rewind(heap, new_end);
        collection.finish(heap);
        Ok(Extent::Whole)
    }
}

impl NoRedirect {
    pub const fn new() -> NoRedirect {
        NoRedirect
    }
}
