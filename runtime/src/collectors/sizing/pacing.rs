//! The incremental collector's policy: when marking starts, and how much is marked in each turn.

use super::stress;
use crate::heap::Heap;

/// The program allocates this part of the heap between turns, up to the most words.
const TURNS_A_HEAP: u64 = 64;
const LONGEST_TURN_WORDS: u64 = 4096;
/// The heap is nearly full when less than one word in this many is free.
const NEARLY_FULL: u64 = 8;

pub struct Pacing {
    /// Words to scan for each word allocated, so that marking ends before the heap is full.
    scan_rate: u64,
    /// Words in use after the last sweep.
    surviving_words: u64,
    last_sweep_freed_nothing: bool,
}

/// How much the program may allocate before the collector's next turn.
pub fn turn_words(heap: &Heap, needed_words: u64) -> u64 {
    needed_words.max((heap.size_words() / TURNS_A_HEAP).min(LONGEST_TURN_WORDS))
}

impl Pacing {
    pub const fn new() -> Pacing {
        Pacing { scan_rate: 0, surviving_words: 0, last_sweep_freed_nothing: false }
    }

    /// Marking starts when two thirds of the room that the last sweep left is used. But a nearly full
    /// heap that had no garbage then would be marked again and again, for less room each time.
    pub fn is_marking_due(&self, heap: &Heap, needed_words: u64) -> bool {
        let room = heap.size_words() - self.surviving_words;
        let is_futile = self.last_sweep_freed_nothing && room * NEARLY_FULL < heap.size_words();
        let new_words = (heap.used_words() + needed_words).saturating_sub(self.surviving_words);
        stress::is_on() || !is_futile && new_words * 3 > room * 2
    }

    /// How many words to scan before the program allocates `turn_words`.
    pub fn scan_words(&self, turn_words: u64) -> u64 {
        turn_words.saturating_mul(self.scan_rate).max(1)
    }

    pub fn note_marking_began(&mut self, heap: &Heap) {
        let free_words = heap.size_words() - heap.used_words();
        self.scan_rate = heap.used_words().div_ceil(free_words.max(1));
    }

    pub fn note_swept(&mut self, heap: &Heap, words_used_before: u64) {
        self.surviving_words = heap.used_words();
        self.last_sweep_freed_nothing = self.surviving_words == words_used_before;
    }
}
