//! Stops a collector that would never return, at the loop or the call that is to blame.
//!
//! The compiler puts a tick at the head of each loop and before each call of a function to itself.
//! What matters is how often the outermost loop that is still going has gone round, since a right
//! collector may do any amount of small work inside each round. The choice of that loop starts afresh
//! whenever the ticks have doubled, in case it has ended.

use super::{heap, root_table};
use crate::abi::{Address, Fuel, Value};
use crate::machine::memory::{Variable, state};
use crate::report::blame;

/// No budget is less than this, so most calls never work theirs out.
const LEAST_TICKS: u64 = 200_000;
/// A collector may visit every object once for each object, up to this.
const MOST_QUADRATIC_TICKS: u64 = 100_000_000;
/// All the loops together may take this many times the budget of one.
const TICKS_IN_A_ROUND: u64 = 64;

pub fn tick(is_call: Value) -> Value {
    state!(user.fuel.ticks).update(|ticks| ticks + 1);
    if state!(user.fuel.ticks).get() > LEAST_TICKS {
        watch(is_call == Value::TRUE);
    }
    is_call
}

#[cold]
fn watch(is_call: bool) {
    let roots = if root_table::is_built() { root_table::count() } else { 0 };
    let objects = state!(user.object_words).get().min(heap().size_words()) / 4;
    let budget = LEAST_TICKS
        + 6 * heap().size_words()
        + 64 * roots
        + (objects * objects).min(MOST_QUADRATIC_TICKS);
    let mut fuel = state!(user.fuel).get();
    let (rbp, site) =
        (state!(user.inner_rbp).get(), Variable::<Address>::at(state!(user.inner_rsp).get()).get());
    // In one frame, an outer loop's head comes before an inner one's.
    let is_outer = rbp > fuel.loop_rbp || rbp == fuel.loop_rbp && site < fuel.loop_site;
    if !is_call && (is_outer || fuel.ticks.is_power_of_two()) {
        fuel = Fuel { loop_rbp: rbp, loop_site: site, rounds: 0, ..fuel };
    } else if fuel.ticks.is_power_of_two() {
        fuel.loop_rbp = Address(0);
    }
    let is_chosen = (rbp, site) == (fuel.loop_rbp, fuel.loop_site);
    fuel.rounds += u64::from(is_chosen);
    let (depth_words, most_ticks) =
        (state!(entry_rsp).get().words_from(rbp), TICKS_IN_A_ROUND * budget);
    if is_call && depth_words > 2 * budget
        || is_chosen && (fuel.rounds > budget || fuel.ticks > most_ticks)
        || fuel.ticks > 2 * most_ticks
    {
        blame::endless(is_call, fuel.ticks);
    }
    state!(user.fuel).set(fuel);
}
