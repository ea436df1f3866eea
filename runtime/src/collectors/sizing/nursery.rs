//! The generational collector's policy: the sizes of its nursery and its heap, and when a collection
//! is major.

use super::growth::{self, WORKING_WORDS};
use super::stress;
use crate::collectors::plan::Extent;
use crate::heap::{Heap, roots};

/// Each word of the nursery needs a word of reserve.
pub const SPACE_FACTOR: u64 = 2;

/// The nursery doubles, up to this, while more than one word in [`SURVIVAL`] outlives a collection.
const LARGEST_NURSERY_WORDS: u64 = 3 << 19;
const SURVIVAL: u64 = 32;

pub struct NurseryPolicy {
    /// A small nursery stays in the cache; a large one gives objects time to die.
    target_words: u64,
    /// What the old objects may grow to before the next major collection.
    old_limit_words: u64,
}

impl NurseryPolicy {
    pub const fn new() -> NurseryPolicy {
        NurseryPolicy { target_words: WORKING_WORDS, old_limit_words: 0 }
    }

    /// Whether to run a major collection though a minor one is possible.
    pub fn prefers_major(&self, heap: &Heap, nursery_words: u64) -> bool {
        self.is_too_small(heap, nursery_words) || stress::is_major_due()
    }

    /// How many of the free words go to the next nursery. If a reserve would leave it too few, it
    /// gets them all, and the next collection will be major.
    pub fn nursery_words(&self, heap: &Heap, free_words: u64) -> u64 {
        let with_reserve = (free_words / 2).min(self.preferred_words(heap));
        if self.is_too_small(heap, with_reserve) { free_words } else { with_reserve }
    }

    /// To be called after each minor collection.
    pub fn note_promoted(&mut self, words: u64) {
        if words * SURVIVAL > self.target_words {
            self.target_words = LARGEST_NURSERY_WORDS.min(2 * self.target_words);
        }
    }

    /// Only a whole collection shows how much is live.
    pub fn larger_size(&mut self, heap: &Heap, needed_words: u64, extent: Extent) -> Option<u64> {
        if is_sized_for_watching(heap) {
            return match extent {
                Extent::Whole => growth::after_collection(heap, needed_words, SPACE_FACTOR),
                Extent::Partial => None,
            };
        }
        if extent == Extent::Whole {
            // The more is live, the longer a major collection takes, so the rarer it should be.
            let live = growth::live_words(heap, needed_words);
            self.old_limit_words = live + (live / 2).max((2 * live).min(LARGEST_NURSERY_WORDS));
        }
        let wanted = self.old_limit_words + SPACE_FACTOR * self.ideal_words();
        growth::to_at_least(heap, needed_words, wanted)
    }

    /// Whether a nursery of this size is too small to be worth a minor collection.
    fn is_too_small(&self, heap: &Heap, nursery_words: u64) -> bool {
        nursery_words * 2 < self.preferred_words(heap).max(4)
    }

    fn preferred_words(&self, heap: &Heap) -> u64 {
        let most = heap.size_words() / if is_sized_for_watching(heap) { 3 } else { 2 };
        self.ideal_words().min(most)
    }

    /// Every minor collection reads the whole stack, so a deep one needs a nursery to match.
    fn ideal_words(&self) -> u64 {
        self.target_words.max(roots::stack_words())
    }
}

/// In a small heap or under stress, a clear picture matters more than speed.
fn is_sized_for_watching(heap: &Heap) -> bool {
    heap.size_words() < 2 * WORKING_WORDS || stress::is_on()
}
