//! Keeps each object's [`Birth`] with it, so that the debugger knows it after a move.

use crate::abi::memory_map::{BIRTHS, entry_for};
use crate::abi::{Address, Birth, MIN_OBJECT_WORDS};
use crate::machine::TRACED;
use crate::machine::memory::{Variable, zero_bytes};
use core::ops::Range;

/// The object at `from` is now at `to`, over whatever was there.
#[inline(always)]
pub fn transfer(from: Address, to: Address, words: u64) {
    if TRACED {
        let birth = Variable::<Birth>::at(entry_for(BIRTHS, from));
        let moved = birth.get();
        birth.set(Birth::NONE);
        if words > MIN_OBJECT_WORDS {
            erase(to, to.plus_words(words));
        }
        Variable::at(entry_for(BIRTHS, to)).set(moved);
    }
}

/// The objects in `words` are no more.
#[inline(always)]
pub fn release(words: Range<Address>) {
    if !words.is_empty() {
        erase(words.start, words.end);
    }
}

#[inline(always)]
fn erase(from: Address, to: Address) {
    if TRACED {
        zero_bytes(entry_for(BIRTHS, from), to.words_from(from) * 4);
    }
}
