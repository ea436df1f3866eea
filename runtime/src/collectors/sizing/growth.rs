//! How large a heap should be, when `--heap` does not say.
//!
//! `factor` is a plan's space factor. A result of `None` means that the heap should not grow.

use super::stress;
use crate::abi::memory_map::MAX_GROWN_HEAP_WORDS;
use crate::heap::{Heap, roots};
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

/// The size at which `needed_words` more will fit, with free room in proportion to the work of the
/// next collection. Collecting then takes linear time overall.
pub fn after_collection(heap: &Heap, needed_words: u64, factor: u64) -> Option<u64> {
    let (live, size) = (live_words(heap, needed_words), heap.size_words());
    let wanted = if TRACED && state!(collections).get() <= WATCHABLE_COLLECTIONS {
        if live * factor * 4 <= size * 3 {
            return None;
        }
        (live * factor * 3 / 2).next_multiple_of(WATCHABLE_WORDS)
    } else {
        let floor = if stress::is_on() { 0 } else { (WORKING_WORDS * factor).min(size * 2) };
        floor.max(live * (2 + factor) + roots::stack_words() * factor)
    };
    to_at_least(heap, needed_words, wanted)
}

/// Grows by an eighth or more, since a little at every collection would only cost system calls.
pub fn to_at_least(heap: &Heap, needed_words: u64, wanted: u64) -> Option<u64> {
    let size = heap.size_words();
    if wanted > size {
        within_limits(heap, needed_words, wanted.max(size + size / 8))
    } else {
        None
    }
}

/// For when enough words are free, but not side by side.
pub fn for_a_longer_run(heap: &Heap, needed_words: u64, factor: u64) -> Option<u64> {
    let wanted = heap.size_words() * 5 / 4 + needed_words.min(MAX_GROWN_HEAP_WORDS) * factor;
    within_limits(heap, needed_words, wanted)
}

/// What a collection has kept, and the object that is about to be allocated.
pub fn live_words(heap: &Heap, needed_words: u64) -> u64 {
    heap.used_words() + needed_words.min(MAX_GROWN_HEAP_WORDS)
}

fn within_limits(heap: &Heap, needed_words: u64, wanted: u64) -> Option<u64> {
    let can_fit = heap.used_words() + needed_words <= MAX_GROWN_HEAP_WORDS;
    let words = wanted.min(MAX_GROWN_HEAP_WORDS);
    (config().fixed_heap().is_none() && can_fit && words > heap.size_words()).then_some(words)
}
