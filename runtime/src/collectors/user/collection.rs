//! Finds where a collection begins and ends, since the collector does not always say.
//!
//! A call of `collect` is a whole collection. Outside `collect`, a call of `phase`, a copied object
//! or a changed root shows that a minor one has begun.

use super::addresses::heap;
use super::{audit, identities};
use crate::abi::{Phase, Value, Verdict};
use crate::collectors::phases::{Collection, is_collecting};
use crate::machine::memory::state;
use crate::report::blame;

/// Begins a collection whose first phase has no name, unless one is under way.
pub fn ensure_begun() {
    if !is_collecting() {
        begin();
        Collection::resumed(&heap()).enter(Phase::Named);
    }
}

/// Begins a collection first, unless one is under way.
pub fn enter_phase(name: Value) {
    if !is_collecting() {
        begin();
    }
    state!(user.phase_name).set(name);
    Collection::resumed(&heap()).enter(Phase::Named);
}

/// Verifies the heap, and ends the collection if there is one.
pub fn verify_and_finish() {
    let Some(survivors) = audit::verify() else { blame::report_fault(Verdict::BrokenHeap) };
    if is_collecting() {
        // A collector that has not even counted the roots cannot have freed anything.
        let frees_garbage = state!(spaces.is_partial).get() == 0 && survivors.roots_were_asked_for;
        let (mut heap, used_words) = (heap(), identities::rebuild(&survivors, frees_garbage));
        heap.set_used_words(used_words);
        Collection::resumed(&heap).finish(&heap);
    }
    audit::set_baseline();
}

fn begin() {
    state!(user.phase_name).set(Value(0));
    state!(spaces.is_partial).set((state!(user.collect_depth).get() == 0).into());
    Collection::begin(&heap());
}
