//! Lets another thread stop a long run.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::{thread, time::Duration};

/// Runs go in slices of a few milliseconds. One that outlasts this is stuck inside a single step.
pub(crate) const PATIENCE: Duration = Duration::from_millis(100);

#[derive(Clone, Default)]
pub struct Interrupt(Arc<Shared>);

#[derive(Default)]
struct Shared {
    raised: AtomicBool,
    watched: AtomicBool,
    /// The process that is running now, or zero.
    running: AtomicI32,
}

impl Interrupt {
    /// Makes every move end with [`Error::Interrupted`](crate::Error) until [`Interrupt::clear`].
    pub fn raise(&self) {
        self.0.raised.store(true, SeqCst);
        if !self.0.watched.swap(true, SeqCst) {
            let shared = self.0.clone();
            let watcher = thread::Builder::new().spawn(move || shared.stop_if_stuck());
            self.0.watched.store(watcher.is_ok(), SeqCst);
        }
    }

    pub fn clear(&self) {
        self.0.raised.store(false, SeqCst);
    }

    pub fn is_raised(&self) -> bool {
        self.0.raised.load(SeqCst)
    }

    /// For a real process, which has to be stopped from outside.
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    pub(crate) fn while_running<T>(&self, pid: i32, wait: impl FnOnce() -> T) -> T {
        self.0.running.store(pid, SeqCst);
        let result = wait();
        self.0.running.store(0, SeqCst);
        result
    }
}

impl Shared {
    /// Ends when nothing else holds the interrupt.
    fn stop_if_stuck(self: Arc<Self>) {
        let mut was_raised = true;
        while Arc::strong_count(&self) > 1 {
            thread::sleep(PATIENCE);
            let (raised, pid) = (self.raised.load(SeqCst), self.running.load(SeqCst));
            if was_raised && raised && pid != 0 {
                crate::process::stop_from_outside(pid);
            }
            was_raised = raised;
        }
    }
}
