//! Keeps the tracer and its program on one core during a move. They take turns, and waking another
//! core for each turn makes a stop several times as slow. Where affinity cannot be set, tracing is
//! only slower.
//!
//! Someone else may want that core too. So now and then the program gets a free turn, in which the
//! kernel wakes it on an idle core if there is one, and the tracer follows it there.

use super::usage;
use nix::sched::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
use nix::unistd::Pid;
use std::cell::Cell;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

const THIS_THREAD: Pid = Pid::from_raw(0);
const BETWEEN_FREE_TURNS: Duration = Duration::from_millis(100);

/// The cores that the user allowed us. It is read before anything is pinned.
static ALLOWED: LazyLock<Option<CpuSet>> = LazyLock::new(|| sched_getaffinity(THIS_THREAD).ok());

thread_local! {
    /// The core that this thread is pinned to.
    static CORE: Cell<Option<usize>> = const { Cell::new(None) };
    static LAST_FREE_TURN: Cell<Instant> = Cell::new(Instant::now());
}

/// One more than the core that a process is pinned to, or zero if that is not known.
#[derive(Default)]
pub struct Pin(AtomicUsize);

impl Pin {
    /// `run` resumes the process and waits for it.
    pub fn take_turn<T>(&self, pid: Pid, run: impl FnOnce() -> T) -> T {
        if LAST_FREE_TURN.get().elapsed() >= BETWEEN_FREE_TURNS {
            return self.take_free_turn(pid, run);
        }
        if CORE.get().is_none() {
            claim(sched_getcpu().ok());
        }
        if let Some(core) = CORE.get().filter(|core| self.0.swap(core + 1, Relaxed) != core + 1) {
            pin(pid, core);
        }
        run()
    }

    fn take_free_turn<T>(&self, pid: Pid, run: impl FnOnce() -> T) -> T {
        unpin(pid);
        self.0.store(0, Relaxed);
        let result = run();
        claim(usage::last_core(pid));
        LAST_FREE_TURN.set(Instant::now());
        result
    }
}

/// Lets this thread, and whatever it starts, use any core again. A new thread inherits a pin.
pub fn release_core() {
    CORE.set(None);
    unpin(THIS_THREAD);
}

pub fn move_elsewhere(pid: Pid) {
    if let Some(mut others) = *ALLOWED {
        let _ = sched_getcpu()
            .and_then(|core| others.unset(core))
            .and_then(|()| sched_setaffinity(pid, &others));
    }
}

fn claim(core: Option<usize>) {
    if let Some(core) = core.filter(|_| ALLOWED.is_some()) {
        pin(THIS_THREAD, core);
        CORE.set(Some(core));
    }
}

fn pin(pid: Pid, core: usize) {
    let mut only = CpuSet::new();
    let _ = only.set(core).and_then(|()| sched_setaffinity(pid, &only));
}

fn unpin(pid: Pid) {
    if let Some(allowed) = &*ALLOWED {
        let _ = sched_setaffinity(pid, allowed);
    }
}
