//! What the runtime knows of each heap word that the collector does not.

use crate::abi::memory_map::{BIRTHS, HEAP, LEDGER, SURVIVORS, entry_for};
use crate::abi::{Address, MIN_OBJECT_WORDS, Value};
use crate::machine::TRACED;
use crate::machine::memory::{Refused, Region, Variable, slot, state};

/// Zero is right for a word that was never used, so the table needs no setting up.
#[derive(Clone, Copy)]
pub struct Line {
    /// What the word and its entry among the births held at this baseline, if they have changed since.
    pub old_word: Value,
    pub old_birth: u32,
    pub baseline: u32,
    /// The walk that found it live, or since which it was allocated.
    pub live_in: u32,
    /// The index of the object that it was last a part of, plus one.
    pub owner: u32,
    /// For an object's first word: the walk that met it, and the index of its new place.
    pub met_in: u32,
    pub home: u32,
}

pub fn open(heap_words: u64) -> Result<(), Refused> {
    state!(user.audit.walk).set(1);
    Region::new(LEDGER).cover(heap_words * size_of::<Line>() as u64)?;
    Region::new(SURVIVORS)
        .cover(heap_words / MIN_OBJECT_WORDS * size_of::<super::audit::Survivor>() as u64)
}

#[inline(always)]
pub fn line(word: Address) -> Variable<Line> {
    Variable::at(LEDGER.plus_bytes((word.words_from(HEAP) as usize * size_of::<Line>()) as i64))
}

/// To be called before `word` or its birth is written.
#[inline(always)]
pub fn preserve(word: Address) {
    if line(word).get().baseline != baseline() {
        let (old_word, old_birth) =
            (slot(word).get(), if TRACED { birth_half(word).get() } else { 0 });
        line(word).update(|line| Line { old_word, old_birth, baseline: baseline(), ..line });
    }
}

#[inline(always)]
pub fn word_at_baseline(word: Address) -> Value {
    let line = line(word).get();
    if line.baseline == baseline() { line.old_word } else { slot(word).get() }
}

pub fn birth_half_at_baseline(word: Address) -> u32 {
    let line = line(word).get();
    if line.baseline == baseline() { line.old_birth } else { birth_half(word).get() }
}

pub fn birth_half(word: Address) -> Variable<u32> {
    Variable::at(entry_for(BIRTHS, word))
}

/// It may have died since it was last known to be live.
#[inline(always)]
pub fn may_be_live(word: Address) -> bool {
    line(word).get().live_in == walk()
}

/// The start of the object that `word` was last a part of.
#[inline(always)]
pub fn owner_of(word: Address) -> Option<Address> {
    Some(HEAP.plus_words(line(word).get().owner.checked_sub(1)?.into()))
}

/// Makes `word` a live part of the object at `owner`.
#[inline(always)]
pub fn claim(word: Address, owner: Address) {
    line(word).update(|line| Line { live_in: walk(), owner: index(owner) + 1, ..line });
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

/// Starts a new era for [`preserve`]. Before its number could come round again, every line is wiped.
pub fn next_baseline() {
    state!(user.audit.baseline).update(|count| count + 1);
    if baseline() == 0 {
        words(HEAP..state!(user.extent).get())
            .for_each(|word| line(word).update(|line| Line { baseline: 0, ..line }));
        next_baseline();
    }
}

#[inline(always)]
fn baseline() -> u32 {
    state!(user.audit.baseline).get() as u32
}
