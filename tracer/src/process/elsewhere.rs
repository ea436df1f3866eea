//! In place of `ptrace/`, on a host that cannot run an x86-64 Linux executable.

use super::{Ended, Process};
use crate::{Error, Program, Result};
use std::sync::Arc;
use std::time::Duration;

/// The software machine's checkpoints are not processes, so nothing rations them.
pub struct Allowance(());

impl Allowance {
    pub fn take() -> Allowance {
        Allowance(())
    }

    pub fn processes(&self) -> usize {
        usize::MAX
    }
}

pub fn launch(_: &Program) -> Result<Arc<dyn Process>> {
    Err(Error::NoPtrace)
}

pub fn run_untraced(_: &[u8], _: Option<Duration>) -> Result<Ended> {
    Err(Error::NoPtrace)
}

pub fn run_attached(_: &[u8]) -> Result<u8> {
    Err(Error::NoPtrace)
}

pub fn run_in_place(_: &[u8]) -> Result<u8> {
    Err(Error::NoPtrace)
}

pub fn advice(_: &Error) -> Vec<String> {
    Vec::new()
}

pub fn stop_from_outside(_: i32) {}

pub fn release_core() {}

pub fn give_way() {}

pub fn top_up_reserve() -> bool {
    false
}

pub fn reap_all() {}
