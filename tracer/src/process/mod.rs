//! Process control. Apart from `interrupt`, nothing else in the tracer knows of ptrace, signals or process ids.

mod affinity;
mod allowance;
mod launch;
mod memory;
mod nameless;
mod on_demand;
mod reaper;
mod usage;

pub use affinity::release_core;
pub use allowance::Allowance;
pub use launch::{child_in_memory, executable_in_memory, run_untraced};
pub use reaper::reap_all;
pub use usage::Footprint;

use crate::{Error, Interrupt, Result};
use affinity::Pin;
use garter_runtime::abi::Address;
use nix::errno::Errno;
use nix::libc;
use nix::sys::ptrace;
use nix::sys::signal::Signal;
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::time::{ClockId, clock_getcpuclockid};
use nix::unistd::Pid;
use on_demand::OnDemand;
use std::mem::offset_of;
use std::time::Duration;

pub type RawRegisters = libc::user_regs_struct;

/// A stopped child process, which is killed when this is dropped.
///
/// Any thread may read its memory or drop it. Only the thread that launched it may run it.
pub struct Tracee {
    pid: Pid,
    pin: Pin,
    /// The address of `syscall; int3`.
    gadget: Address,
    on_demand: OnDemand,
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

impl Tracee {
    pub fn registers(&self) -> Result<RawRegisters> {
        ptrace::getregs(self.pid).map_err(Error::during("read registers"))
    }

    pub fn set_registers(&self, registers: RawRegisters) -> Result<()> {
        ptrace::setregs(self.pid, registers).map_err(Error::during("set registers"))
    }

    pub fn instruction_pointer(&self) -> Result<Address> {
        let rip = ptrace::read_user(self.pid, offset_of!(RawRegisters, rip) as ptrace::AddressType);
        rip.map(|rip| Address(rip as u64)).map_err(Error::during("read registers"))
    }

    /// Runs until a [`Stop`]. Signals from outside are dropped: they are no part of the run.
    pub fn resume(&self, mut how: Resume, interrupt: &Interrupt) -> Result<Stop> {
        if let Resume::WithFault = how {
            self.map_signal_frame()?;
        }
        loop {
            let status = self.pin.take_turn(self.pid, || {
                match how {
                    Resume::Freely => ptrace::cont(self.pid, None),
                    Resume::OneInstruction => ptrace::step(self.pid, None),
                    Resume::WithFault => ptrace::cont(self.pid, Signal::SIGSEGV),
                }
                .map_err(Error::during("resume the program"))?;
                interrupt.while_running(self.pid, || self.wait())
            })?;
            if let Resume::WithFault = how {
                how = Resume::Freely;
            }
            match status {
                WaitStatus::Stopped(_, Signal::SIGTRAP) => return Ok(Stop::Trap),
                WaitStatus::Stopped(_, Signal::SIGSEGV) if self.map_what_faulted()? => {}
                WaitStatus::Stopped(_, Signal::SIGSEGV | Signal::SIGBUS | Signal::SIGILL) => {
                    return Ok(Stop::Fault);
                }
                WaitStatus::Stopped(_, Signal::SIGURG) if interrupt.is_raised() => {
                    return Ok(Stop::Stuck);
                }
                WaitStatus::PtraceEvent(..) => return Ok(Stop::Forked),
                _ => {}
            }
        }
    }

    /// A stopped copy, whose registers are left for the caller to set.
    pub fn fork(&self) -> Result<Tracee> {
        // `CLONE_PARENT` makes the copy our own child, so that we can reap it.
        let flags = (libc::CLONE_PARENT | libc::SIGCHLD) as u64;
        let pid = self.system_call("make a checkpoint", libc::SYS_clone, [flags, 0, 0, 0, 0, 0])?;
        let copy = Tracee { pid: Pid::from_raw(pid as i32), pin: Pin::default(), ..*self };
        copy.wait()?;
        Ok(copy)
    }

    pub fn is_alive(&self) -> bool {
        self.instruction_pointer().is_ok()
    }

    /// Since it was started or forked. Zero if it has gone.
    pub fn processor_time(&self) -> Duration {
        clock_getcpuclockid(self.pid).and_then(ClockId::now).map_or(Duration::ZERO, Duration::from)
    }

    pub fn footprint(&self) -> Footprint {
        usage::footprint(self.pid)
    }

    /// Has the process make the call, and leaves its registers as they were.
    fn system_call(&self, action: &'static str, number: i64, arguments: [u64; 6]) -> Result<u64> {
        let ([rdi, rsi, rdx, r10, r8, r9], before) = (arguments, self.registers()?);
        let (rip, rax) = (self.gadget.0, number as u64);
        self.set_registers(RawRegisters { rip, rax, rdi, rsi, rdx, r10, r8, r9, ..before })?;
        let uninterrupted = Interrupt::default();
        while self.resume(Resume::Freely, &uninterrupted)? == Stop::Forked {}
        let result = self.registers()?.rax;
        self.set_registers(before)?;
        match result as i64 {
            errno @ -4095..0 => Err(Error::during(action)(Errno::from_raw(-errno as i32))),
            _ => Ok(result),
        }
    }

    fn wait(&self) -> Result<WaitStatus> {
        loop {
            match waitpid(self.pid, Some(WaitPidFlag::__WALL)) {
                Err(Errno::EINTR) => {}
                Ok(WaitStatus::Exited(..) | WaitStatus::Signaled(..)) | Err(Errno::ECHILD) => {
                    return Err(Error::Killed);
                }
                other => return other.map_err(Error::during("wait for the program")),
            }
        }
    }
}

impl Drop for Tracee {
    fn drop(&mut self) {
        reaper::kill(self.pid);
    }
}
