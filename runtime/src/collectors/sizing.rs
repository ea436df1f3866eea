//! How large a heap should be, when `--heap` does not say. `factor` is a plan's space factor.

use crate::abi::memory_map::{MAX_GROWN_HEAP_WORDS, STACK_BOTTOM};
use crate::heap::Heap;
use crate::machine::TRACED;
use crate::machine::memory::{config, state};

/// Fits in a processor's cache along with its side tables.
pub const WORKING_WORDS: u64 = 64 << 10;
/// One row on an 80-column screen.
const WATCHABLE_WORDS: u64 = 12;
/// After this many collections nobody is watching each one, and speed matters more.
const WATCHABLE_COLLECTIONS: u64 = 8;

pub fn initial_words(factor: u64) -> u64 {
    config().fixed_heap().unwrap_or(if TRACED { WATCHABLE_WORDS } else { WORKING_WORDS * factor })
}

/// The size at which `needed_words` more will fit, with room enough that the next collection is
/// paid for by the allocation before it. Collecting then takes linear time overall.
pub fn wanted_words(heap: &Heap, needed_words: u64, factor: u64) -> u64 {
    let (live, size) =
        (heap.used_words() + needed_words.min(MAX_GROWN_HEAP_WORDS), heap.size_words());
    let wanted = if TRACED && state!(collections).get() <= WATCHABLE_COLLECTIONS {
        if live * factor * 4 <= size * 3 {
            0
        } else {
            (live * factor * 3 / 2).next_multiple_of(WATCHABLE_WORDS)
        }
    } else {
        let floor = if config().stress != 0 { 0 } else { (WORKING_WORDS * factor).min(size * 2) };
        floor.max(live * (2 + factor) + stack_words() * factor)
    };
    worthwhile(heap, needed_words, wanted)
}

/// Growing by a little at every collection would only cost system calls.
pub fn worthwhile(heap: &Heap, needed_words: u64, wanted: u64) -> u64 {
    let size = heap.size_words();
    within_limits(heap, needed_words, if wanted > size { wanted.max(size + size / 8) } else { 0 })
}

/// For when enough words are free, but not side by side.
pub fn words_for_a_larger_run(heap: &Heap, needed_words: u64, factor: u64) -> u64 {
    within_limits(
        heap,
        needed_words,
        heap.size_words() * 5 / 4 + needed_words.min(MAX_GROWN_HEAP_WORDS) * factor,
    )
}

pub fn stack_words() -> u64 {
    let rsp = state!(entry_rsp).get();
    if rsp.0 == 0 { 0 } else { STACK_BOTTOM.words_from(rsp) }
}

fn within_limits(heap: &Heap, needed_words: u64, wanted: u64) -> u64 {
    let is_hopeless = heap.used_words() + needed_words > MAX_GROWN_HEAP_WORDS;
    if config().fixed_heap().is_some() || is_hopeless {
        0
    } else {
        wanted.min(MAX_GROWN_HEAP_WORDS)
    }
}
