//! Mark bits and forwarding addresses: side tables in the bare layout, the GC word in the headed.
//! The table of marks is kept in both, since it finds the marked objects without reading the garbage.

use super::{Heap, Object};
use crate::abi::memory_map::{FLAGS, HEAP, MARKS, forward_entry, mark_bit};
use crate::abi::{Address, Layout};
use crate::machine::LAYOUT;
use crate::machine::memory::{Refused, Region, Variable, state, zero_bytes};

/// A spare bit for each heap word. Only one collector runs, so there is only one table.
pub struct WordFlags(Region);

impl Object {
    #[inline(always)]
    pub fn is_marked(self) -> bool {
        match LAYOUT {
            Layout::Bare => is_set(MARKS, self.address()),
            Layout::Headed => self.gc_word().get() & 1 != 0,
        }
    }

    #[inline(always)]
    pub fn mark(self) {
        set(MARKS, self.address(), true);
        if LAYOUT == Layout::Headed {
            self.gc_word().update(|word| word | 1);
        }
        if state!(tally.is_kept).get() != 0 {
            state!(tally.marked_words).update(|words| words + self.words());
        }
    }

    /// Where a marked object is going, once [`Object::forward_to`] has said.
    #[inline(always)]
    pub fn forwarding_address(self) -> Address {
        match LAYOUT {
            Layout::Bare => HEAP.plus_words(u64::from(self.forward_entry().get()).wrapping_sub(1)),
            Layout::Headed => Address(self.gc_word().get() & !1),
        }
    }

    #[inline(always)]
    pub fn forward_to(self, to: Address) {
        match LAYOUT {
            Layout::Bare => self.forward_entry().set(to.words_from(HEAP) as u32 + 1),
            Layout::Headed => self.gc_word().update(|word| word & 1 | to.0),
        }
    }

    /// Ready for the next collection.
    #[inline(always)]
    pub fn unmark(self) {
        set(MARKS, self.address(), false);
        if LAYOUT == Layout::Headed {
            self.gc_word().set(0);
        }
    }

    /// For a collector that has used [`Object::forward_to`].
    #[inline(always)]
    pub fn take_forwarding_address(self) -> Address {
        let to = self.forwarding_address();
        if LAYOUT == Layout::Bare {
            self.forward_entry().set(0);
        }
        to
    }

    #[inline(always)]
    fn gc_word(self) -> Variable<u64> {
        Variable::at(self.address().plus_words(1))
    }

    #[inline(always)]
    fn forward_entry(self) -> Variable<u32> {
        Variable::at(forward_entry(self.address()))
    }
}

/// A table word speaks for 64 heap words, so garbage is passed without being read.
#[inline(always)]
pub fn marked_objects(end: Address) -> impl Iterator<Item = Object> {
    let (mut next, mut bits, last) = (0, 0u64, end.words_from(HEAP).div_ceil(64));
    core::iter::from_fn(move || {
        while bits == 0 {
            bits = (next < last).then(|| Variable::at(MARKS.plus_words(next)).get())?;
            next += 1;
        }
        let word = (next - 1) * 64 + u64::from(bits.trailing_zeros());
        bits &= bits - 1;
        Some(Object::at(HEAP.plus_words(word)))
    })
}

impl WordFlags {
    pub const fn new() -> WordFlags {
        WordFlags(Region::new(FLAGS))
    }

    pub fn cover(&mut self, heap: &Heap) -> Result<(), Refused> {
        self.0.cover(heap.size_words().div_ceil(64) * 8)
    }

    pub fn clear(&mut self, heap: &Heap) {
        zero_bytes(FLAGS, heap.size_words().div_ceil(8));
    }

    pub fn get(&self, word: Address) -> bool {
        is_set(FLAGS, word)
    }

    /// Returns what it was.
    #[inline(always)]
    pub fn replace(&mut self, word: Address, flag: bool) -> bool {
        let was = is_set(FLAGS, word);
        set(FLAGS, word, flag);
        was
    }
}

#[inline(always)]
fn is_set(table: Address, word: Address) -> bool {
    let (bits, bit) = locate(table, word);
    bits.get() & bit != 0
}

#[inline(always)]
fn set(table: Address, word: Address, flag: bool) {
    let (bits, bit) = locate(table, word);
    bits.update(|bits| if flag { bits | bit } else { bits & !bit });
}

#[inline(always)]
fn locate(table: Address, word: Address) -> (Variable<u64>, u64) {
    let (in_marks, bit) = mark_bit(word);
    (Variable::at(table.plus_words(in_marks.words_from(MARKS))), bit)
}
