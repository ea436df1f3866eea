//! How large a heap should be, when `--heap` does not say.

use crate::abi::memory_map::{MAX_GROWN_HEAP_WORDS, STACK_BOTTOM};
use crate::heap::Heap;
use crate::machine::TRACED;
use crate::machine::memory::{config, state};

/// Fits in a processor's cache along with its side tables.
const WORKING_WORDS: u64 = 64 << 10;
/// One row on an 80-column screen.
const WATCHABLE_WORDS: u64 = 12;
/// After this many collections nobody is watching each one, and speed matters more.
const WATCHABLE_COLLECTIONS: u64 = 8;

pub fn initial_words() -> u64 {
    config().fixed_heap().unwrap_or(if TRACED { WATCHABLE_WORDS } else { WORKING_WORDS })
}

/// The size at which `needed_words` more will fit, with room enough that the next collection is
/// paid for by the allocation before it. Collecting then takes linear time overall.
pub fn wanted_words(heap: &Heap, needed_words: u64) -> u64 {
    if config().fixed_heap().is_some() {
        return heap.size_words();
    }
    let live = heap.used_words() + needed_words;
    let watched = TRACED && state!(collections).get() <= WATCHABLE_COLLECTIONS;
    let wanted = if watched {
        if live * 4 <= heap.size_words() * 3 {
            0
        } else {
            (live * 3 / 2).next_multiple_of(WATCHABLE_WORDS)
        }
    } else {
        let stack_words = STACK_BOTTOM.words_from(state!(entry_rsp).get());
        let floor = if config().stress != 0 { 0 } else { WORKING_WORDS.min(heap.size_words() * 2) };
        floor.max(live * 3 + stack_words)
    };
    wanted.min(MAX_GROWN_HEAP_WORDS).max(heap.size_words())
}
