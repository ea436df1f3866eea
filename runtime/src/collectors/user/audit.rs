//! Decides whether the collector has kept the program's objects as they were.
//!
//! The word table remembers what each changed word held at the baseline, so the heap then and the
//! heap now can be walked side by side from the roots. That assumes nothing about how the collector
//! works, so a correct one always passes. The answer is only yes or no: the tracer finds out why.

use super::addresses::heap;
use super::survivors::{Survivor, Survivors};
use super::word_table::{self, Record, may_be_live, record, word_at_baseline};
use super::{identities, root_table};
use crate::abi::memory_map::HEAP;
use crate::abi::{Address, Kind, Shape, Value, Verdict};
use crate::machine::memory::{slot, state};
use crate::machine::step::next_step;
use crate::machine::{LAYOUT, TRACED};
use crate::report::blame;
use core::ops::Range;

pub fn set_baseline() {
    word_table::next_baseline();
    root_table::set_baseline();
    state!(user.audit.is_suspect).set(0);
    if TRACED {
        state!(user.audit.baseline_step).set(next_step());
    }
}

/// To be called before the collector writes `word`. A write to a live object calls for an audit,
/// unless it is to the object's second word, which belongs to the collector.
#[inline(always)]
pub fn note_write(word: Address) {
    word_table::save_baseline_value(word);
    state!(user.extent).update(|extent| extent.max(word.plus_words(1)));
    if may_be_live(word) && word_table::owner_of(word) != Some(word.plus_bytes(-8)) {
        state!(user.audit.is_suspect).set(1);
    }
}

/// `alloc` has returned `block`, which must hold no word of a live object.
#[inline(always)]
pub fn note_allocation(block: Range<Address>) {
    let is_taken = || word_table::words(block.clone()).any(may_be_live);
    if is_taken() && (verify().is_none() || is_taken()) {
        blame::report_fault(Verdict::LiveWords);
    }
    identities::forget_objects_in(block.clone());
    if word_table::owner_of(block.start).is_some() {
        state!(activity.reused_words).update(|words| words + block.end.words_from(block.start));
    }
    word_table::words(block.clone()).for_each(|word| word_table::set_live_owner(word, block.start));
    state!(user.extent).update(|extent| extent.max(block.end));
    state!(user.object_words).update(|words| words + block.end.words_from(block.start));
}

/// `None` if the heap is broken.
pub fn verify() -> Option<Survivors> {
    walk(|address| slot(address).get(), |root| slot(root.slot).get())
}

/// Finds what was live at the baseline, whatever state the heap is in now.
pub fn measure() {
    walk(word_at_baseline, |root| root.old);
}

#[inline(always)]
fn walk(
    now: impl Fn(Address) -> Value,
    root_now: impl Fn(root_table::Root) -> Value,
) -> Option<Survivors> {
    state!(user.audit.walk).update(|count| count + 1);
    state!(user.audit.live_words).set(0);
    let mut survivors = Survivors::new(root_table::is_built());
    for root in (0..root_table::count()).map(root_table::get) {
        follow(&mut survivors, root.old, root_now(root))?;
    }
    let mut next = 0;
    while let Some(Survivor { old, new, .. }) = survivors.get(next) {
        let shape = shape_at_baseline(old);
        for index in (0..shape.words()).filter(|&index| index != 1) {
            let (was, is) = (word_at_baseline(old.plus_words(index)), now(new.plus_words(index)));
            if index >= shape.prefix_words && shape.kind != Kind::String {
                follow(&mut survivors, was, is)?;
            } else if was != is {
                return None;
            }
        }
        next += 1;
    }
    state!(user.object_words).set(state!(user.audit.live_words).get());
    Some(survivors)
}

/// A pointer must now lead to its object's only copy, and any other word must be unchanged.
/// Returns `None` if that is not so.
#[inline(always)]
fn follow(survivors: &mut Survivors, was: Value, is: Value) -> Option<()> {
    let Some(old) = was.heap_target() else { return (was == is).then_some(()) };
    let Record { visited_in, new_index, .. } = record(old).get();
    if visited_in == word_table::walk() {
        return (is == was.retarget(HEAP.plus_words(new_index.into()))).then_some(());
    }
    let words = shape_at_baseline(old).words();
    let new = is.heap_target().filter(|&new| is == was.retarget(new) && new < heap().end())?;
    for word in word_table::words(new..new.plus_words(words)) {
        (word < heap().end() && !may_be_live(word))
            .then(|| word_table::set_live_owner(word, new))?;
    }
    record(old).update(|record| Record {
        visited_in: word_table::walk(),
        new_index: word_table::index(new),
        ..record
    });
    survivors.push(Survivor { old, new, birth: identities::at_baseline(old) });
    state!(activity.moved_objects).update(|moved| moved + u64::from(new != old));
    state!(user.audit.live_words).update(|live| live + words);
    Some(())
}

/// The heap at the baseline has passed this audit, so every object in it has its header.
#[inline(always)]
fn shape_at_baseline(object: Address) -> Shape {
    LAYOUT.shape_of(word_at_baseline(object).0).unwrap_or(LAYOUT.shape(Kind::Tuple, 0))
}
