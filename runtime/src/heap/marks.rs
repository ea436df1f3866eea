//! Mark bits and forwarding addresses: side tables in the bare layout, the GC word in the headed.

use super::Object;
use crate::abi::memory_map::{FORWARDS, HEAP, entry_for, mark_bit};
use crate::abi::{Address, Layout};
use crate::machine::LAYOUT;
use crate::machine::memory::Variable;

impl Object {
    #[inline(always)]
    pub fn is_marked(self) -> bool {
        let (word, bit) = self.mark_bit();
        word.get() & bit != 0
    }

    #[inline(always)]
    pub fn mark(self) {
        let (word, bit) = self.mark_bit();
        word.update(|word| word | bit);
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

    /// Forgets the mark and the forwarding address, ready for the next collection.
    #[inline(always)]
    pub fn unmark(self) {
        match LAYOUT {
            Layout::Bare => {
                let (word, bit) = self.mark_bit();
                word.update(|word| word & !bit);
                self.forward_entry().set(0);
            }
            Layout::Headed => self.gc_word().set(0),
        }
    }

    #[inline(always)]
    fn mark_bit(self) -> (Variable<u64>, u64) {
        match LAYOUT {
            Layout::Bare => {
                let (word, bit) = mark_bit(self.address());
                (Variable::at(word), bit)
            }
            Layout::Headed => (self.gc_word(), 1),
        }
    }

    #[inline(always)]
    fn gc_word(self) -> Variable<u64> {
        Variable::at(self.address().plus_words(1))
    }

    #[inline(always)]
    fn forward_entry(self) -> Variable<u32> {
        Variable::at(entry_for(FORWARDS, self.address()))
    }
}

/// The first marked object in `from..top`. An object must start at `from`.
#[inline(always)]
pub fn next_marked(mut from: Address, top: Address) -> Option<Object> {
    while from < top {
        let object = Object::at(from);
        match LAYOUT {
            Layout::Headed if object.is_marked() => return Some(object),
            Layout::Headed => from = object.end(),
            // A table word speaks for 64 heap words, so garbage is passed without being read.
            Layout::Bare => {
                let (word, bit) = object.mark_bit();
                let ahead = word.get() >> bit.trailing_zeros();
                if ahead != 0 {
                    return Some(Object::at(from.plus_words(ahead.trailing_zeros().into())));
                }
                from = from.plus_words((64 - bit.trailing_zeros()).into());
            }
        }
    }
    None
}
