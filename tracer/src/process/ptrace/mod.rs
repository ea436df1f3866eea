//! A [`Process`] on the processor, under ptrace.

mod advice;
mod affinity;
mod allowance;
mod large_pages;
mod launch;
mod memory;
mod nameless;
mod reaper;
mod reserve;
mod usage;

pub use advice::advice;
pub use affinity::{give_way, release_core};
pub use allowance::Allowance;
pub use launch::{launch, run_attached, run_in_place, run_untraced};
pub use reaper::reap_all;
pub use reserve::top_up_reserve;

use super::on_demand::OnDemand;
use super::{Footprint, Process, ProcessRegisters, Resume, Stop};
use crate::{Error, Interrupt, Memory, Registers, Result};
use affinity::Pin;
use garter_runtime::abi::{Address, Machine};
use large_pages::LargePages;
use nix::errno::Errno;
use nix::libc::{self, user_regs_struct as RawRegisters};
use nix::sys::ptrace;
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::time::{ClockId, clock_getcpuclockid};
use nix::unistd::Pid;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// A stopped child process, which is killed when this is dropped.
struct Tracee {
    pid: Pid,
    pin: Pin,
    /// Whether it is running, with nobody waiting for it yet.
    is_going: AtomicBool,
    gadgets: Gadgets,
    on_demand: OnDemand,
    large_pages: Mutex<LargePages>,
    /// `cs` and `ss`, which never change, but have to be set with the other registers.
    segments: [u64; 2],
}

/// Single instructions that the runtime has for the tracer's use, each followed by `int3`.
#[derive(Clone, Copy)]
struct Gadgets {
    system_call: Address,
    copy: Address,
}

/// It may have stopped by itself meanwhile, which is as good.
pub fn stop_from_outside(pid: i32) {
    let _ = kill(Pid::from_raw(pid), Signal::SIGURG);
}

impl Process for Tracee {
    fn machine(&self) -> Machine {
        Machine::Ptrace
    }

    fn registers(&self) -> Result<ProcessRegisters> {
        let raw = self.raw_registers()?;
        let RawRegisters {
            rax, rbx, rcx, rdx, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15, ..
        } = raw;
        let [rip, rsp, rbp] = [raw.rip, raw.rsp, raw.rbp].map(Address);
        let numbered = [r8, r9, r10, r11, r12, r13, r14, r15];
        let general = Registers { rip, rsp, rbp, rax, rbx, rcx, rdx, rsi, rdi, numbered };
        Ok(ProcessRegisters { general, flags: raw.eflags })
    }

    fn set_registers(&self, &ProcessRegisters { general, flags }: &ProcessRegisters) -> Result<()> {
        let Registers { rip, rsp, rbp, rax, rbx, rcx, rdx, rsi, rdi, numbered } = general;
        let ([r8, r9, r10, r11, r12, r13, r14, r15], [cs, ss]) = (numbered, self.segments);
        #[rustfmt::skip]
        let raw = RawRegisters {
            rax, rbx, rcx, rdx, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15, cs, ss,
            rip: rip.0, rsp: rsp.0, rbp: rbp.0, eflags: flags,
            // It is in no system call that the kernel might start again.
            orig_rax: u64::MAX,
            fs_base: 0, gs_base: 0, ds: 0, es: 0, fs: 0, gs: 0,
        };
        self.set_raw_registers(raw)
    }

    /// Signals from outside are dropped: they are no part of the run.
    fn resume(&self, mut how: Resume, interrupt: &Interrupt) -> Result<Stop> {
        if let Resume::WithFault = how {
            let rsp = self.registers()?.general.rsp;
            self.on_demand.signal_frame(rsp).try_for_each(|it| self.ensure_mapped(it).map(drop))?;
        }
        loop {
            let wait = || interrupt.while_running(self.pid.as_raw(), || self.wait());
            let run = || {
                match how {
                    Resume::Freely => ptrace::cont(self.pid, None),
                    Resume::OneInstruction => ptrace::step(self.pid, None),
                    Resume::WithFault => ptrace::cont(self.pid, Signal::SIGSEGV),
                }
                .map_err(Error::during("resume the program"))?;
                wait()
            };
            let is_going = self.is_going.swap(false, Relaxed);
            let status = if is_going { wait() } else { self.pin.take_turn(self.pid, run) }?;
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

    fn has_spare_core(&self) -> bool {
        affinity::has_spare_core()
    }

    fn set_going(&self) -> Result<()> {
        self.pin.send_away(self.pid);
        self.is_going.store(true, Relaxed);
        ptrace::cont(self.pid, None).map_err(Error::during("resume the program"))
    }

    fn fork(&self) -> Result<Arc<dyn Process>> {
        // `CLONE_PARENT` makes the copy our own child, so that we can reap it.
        let flags = (libc::CLONE_PARENT | libc::SIGCHLD) as u64;
        let large_pages = Mutex::new(self.share_large_pages()?);
        let pid = self.system_call("make a checkpoint", libc::SYS_clone, [flags, 0, 0, 0, 0, 0])?;
        let (pin, is_going) = Default::default();
        let copy = Tracee { pid: Pid::from_raw(pid as i32), pin, is_going, large_pages, ..*self };
        copy.wait()?;
        Ok(Arc::new(copy))
    }

    fn read_mapped(&self, address: Address, bytes: &mut [u8]) -> Result<usize> {
        self.read_some(address, bytes)
    }

    fn write(&self, address: Address, bytes: &[u8]) -> Result<()> {
        self.write_quickly(address, bytes)
    }

    fn patch(&self, patches: &[(Address, Vec<u8>)]) -> Result<()> {
        self.write_through(patches)
    }

    fn ensure_mapped(&self, address: Address) -> Result<bool> {
        if self.read_mapped(address, &mut [0])? > 0 {
            return Ok(false);
        }
        let (bytes, is_writable) = self.on_demand.mapping_for(address);
        let access = libc::PROT_READ | if is_writable { libc::PROT_WRITE } else { 0 };
        let count = bytes.end.0.wrapping_sub(bytes.start.0);
        self.map(bytes.start, count, access as u64).map(|()| true)
    }

    fn is_alive(&self) -> bool {
        ptrace::read_user(self.pid, std::ptr::null_mut()).is_ok()
    }

    fn processor_time(&self) -> Option<Duration> {
        Some(
            clock_getcpuclockid(self.pid)
                .and_then(ClockId::now)
                .map_or(Duration::ZERO, Duration::from),
        )
    }

    fn footprint(&self) -> Footprint {
        self.large_pages().added_to(usage::footprint(self.pid))
    }

    fn copying_time(&self) -> Duration {
        self.large_pages().copying_time
    }
}

impl Memory for Tracee {
    fn read(&self, address: Address, bytes: &mut [u8]) -> usize {
        self.on_demand.read(self, address, bytes)
    }
}

impl Tracee {
    fn raw_registers(&self) -> Result<RawRegisters> {
        ptrace::getregs(self.pid).map_err(Error::during("read registers"))
    }

    fn set_raw_registers(&self, registers: RawRegisters) -> Result<()> {
        ptrace::setregs(self.pid, registers).map_err(Error::during("set registers"))
    }

    /// After a `SIGSEGV`. False if the program had no right to what it touched.
    fn map_what_faulted(&self) -> Result<bool> {
        let signal = ptrace::getsiginfo(self.pid).map_err(Error::during("examine a fault"))?;
        // SAFETY: the field is plain bytes whatever the signal, and is used only as a number.
        let address = Address(unsafe { signal.si_addr() } as u64);
        Ok(self.own_large_page(address)?
            || (self.on_demand.has(address) && self.ensure_mapped(address)?))
    }

    fn map(&self, start: Address, bytes: u64, access: u64) -> Result<()> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED | libc::MAP_NORESERVE;
        let arguments = [start.0, bytes, access, flags as u64, u64::MAX, 0];
        self.system_call("give the program more memory", libc::SYS_mmap, arguments).map(drop)
    }

    /// Has the process make the call.
    fn system_call(&self, action: &'static str, number: i64, arguments: [u64; 6]) -> Result<u64> {
        let [rdi, rsi, rdx, r10, r8, r9] = arguments;
        let (rip, rax) = (self.gadgets.system_call.0, number as u64);
        let result = self.run_gadget(|before| RawRegisters {
            rip,
            rax,
            rdi,
            rsi,
            rdx,
            r10,
            r8,
            r9,
            ..before
        })?;
        match result as i64 {
            errno @ -4095..0 => Err(Error::during(action)(Errno::from_raw(-errno as i32))),
            _ => Ok(result),
        }
    }

    /// Returns `rax`, and leaves the registers as they were.
    fn run_gadget(&self, prepare: impl FnOnce(RawRegisters) -> RawRegisters) -> Result<u64> {
        let (before, uninterrupted) = (self.raw_registers()?, Interrupt::default());
        self.set_raw_registers(prepare(before))?;
        while self.resume(Resume::Freely, &uninterrupted)? == Stop::Forked {}
        let result = self.raw_registers()?.rax;
        self.set_raw_registers(before)?;
        Ok(result)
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

impl Error {
    /// For `map_err` on a system call about a traced process, which may have been killed.
    fn during<E: Into<io::Error>>(action: &'static str) -> impl Fn(E) -> Error {
        move |cause| match cause.into() {
            gone if gone.raw_os_error() == Some(libc::ESRCH) => Error::Killed,
            cause => Error::System { action, cause },
        }
    }
}
