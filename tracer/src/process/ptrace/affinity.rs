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
    /// The cores that this thread keeps to, if it gives way.
    static OWN_SHARE: Cell<Option<CpuSet>> = const { Cell::new(None) };
    static LAST_REVIEW: Cell<Instant> = Cell::new(Instant::now());
    static IS_CROWDED: Cell<bool> = const { Cell::new(false) };
}

/// The core that a process is pinned to, or one of the two values below.
pub struct Pin(AtomicUsize);

const UNPINNED: usize = usize::MAX;
/// A new process has whatever its parent had, and one that was sent away has any core but ours.
const UNKNOWN: usize = usize::MAX - 1;

impl Default for Pin {
    fn default() -> Pin {
        Pin(UNKNOWN.into())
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

    pub fn send_away(&self, pid: Pid) {
        self.0.store(UNKNOWN, Relaxed);
        move_elsewhere(pid);
    }

    fn review<T>(&self, pid: Pid, run: impl FnOnce() -> T) -> T {
        IS_CROWDED.set(usage::runnable_tasks() > allowed_cores());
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

pub fn has_spare_core() -> bool {
    allowed_cores() > Some(1) && !IS_CROWDED.get()
}

/// Keeps this thread, and whatever it starts, off one core. That is then free for the user's moves, which
/// stop so often that waiting for a turn on a busy core makes them several times as slow.
pub fn give_way() {
    if let Some(mut others) = ALLOWED.filter(|_| allowed_cores() > Some(1)) {
        let first = (0..CpuSet::count()).find(|&it| others.is_set(it) == Ok(true));
        OWN_SHARE.set(first.and_then(|core| others.unset(core).ok()).map(|()| others));
    }
    release_core();
}

fn allowed_cores() -> Option<usize> {
    ALLOWED.map(|set| (0..CpuSet::count()).filter(|&it| set.is_set(it) == Ok(true)).count())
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
    if let Some(allowed) = OWN_SHARE.get().or(*ALLOWED) {
        let _ = sched_setaffinity(pid, &allowed);
    }
}
