//! Decides whether the collector has kept the program's objects as they were.
//!
//! The ledger remembers what each changed word held at the baseline, so the heap then and the heap
//! now can be walked in step from the roots. That asks nothing of how the collector works, which is
//! why it never blames one that is right. It only says yes or no: the tracer finds out why.

use super::ledger::{self, Line, line, may_be_live, word_at_baseline};
use super::{heap, identities, root_table};
use crate::abi::memory_map::{HEAP, SURVIVORS};
use crate::abi::{Address, Birth, Kind, Shape, Value, Verdict};
use crate::machine::memory::{Variable, slot, state};
use crate::machine::step::next_step;
use crate::machine::{LAYOUT, TRACED};
use crate::report::blame;
use core::ops::Range;

#[derive(Clone, Copy)]
pub struct Survivor {
    pub old: Address,
    pub new: Address,
    pub birth: Birth,
}

/// Every reachable object, in the order that a breadth-first walk meets them.
pub struct Survivors {
    count: u64,
    pub roots_were_asked_for: bool,
}

pub fn set_baseline() {
    ledger::next_baseline();
    root_table::set_baseline();
    state!(user.audit.is_suspect).set(0);
    if TRACED {
        state!(user.audit.baseline_step).set(next_step());
    }
}

/// To be called before the collector writes `word`. An object's second word is the collector's own.
#[inline(always)]
pub fn note_write(word: Address) {
    ledger::preserve(word);
    state!(user.extent).update(|extent| extent.max(word.plus_words(1)));
    if may_be_live(word) && ledger::owner_of(word) != Some(word.plus_bytes(-8)) {
        state!(user.audit.is_suspect).set(1);
    }
}

#[inline(always)]
pub fn hand_out(block: Range<Address>) {
    let is_taken = || ledger::words(block.clone()).any(may_be_live);
    if is_taken() && (verify().is_none() || is_taken()) {
        blame::report_fault(Verdict::LiveWords);
    }
    identities::evict(block.clone());
    if ledger::owner_of(block.start).is_some() {
        state!(activity.reused_words).update(|words| words + block.end.words_from(block.start));
    }
    ledger::words(block.clone()).for_each(|word| ledger::claim(word, block.start));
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
    let mut survivors = Survivors { count: 0, roots_were_asked_for: root_table::is_built() };
    for root in (0..root_table::count()).map(root_table::get) {
        survivors.follow(root.old, root_now(root))?;
    }
    let mut next = 0;
    while next < survivors.count {
        let Survivor { old, new, .. } = survivors.get(next).get();
        let shape = shape_at_baseline(old);
        for index in (0..shape.words()).filter(|&index| index != 1) {
            let (was, is) = (word_at_baseline(old.plus_words(index)), now(new.plus_words(index)));
            if index >= shape.prefix_words && shape.kind != Kind::String {
                survivors.follow(was, is)?;
            } else if was != is {
                return None;
            }
        }
        next += 1;
    }
    state!(user.object_words).set(state!(user.audit.live_words).get());
    Some(survivors)
}

impl Survivors {
    pub fn iter(&self) -> impl Iterator<Item = Survivor> {
        (0..self.count).map(|index| self.get(index).get())
    }

    /// A word that was a pointer must now be one to that object's only copy, and any other the same.
    #[inline(always)]
    fn follow(&mut self, was: Value, is: Value) -> Option<()> {
        let Some(old) = was.heap_target() else { return (was == is).then_some(()) };
        let Line { met_in, home, .. } = line(old).get();
        if met_in == ledger::walk() {
            return (is == was.retarget(HEAP.plus_words(home.into()))).then_some(());
        }
        let words = shape_at_baseline(old).words();
        let new = is.heap_target().filter(|&new| is == was.retarget(new) && new < heap().end())?;
        for word in ledger::words(new..new.plus_words(words)) {
            (word < heap().end() && !may_be_live(word)).then(|| ledger::claim(word, new))?;
        }
        line(old).update(|line| Line { met_in: ledger::walk(), home: ledger::index(new), ..line });
        self.get(self.count).set(Survivor { old, new, birth: identities::at_baseline(old) });
        self.count += 1;
        state!(activity.moved_objects).update(|moved| moved + u64::from(new != old));
        state!(user.audit.live_words).update(|live| live + words);
        Some(())
    }

    fn get(&self, index: u64) -> Variable<Survivor> {
        Variable::at(SURVIVORS.plus_bytes((index as usize * size_of::<Survivor>()) as i64))
    }
}

/// The heap at the baseline has passed this audit, so every object in it has its header.
#[inline(always)]
fn shape_at_baseline(object: Address) -> Shape {
    LAYOUT.shape_of(word_at_baseline(object).0).unwrap_or(LAYOUT.shape(Kind::Tuple, 0))
}
