//! Keeps the tracer and its program on one core. They take turns, and waking another core for each
//! turn makes a stop several times as slow. Where affinity cannot be set, tracing is only slower.

use nix::sched::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
use nix::unistd::Pid;
use std::sync::OnceLock;

const THIS_THREAD: Pid = Pid::from_raw(0);

/// The cores that the user allowed us.
static ALLOWED: OnceLock<Option<CpuSet>> = OnceLock::new();

/// Pins this thread, and the processes that it starts, to the core that it is on.
pub fn claim_core() {
    ALLOWED.get_or_init(|| sched_getaffinity(THIS_THREAD).ok());
    let mut only = CpuSet::new();
    let _ = sched_getcpu()
        .and_then(|core| only.set(core))
        .and_then(|()| sched_setaffinity(THIS_THREAD, &only));
}

/// For a thread that the tracer's thread started: lets it work on another core.
pub fn release_core() {
    move_elsewhere(THIS_THREAD);
}

pub fn move_elsewhere(pid: Pid) {
    if let Some(&Some(mut others)) = ALLOWED.get() {
        let _ = sched_getcpu()
            .and_then(|core| others.unset(core))
            .and_then(|()| sched_setaffinity(pid, &others));
    }
}
