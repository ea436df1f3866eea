//! `--gc-stress`, which collects before every allocation.

use crate::machine::memory::{config, state};

/// One generational collection in this many is major, so that both kinds are exercised.
const MAJOR_EVERY: u64 = 8;

pub fn is_on() -> bool {
    config().stress != 0
}

/// Whether the collection that is about to begin should be a major one.
pub fn is_major_due() -> bool {
    is_on() && state!(collections).get() % MAJOR_EVERY == MAJOR_EVERY - 1
}
