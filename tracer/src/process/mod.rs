//! Process control. Apart from `interrupt`, nothing else in the tracer knows of ptrace, signals or process ids.

mod affinity;
mod launch;
mod reaper;

pub use affinity::release_core;
pub use launch::{child_in_memory, executable_in_memory, run_untraced};
pub use reaper::reap_all;

use crate::{Error, Interrupt, Memory, Result};
use garter_runtime::abi::Address;
use nix::errno::Errno;
use nix::libc;
use nix::sys::ptrace;
use nix::sys::signal::Signal;
use nix::sys::uio::{RemoteIoVec, process_vm_readv, process_vm_writev};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use std::io::{IoSlice, IoSliceMut};
use std::mem::offset_of;
use std::os::unix::fs::FileExt;

pub type RawRegisters = libc::user_regs_struct;

/// A stopped child process, which is killed when this is dropped.
///
/// Any thread may read its memory or drop it. Only the thread that launched it may run it.
pub struct Tracee(Pid);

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
    pub resident: u64,
}

impl Tracee {
    pub fn registers(&self) -> Result<RawRegisters> {
        ptrace::getregs(self.0).map_err(Error::during("read registers"))
    }

    pub fn set_registers(&self, registers: RawRegisters) -> Result<()> {
        ptrace::setregs(self.0, registers).map_err(Error::during("set registers"))
    }

    pub fn instruction_pointer(&self) -> Result<Address> {
        let rip = ptrace::read_user(self.0, offset_of!(RawRegisters, rip) as ptrace::AddressType);
        rip.map(|rip| Address(rip as u64)).map_err(Error::during("read registers"))
    }

    /// Runs until a [`Stop`]. Signals from outside are dropped: they are no part of the run.
    pub fn resume(&self, mut how: Resume, interrupt: &Interrupt) -> Result<Stop> {
        loop {
            match how {
                Resume::Freely => ptrace::cont(self.0, None),
                Resume::OneInstruction => ptrace::step(self.0, None),
                Resume::WithFault => ptrace::cont(self.0, Signal::SIGSEGV),
            }
            .map_err(Error::during("resume the program"))?;
            match interrupt.while_running(self.0, || self.wait())? {
                WaitStatus::Stopped(_, Signal::SIGTRAP) => return Ok(Stop::Trap),
                WaitStatus::Stopped(_, Signal::SIGSEGV | Signal::SIGBUS | Signal::SIGILL) => {
                    return Ok(Stop::Fault);
                }
                WaitStatus::Stopped(_, Signal::SIGURG) if interrupt.is_raised() => {
                    return Ok(Stop::Stuck);
                }
                WaitStatus::PtraceEvent(..) => return Ok(Stop::Forked),
                _ if matches!(how, Resume::WithFault) => how = Resume::Freely,
                _ => {}
            }
        }
    }

    /// A stopped copy. `gadget` is the address of `syscall; int3`. Both processes' registers are
    /// left for the caller to set.
    pub fn fork(&self, gadget: Address, registers: RawRegisters) -> Result<Tracee> {
        // `CLONE_PARENT` makes the copy our own child, so that we can reap it.
        let flags = (libc::CLONE_PARENT | libc::SIGCHLD) as u64;
        let pid = self.system_call(gadget, registers, libc::SYS_clone, [flags, 0, 0, 0, 0, 0]);
        let copy = Tracee(Pid::from_raw(pid? as i32));
        copy.wait()?;
        Ok(copy)
    }

    /// Makes `address` readable, as zero, if nothing is mapped there yet.
    pub fn ensure_mapped(
        &self,
        gadget: Address,
        registers: RawRegisters,
        address: Address,
    ) -> Result<()> {
        let flags = (libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED) as u64;
        let arguments = [address.0 & !0xfff, 0x1000, libc::PROT_READ as u64, flags, u64::MAX, 0];
        if self.read(address, &mut [0]) == 0 {
            self.system_call(gadget, registers, libc::SYS_mmap, arguments)?;
        }
        Ok(())
    }

    pub fn read_scattered(&self, ranges: &[(Address, u64)], words: &mut [u64]) {
        let remote: Vec<_> = ranges
            .iter()
            .map(|(start, count)| RemoteIoVec { base: start.0 as usize, len: *count as usize * 8 })
            .collect();
        // A process that has gone fails its next resume, which is where that is reported.
        let _ = process_vm_readv(
            self.0,
            &mut [IoSliceMut::new(bytemuck::cast_slice_mut(words))],
            &remote,
        );
    }

    pub fn write(&self, address: Address, bytes: &[u8]) -> Result<()> {
        let remote = [RemoteIoVec { base: address.0 as usize, len: bytes.len() }];
        let written = process_vm_writev(self.0, &[IoSlice::new(bytes)], &remote);
        written.map(drop).map_err(Error::during("write to the program"))
    }

    /// Writes through the page protection, as only a tracer may.
    pub fn patch_code(&self, patches: &[(Address, Vec<u8>)]) -> Result<()> {
        let memory = std::fs::File::options().write(true).open(format!("/proc/{}/mem", self.0));
        let write = |memory: std::fs::File| {
            patches.iter().try_for_each(|(at, bytes)| memory.write_all_at(bytes, at.0))
        };
        memory.and_then(write).map_err(|cause| match self.registers() {
            Ok(_) => Error::System { action: "set breakpoints", cause },
            Err(killed) => killed,
        })
    }

    pub fn is_alive(&self) -> bool {
        self.instruction_pointer().is_ok()
    }

    pub fn footprint(&self) -> Footprint {
        // proc_pid_stat(5) numbers these fields 10 and 24. The third follows the name's `)`.
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.0)).unwrap_or_default();
        let fields: Vec<_> =
            stat.rsplit(')').next().unwrap_or_default().split_whitespace().collect();
        let field =
            |number: usize| fields.get(number - 3).and_then(|text| text.parse().ok()).unwrap_or(0);
        Footprint { faulted: field(10), resident: field(24) }
    }

    fn system_call(
        &self,
        gadget: Address,
        registers: RawRegisters,
        number: i64,
        arguments: [u64; 6],
    ) -> Result<u64> {
        let [rdi, rsi, rdx, r10, r8, r9] = arguments;
        self.set_registers(RawRegisters {
            rip: gadget.0,
            rax: number as u64,
            rdi,
            rsi,
            rdx,
            r10,
            r8,
            r9,
            ..registers
        })?;
        let uninterrupted = Interrupt::default();
        while self.resume(Resume::Freely, &uninterrupted)? == Stop::Forked {}
        match self.registers()?.rax as i64 {
            errno @ -4095..0 => {
                Err(Error::during("make a checkpoint")(Errno::from_raw(-errno as i32)))
            }
            result => Ok(result as u64),
        }
    }

    fn wait(&self) -> Result<WaitStatus> {
        loop {
            match waitpid(self.0, Some(WaitPidFlag::__WALL)) {
                Err(Errno::EINTR) => {}
                Ok(WaitStatus::Exited(..) | WaitStatus::Signaled(..)) | Err(Errno::ECHILD) => {
                    return Err(Error::Killed);
                }
                other => return other.map_err(Error::during("wait for the program")),
            }
        }
    }
}

impl Memory for Tracee {
    fn read(&self, address: Address, bytes: &mut [u8]) -> usize {
        let remote = [RemoteIoVec { base: address.0 as usize, len: bytes.len() }];
        process_vm_readv(self.0, &mut [IoSliceMut::new(bytes)], &remote).unwrap_or(0)
    }
}

impl Drop for Tracee {
    fn drop(&mut self) {
        reaper::kill(self.0);
    }
}
