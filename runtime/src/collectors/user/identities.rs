//! Keeps the table of births right under a collector that says nothing of what it moves or frees.
//!
//! During a collection this is a guess, which only the debugger's picture uses: a header that is
//! poked is taken to begin a copy of the object whose header was peeked last. After the collection,
//! the table is rebuilt from what the audit found.

use super::addresses::heap;
use super::survivors::Survivors;
use super::word_table::{self, birth_half, record};
use crate::abi::memory_map::{BIRTHS, HEAP, entry_for};
use crate::abi::{Address, Birth};
use crate::heap::Object;
use crate::machine::TRACED;
use crate::machine::memory::{Variable, slot, state};
use core::ops::Range;

pub fn at_baseline(object: Address) -> Birth {
    let half = |index| word_table::birth_half_at_baseline(object.plus_words(index));
    if TRACED { Birth { site: half(0) & !Birth::HAS_MOVED, serial: half(1) } } else { Birth::NONE }
}

/// Gives the copy the original's birth. The original is flagged as moved, until it is overwritten.
pub fn copy(from: Address, to: Range<Address>) {
    let birth = birth(from).get();
    if birth.site & 1 == 1 {
        set(from, Birth { site: birth.site | Birth::HAS_MOVED, ..birth });
        forget_objects_in(to.clone());
        set(to.start, Birth { site: birth.site & !Birth::HAS_MOVED, ..birth });
        let owner = word_table::index(to.start) + 1;
        word_table::words(to)
            .for_each(|word| record(word).update(|record| word_table::Record { owner, ..record }));
    }
}

/// Whether `word` belongs to a marked object other than `mover` that has not moved. A header written
/// there does not begin a copy: a collector that threads pointers stores headers in such words.
pub fn is_in_unmoved_object(word: Address, mover: Address) -> bool {
    word_table::owner_of(word).is_some_and(|owner| {
        let is_marked = slot(owner.plus_words(1)).get().0 & 1 == 1;
        owner != mover
            && starts_object(owner)
            && is_marked
            && birth(owner).get().site & Birth::HAS_MOVED == 0
    })
}

/// Removes the birth of every object that has a word in `block`.
#[inline(always)]
pub fn forget_objects_in(block: Range<Address>) {
    if !TRACED {
        return;
    }
    let covering =
        word_table::owner_of(block.start).filter(|&owner| Object::at(owner).end() > block.start);
    for object in covering
        .into_iter()
        .chain(word_table::words(block.clone()))
        .filter(|&word| starts_object(word))
    {
        if birth(object).get().site & Birth::HAS_MOVED == 0 {
            state!(spaces.used_offset).update(|used| used.wrapping_sub(words_of(object)));
        }
        set(object, Birth::NONE);
    }
}

/// After a collection. Returns the words that objects now take.
pub fn rebuild(survivors: &Survivors, frees_garbage: bool) -> u64 {
    let mut used_words = state!(user.audit.live_words).get();
    if !TRACED {
        return used_words;
    }
    for object in
        word_table::words(HEAP..state!(user.extent).get()).filter(|&word| starts_object(word))
    {
        let end = object.plus_words(words_of(object)).min(heap().end());
        let is_gone = frees_garbage
            || birth(object).get().site & Birth::HAS_MOVED != 0
            || word_table::words(object..end).any(word_table::may_be_live);
        if is_gone { birth(object).set(Birth::NONE) } else { used_words += words_of(object) }
    }
    survivors.iter().for_each(|survivor| birth(survivor.new).set(survivor.birth));
    used_words
}

pub fn starts_object(word: Address) -> bool {
    birth_half(word).get() & 1 == 1
}

fn words_of(object: Address) -> u64 {
    Object::at(object).words()
}

fn set(object: Address, new: Birth) {
    word_table::save_baseline_value(object);
    word_table::save_baseline_value(object.plus_words(1));
    birth(object).set(new);
}

fn birth(object: Address) -> Variable<Birth> {
    Variable::at(entry_for(BIRTHS, object))
}
