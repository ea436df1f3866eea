//! Keeps the tracer and its program on one core during a move. They take turns, and waking another
//! core for each turn makes a stop several times as slow. Where affinity cannot be set, tracing is
//! only slower.
//!
//! Someone else may want that core too, so the choice is reviewed now and then. The program gets a
//! free turn, in which the kernel wakes it on an idle core, and the tracer follows it there. When no
//! core is idle there is none to wake either, so both are left for the kernel to place.

use super::usage;
use nix::sched::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
use nix::unistd::Pid;
use std::cell::Cell;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

const THIS_THREAD: Pid = Pid::from_raw(0);
const BETWEEN_REVIEWS: Duration = Duration::from_millis(100);

/// The cores that the user allowed us. It is read before anything is pinned.
static ALLOWED: LazyLock<Option<CpuSet>> = LazyLock::new(|| sched_getaffinity(THIS_THREAD).ok());

thread_local! {
    /// The core that this thread is pinned to.
    static CORE: Cell<Option<usize>> = const { Cell::new(None) };
    static LAST_REVIEW: Cell<Instant> = Cell::new(Instant::now());
    static IS_CROWDED: Cell<bool> = const { Cell::new(false) };
}

/// The core that a process is pinned to, or one of the two values below.
pub struct Pin(AtomicUsize);

const UNPINNED: usize = usize::MAX;
/// A new process has whatever its parent had.
const INHERITED: usize = usize::MAX - 1;

impl Default for Pin {
    fn default() -> Pin {
        Pin(INHERITED.into())
    }
}

impl Pin {
    /// `run` resumes the process and waits for it.
    pub fn take_turn<T>(&self, pid: Pid, run: impl FnOnce() -> T) -> T {
        if LAST_REVIEW.get().elapsed() >= BETWEEN_REVIEWS {
            return self.review(pid, run);
        }
        if IS_CROWDED.get() {
            self.release(pid);
            return run();
        }
        if CORE.get().is_none() {
            claim(sched_getcpu().ok());
        }
        if let Some(core) = CORE.get().filter(|&core| self.0.swap(core, Relaxed) != core) {
            pin(pid, core);
        }
        run()
    }

    fn review<T>(&self, pid: Pid, run: impl FnOnce() -> T) -> T {
        let cores =
            |set: CpuSet| (0..CpuSet::count()).filter(|&it| set.is_set(it) == Ok(true)).count();
        IS_CROWDED.set(usage::runnable_tasks() > ALLOWED.map(cores));
        self.release(pid);
        let result = run();
        if IS_CROWDED.get() {
            release_core()
        } else {
            claim(usage::last_core(pid))
        }
        LAST_REVIEW.set(Instant::now());
        result
    }

    fn release(&self, pid: Pid) {
        if self.0.swap(UNPINNED, Relaxed) != UNPINNED {
            unpin(pid);
        }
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
