//! Keeps the table of births right under a collector that says nothing of what it moves or frees.
//!
//! During a collection this is a guess, for the picture's sake: a header that is poked is taken to
//! begin a copy of the object whose header was peeked last. Afterwards the audit knows for certain.

use super::audit::Survivors;
use super::ledger::{self, birth_half, line};
use crate::abi::memory_map::{BIRTHS, HEAP, entry_for};
use crate::abi::{Address, Birth};
use crate::heap::{Object, note_written};
use crate::machine::TRACED;
use crate::machine::memory::{Variable, slot, state};
use core::ops::Range;

pub fn at_baseline(object: Address) -> Birth {
    let half = |index| ledger::birth_half_at_baseline(object.plus_words(index));
    if TRACED { Birth { site: half(0) & !Birth::HAS_MOVED, serial: half(1) } } else { Birth::NONE }
}

/// The original stays, marked as having moved, for as long as nothing is put over it.
pub fn copy(from: Address, to: Range<Address>) {
    let birth = birth(from).get();
    if birth.site & 1 == 1 {
        set(from, Birth { site: birth.site | Birth::HAS_MOVED, ..birth });
        evict(to.clone());
        set(to.start, Birth { site: birth.site & !Birth::HAS_MOVED, ..birth });
        let owner = ledger::index(to.start) + 1;
        ledger::words(to).for_each(|word| line(word).update(|line| ledger::Line { owner, ..line }));
    }
}

/// Whether `word` belongs to a marked object other than `mover` that has not moved. No right copy goes
/// there, but a collector that threads pointers parks headers in such words.
pub fn is_settled_part(word: Address, mover: Address) -> bool {
    ledger::owner_of(word).is_some_and(|owner| {
        let is_marked = slot(owner.plus_words(1)).get().0 & 1 == 1;
        owner != mover
            && is_born(owner)
            && is_marked
            && birth(owner).get().site & Birth::HAS_MOVED == 0
    })
}

/// Whatever objects have a word in `block` are no more.
#[inline(always)]
pub fn evict(block: Range<Address>) {
    if !TRACED {
        return;
    }
    let covering =
        ledger::owner_of(block.start).filter(|&owner| Object::at(owner).end() > block.start);
    for object in
        covering.into_iter().chain(ledger::words(block.clone())).filter(|&word| is_born(word))
    {
        if birth(object).get().site & Birth::HAS_MOVED == 0 {
            state!(spaces.used_offset).update(|used| used.wrapping_sub(words_of(object)));
        }
        set(object, Birth::NONE);
    }
    let first = covering.unwrap_or(block.start);
    note_written(entry_for(BIRTHS, first), block.end.words_from(first).div_ceil(2) + 1);
}

/// After a collection. Returns the words that objects now take.
pub fn renew(survivors: &Survivors, frees_garbage: bool) -> u64 {
    let mut used_words = state!(user.audit.live_words).get();
    if !TRACED {
        return used_words;
    }
    for object in ledger::words(HEAP..state!(user.extent).get()).filter(|&word| is_born(word)) {
        let end = object.plus_words(words_of(object)).min(super::heap().end());
        let is_gone = frees_garbage
            || birth(object).get().site & Birth::HAS_MOVED != 0
            || ledger::words(object..end).any(ledger::may_be_live);
        if is_gone { birth(object).set(Birth::NONE) } else { used_words += words_of(object) }
    }
    survivors.iter().for_each(|survivor| birth(survivor.new).set(survivor.birth));
    used_words
}

pub fn is_born(word: Address) -> bool {
    birth_half(word).get() & 1 == 1
}

fn words_of(object: Address) -> u64 {
    Object::at(object).words()
}

fn set(object: Address, new: Birth) {
    ledger::preserve(object);
    ledger::preserve(object.plus_words(1));
    birth(object).set(new);
}

fn birth(object: Address) -> Variable<Birth> {
    Variable::at(entry_for(BIRTHS, object))
}
