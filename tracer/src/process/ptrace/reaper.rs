//! Kills processes without waiting for them: a large one takes milliseconds to take apart.

use super::affinity;
use nix::errno::Errno;
use nix::sys::signal::{self, Signal};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use std::sync::{Mutex, PoisonError};

static DYING: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

pub fn kill(pid: Pid) {
    let mut dying = DYING.lock().unwrap_or_else(PoisonError::into_inner);
    // One that was killed from outside may be reaped already, and its id no longer ours.
    if !is_gone(pid, WaitPidFlag::WNOHANG) {
        affinity::move_elsewhere(pid);
        let _ = signal::kill(pid, Signal::SIGKILL);
        dying.push(pid);
    }
    dying.retain(|&pid| !is_gone(pid, WaitPidFlag::WNOHANG));
}

/// Waits until every killed process is gone.
pub fn reap_all() {
    for pid in DYING.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
        while !is_gone(pid, WaitPidFlag::empty()) {}
    }
}

fn is_gone(pid: Pid, flags: WaitPidFlag) -> bool {
    matches!(
        waitpid(pid, Some(flags | WaitPidFlag::__WALL)),
        Ok(WaitStatus::Exited(..) | WaitStatus::Signaled(..)) | Err(Errno::ECHILD)
    )
}
