//! Recorded states for unit tests, which therefore need no process and run on any host.

use crate::{Interrupt, Replay, Snapshot, Step, Timeline};

/// The lecture's example has six pairs, of which `D`, `E` and `F` are live. It collects between these steps.
pub const EX4_COLLECTION: [Step; 2] = [51, 72];

pub fn replay(name: &str) -> Replay {
    let path = format!("{}/../tests/recordings/format-1/{name}.gtrace", env!("CARGO_MANIFEST_DIR"));
    Replay::open(std::fs::read(path).unwrap(), Interrupt::default(), Box::new(|_| {})).unwrap()
}

pub fn state(name: &str, step: Step) -> Snapshot {
    replay(name).snapshot_at(step).unwrap()
}
