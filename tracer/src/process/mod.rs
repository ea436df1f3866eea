//! A stopped program, on the processor under ptrace or on the software machine, and how to run one.
//!
//! Nothing else in the tracer knows of signals or process ids. `ptrace/` is built only for Linux on x86-64,
//! and `elsewhere.rs` stands in for it on any other host.

#[cfg_attr(all(target_os = "linux", target_arch = "x86_64"), path = "ptrace/mod.rs")]
#[cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), path = "elsewhere.rs")]
mod native;
mod on_demand;
mod software;
mod untraced;

pub use native::{
    Allowance, advice, give_way, reap_all, release_core, stop_from_outside, top_up_reserve,
};
pub use untraced::{Ended, run_attached, run_in_place, run_untraced};

use crate::{Error, Interrupt, Memory, Program, Registers, Result};
use garter_runtime::abi::{Address, Machine};
use std::sync::Arc;
use std::time::Duration;

/// It ends when it is dropped. Any thread may read its memory or drop it. Only the thread that launched
/// it may run it.
pub trait Process: Memory {
    fn machine(&self) -> Machine;

    fn registers(&self) -> Result<ProcessRegisters>;

    fn set_registers(&self, registers: &ProcessRegisters) -> Result<()>;

    /// Runs until a [`Stop`].
    fn resume(&self, how: Resume, interrupt: &Interrupt) -> Result<Stop>;

    /// Whether a copy could run beside this one without slowing it.
    fn has_spare_core(&self) -> bool {
        false
    }

    /// Lets it run on that core. The next [`Process::resume`] waits for it.
    fn set_going(&self) -> Result<()> {
        Ok(())
    }

    /// A stopped copy, whose registers are left for the caller to set.
    fn fork(&self) -> Result<Arc<dyn Process>>;

    /// How many bytes could be read before the first that is not mapped.
    fn read_mapped(&self, address: Address, bytes: &mut [u8]) -> Result<usize>;

    fn write(&self, address: Address, bytes: &[u8]) -> Result<()>;

    /// Writes through the page protection, as only a tracer may.
    fn patch(&self, patches: &[(Address, Vec<u8>)]) -> Result<()>;

    /// Makes `address` readable, as zero. False if it already was.
    fn ensure_mapped(&self, address: Address) -> Result<bool>;

    fn is_alive(&self) -> bool;

    /// Since it was started or forked, if the system counts that. Zero if it has gone.
    fn processor_time(&self) -> Option<Duration>;

    fn footprint(&self) -> Footprint;

    /// How much of [`Process::resume`] has gone on copying what it shared with a fork, as far as is known.
    fn copying_time(&self) -> Duration {
        Duration::ZERO
    }

    /// Gives `take` each word that the program has written since the last call, with what it holds now.
    /// The first call gives none. Only the software machine sees writes: any other returns false.
    fn take_writes(&self, _take: &mut dyn FnMut(Address, u64)) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProcessRegisters {
    pub general: Registers,
    pub flags: u64,
}

/// Why a process stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// An `int3`, or the end of a single step.
    Trap,
    /// It touched or ran memory that it may not.
    Fault,
    /// It did not stop by itself when it was interrupted.
    Stuck,
    Forked,
}

#[derive(Clone, Copy)]
pub enum Resume {
    Freely,
    OneInstruction,
    /// Into the runtime's handler for a [`Stop::Fault`].
    WithFault,
}

/// Memory use, in pages.
#[derive(Clone, Copy, Default)]
pub struct Footprint {
    /// Touched for the first time or copied since the process was forked.
    pub faulted: u64,
    /// About how long that takes.
    pub fault_cost: Duration,
    pub resident: u64,
    /// What the kernel sets aside for each copy of the process.
    pub charged: u64,
}

/// The memory that the machine could give without swapping, if it says.
pub fn available_bytes() -> Option<u64> {
    let report = std::fs::read_to_string("/proc/meminfo").ok()?;
    let mut words = report.split_whitespace().skip_while(|&word| word != "MemAvailable:");
    Some(words.nth(1)?.parse::<u64>().ok()? << 10)
}

/// A process that is stopped before its first instruction.
pub fn launch(program: &Program, machine: Machine) -> Result<Arc<dyn Process>> {
    on(machine, || native::launch(program), || software::launch(program))
}

/// [`Machine::Auto`] turns to the software machine if the program cannot be started on the processor.
fn on<T>(
    machine: Machine,
    natively: impl FnOnce() -> Result<T>,
    in_software: impl FnOnce() -> Result<T>,
) -> Result<T> {
    match machine {
        Machine::Ptrace => natively(),
        Machine::Software => in_software(),
        Machine::Auto => match natively() {
            Err(Error::Refused(_) | Error::NoPtrace | Error::System { .. }) => in_software(),
            started => started,
        },
    }
}
