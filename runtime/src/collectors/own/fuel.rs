//! Stops a collector that would never return, at the loop or the call that is to blame.
//!
//! The compiler puts a tick at the head of each loop and before each call of a function to itself.
//! When fuel is low, the ticks that still come show which loop is the outermost to be going round.

use super::{heap, root_table};
use crate::abi::{Address, Fuel, Value};
use crate::machine::memory::{Variable, state};
use crate::report::blame;

/// No budget is less than this, so most calls never work theirs out.
const LEAST_TICKS: u64 = 200_000;
/// A collector may sweep the heap once for each object, up to this.
const MOST_QUADRATIC_TICKS: u64 = 100_000_000;
/// A stack that has grown by this much while fuel was low shows that recursion is at fault.
const RECURSION_WORDS: u64 = 1024;

pub fn tick(is_call: Value) -> Value {
    state!(own.fuel.ticks).update(|ticks| ticks + 1);
    if state!(own.fuel.ticks).get() > LEAST_TICKS {
        watch(is_call == Value::TRUE);
    }
    is_call
}

#[cold]
fn watch(is_call: bool) {
    let roots = if root_table::is_built() { root_table::count() } else { 0 };
    let objects = state!(own.object_words).get().min(heap().size_words()) / 4;
    let budget = LEAST_TICKS
        + 6 * heap().size_words()
        + 64 * roots
        + (objects * objects).min(MOST_QUADRATIC_TICKS);
    let mut fuel = state!(own.fuel).get();
    if fuel.ticks <= budget {
        return;
    }
    let (rbp, site) =
        (state!(own.inner_rbp).get(), Variable::<Address>::at(state!(own.inner_rsp).get()).get());
    if fuel.low_at_rbp.0 == 0 {
        fuel.low_at_rbp = rbp;
    }
    // In one frame, an outer loop's head comes before an inner one's.
    if !is_call && (rbp > fuel.loop_rbp || rbp == fuel.loop_rbp && site < fuel.loop_site) {
        fuel = Fuel { loop_rbp: rbp, loop_site: site, ..fuel };
    }
    let is_recursing = rbp.plus_words(RECURSION_WORDS) < fuel.low_at_rbp;
    let is_culprit = if is_recursing { is_call } else { site == fuel.loop_site };
    if fuel.ticks > budget + budget / 4 && is_culprit || fuel.ticks > 2 * budget {
        blame::endless(is_call, fuel.ticks);
    }
    state!(own.fuel).set(fuel);
}
