//! What every built-in collector provides, and the answers that it can give.

use super::sizing::growth;
use crate::abi::{Address, Value};
use crate::heap::Heap;
use crate::machine::memory::Refused;

/// A collector, with the way that it divides the heap.
pub trait Plan {
    fn collect(&mut self, heap: &mut Heap, request: Request) -> Result<Extent, Refused>;

    /// Gives the program a run of at least `words`, if there is one.
    /// By default, its current run is the only one.
    fn refill(&mut self, heap: &mut Heap, words: u64) -> Result<Room, Refused> {
        Ok(Room::in_current_run(heap, words))
    }

    /// Starts to use the words that the heap has grown by. For a new heap, `old_words` is zero.
    /// By default, they lengthen the program's run.
    fn adopt(&mut self, heap: &mut Heap, _old_words: u64) -> Result<(), Refused> {
        heap.set_run(heap.top()..heap.end());
        Ok(())
    }

    /// The program has just replaced `old` in `slot`, with a word of at least the barrier's floor.
    fn barrier(&mut self, _heap: &mut Heap, _slot: Address, _old: Value) -> Result<(), Refused> {
        Ok(())
    }

    /// If not, `--gc-stress` and the program's own requests for a collection are ignored.
    fn can_collect(&self) -> bool {
        true
    }

    /// How many words of heap it takes to hold one word of objects.
    fn space_factor(&self) -> u64 {
        1
    }

    /// How many of the heap's words can hold objects at the same time.
    fn usable_words(&self, heap: &Heap) -> u64 {
        heap.size_words()
    }

    /// The size to grow to after a collection, or `None` if the heap should stay as it is.
    fn larger_size(&mut self, heap: &Heap, needed_words: u64, _extent: Extent) -> Option<u64> {
        growth::after_collection(heap, needed_words, self.space_factor())
    }
}

/// The kind of collection that a plan is asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Request {
    /// The plan may choose a partial collection.
    Any,
    Whole,
}

/// The kind of collection that took place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// It freed all the garbage that this collector can find.
    Whole,
    /// A whole collection might free more.
    Partial,
}

/// Whether the program now has a run that is long enough.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Room {
    Found,
    NotFound,
}

impl Room {
    pub fn in_current_run(heap: &Heap, words: u64) -> Room {
        if words <= heap.run_words() { Room::Found } else { Room::NotFound }
    }
}
