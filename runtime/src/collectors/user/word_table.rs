//! A record for each heap word, which the collector cannot see: what the word held, which object it
//! belongs to, and when it was last known to be live.
//!
//! A baseline is a moment when the heap was known to be right. A walk is one pass of the audit over
//! the reachable objects. Both are numbered, so a new one makes old records out of date at no cost.

use crate::abi::memory_map::{BIRTHS, HEAP, LEDGER, entry_for};
use crate::abi::{Address, Value};
use crate::machine::TRACED;
use crate::machine::memory::{Refused, Region, Variable, slot, state};

/// A record of zeros describes a word that was never used, so the table needs no setting up.
#[derive(Clone, Copy)]
pub struct Record {
    /// What the word and its entry among the births held at the baseline numbered `baseline`.
    pub old_word: Value,
    pub old_birth: u32,
    pub baseline: u32,
    /// The walk that found it live, or since which it was allocated.
    pub live_in: u32,
    /// The index of the object that it was last a part of, plus one.
    pub owner: u32,
    /// For an object's first word: the last walk that visited it, and where that found it.
    pub visited_in: u32,
    pub new_index: u32,
}

pub fn open(heap_words: u64) -> Result<(), Refused> {
    state!(user.audit.walk).set(1);
    Region::new(LEDGER).cover(heap_words * size_of::<Record>() as u64)
}

#[inline(always)]
pub fn record(word: Address) -> Variable<Record> {
    Variable::at(LEDGER.plus_bytes((word.words_from(HEAP) as usize * size_of::<Record>()) as i64))
}

/// To be called before `word` or its birth is written.
#[inline(always)]
pub fn save_baseline_value(word: Address) {
    if record(word).get().baseline != baseline() {
        let (old_word, old_birth) =
            (slot(word).get(), if TRACED { birth_half(word).get() } else { 0 });
        record(word).update(|record| Record {
            old_word,
            old_birth,
            baseline: baseline(),
            ..record
        });
    }
}

#[inline(always)]
pub fn word_at_baseline(word: Address) -> Value {
    let record = record(word).get();
    if record.baseline == baseline() { record.old_word } else { slot(word).get() }
}

pub fn birth_half_at_baseline(word: Address) -> u32 {
    let record = record(word).get();
    if record.baseline == baseline() { record.old_birth } else { birth_half(word).get() }
}

/// A birth takes the entries of an object's first two words. This is the entry for one word.
pub fn birth_half(word: Address) -> Variable<u32> {
    Variable::at(entry_for(BIRTHS, word))
}

/// Whether the last walk found it live, or it was allocated after that. It may have died since.
#[inline(always)]
pub fn may_be_live(word: Address) -> bool {
    record(word).get().live_in == walk()
}

/// The start of the object that `word` was last a part of.
#[inline(always)]
pub fn owner_of(word: Address) -> Option<Address> {
    Some(HEAP.plus_words(record(word).get().owner.checked_sub(1)?.into()))
}

/// Makes `word` a live part of the object at `owner`.
#[inline(always)]
pub fn set_live_owner(word: Address, owner: Address) {
    record(word).update(|record| Record { live_in: walk(), owner: index(owner) + 1, ..record });
}

pub fn words(range: core::ops::Range<Address>) -> impl Iterator<Item = Address> {
    (0..range.end.words_from(range.start)).map(move |index| range.start.plus_words(index))
}

#[inline(always)]
pub fn index(word: Address) -> u32 {
    word.words_from(HEAP) as u32
}

#[inline(always)]
pub fn walk() -> u32 {
    state!(user.audit.walk).get() as u32
}

/// Makes every saved value out of date. When the 32-bit number wraps around, it is cleared from
/// every record, so that an old value cannot be mistaken for a new one.
pub fn next_baseline() {
    state!(user.audit.baseline).update(|count| count + 1);
    if baseline() == 0 {
        words(HEAP..state!(user.extent).get())
            .for_each(|word| record(word).update(|record| Record { baseline: 0, ..record }));
        next_baseline();
    }
}

#[inline(always)]
fn baseline() -> u32 {
    state!(user.audit.baseline).get() as u32
}
