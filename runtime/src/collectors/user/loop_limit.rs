//! Stops a collector that would never return, at the loop or the call that is to blame.
//!
//! The compiler puts a tick at the head of each loop and before each call of a function to itself.
//! What matters is how often the outermost loop that is still going has gone round, since a correct
//! collector may do any amount of small work inside each round. The choice of that loop starts afresh
//! whenever the ticks have doubled, in case it has ended.

use super::addresses::heap;
use super::root_table;
use crate::abi::{Address, Fuel, Value};
use crate::machine::memory::{Variable, state};
use crate::report::blame;

/// No limit is lower than this, so most calls end before theirs needs to be computed.
const LEAST_TICKS: u64 = 200_000;
/// A collector may visit every object once for each object, up to this.
const MOST_QUADRATIC_TICKS: u64 = 100_000_000;
/// All the loops together may take this many times the limit of one.
const TICKS_IN_A_ROUND: u64 = 64;

/// To be called before each call of the collector.
pub fn reset() {
    state!(user.fuel).set(Fuel {
        ticks: 0,
        rounds: 0,
        loop_rbp: Address(0),
        loop_site: Address(0),
    });
}

pub fn tick(is_call: Value) -> Value {
    state!(user.fuel.ticks).update(|ticks| ticks + 1);
    if state!(user.fuel.ticks).get() > LEAST_TICKS {
        check_limits(is_call == Value::TRUE);
    }
    is_call
}

#[cold]
fn check_limits(is_call: bool) {
    let roots = if root_table::is_built() { root_table::count() } else { 0 };
    let objects = state!(user.object_words).get().min(heap().size_words()) / 4;
    let limit = LEAST_TICKS
        + 6 * heap().size_words()
        + 64 * roots
        + (objects * objects).min(MOST_QUADRATIC_TICKS);
    let mut counts = state!(user.fuel).get();
    let (rbp, site) =
        (state!(user.inner_rbp).get(), Variable::<Address>::at(state!(user.inner_rsp).get()).get());
    // In one frame, an outer loop's head comes before an inner one's.
    let is_outer = rbp > counts.loop_rbp || rbp == counts.loop_rbp && site < counts.loop_site;
    if !is_call && (is_outer || counts.ticks.is_power_of_two()) {
        counts = Fuel { loop_rbp: rbp, loop_site: site, rounds: 0, ..counts };
    } else if counts.ticks.is_power_of_two() {
        counts.loop_rbp = Address(0);
    }
    let is_chosen = (rbp, site) == (counts.loop_rbp, counts.loop_site);
    counts.rounds += u64::from(is_chosen);
    let (depth_words, most_ticks) =
        (state!(entry_rsp).get().words_from(rbp), TICKS_IN_A_ROUND * limit);
    if is_call && depth_words > 2 * limit
        || is_chosen && (counts.rounds > limit || counts.ticks > most_ticks)
        || counts.ticks > 2 * most_ticks
    {
        blame::endless(is_call, counts.ticks);
    }
    state!(user.fuel).set(counts);
}
