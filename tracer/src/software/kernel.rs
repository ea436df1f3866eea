//! The little of Linux that a Garter program needs: loading, eight system calls, and one signal.

use super::cpu::Cpu;
use super::cpu::Register::{R10, R11, Rax, Rcx, Rdi, Rdx, Rsi, Rsp};
use super::regions::Access;
use crate::{Error, Result};
use garter_runtime::abi::Address;
use garter_runtime::abi::memory_map::PAGE_BYTES;
use object::read::elf::{ElfFile64, ProgramHeader};
use object::{LittleEndian, Object, ObjectSegment, elf};
use std::ops::Range;
use std::time::Duration;

/// The program uses this stack only until it has mapped its own.
const FIRST_STACK: Range<Address> = Address(0x7fff_ff00_0000)..Address(0x7fff_ff80_0000);
/// About what Linux puts on the stack before it calls a signal's handler.
const SIGNAL_FRAME_BYTES: u64 = 1536;
/// One `write` passes on no more than this.
const MOST_WRITTEN_BYTES: u64 = 1 << 16;

/// As `errno` has them.
const EIO: i64 = 5;
const EBADF: i64 = 9;
const EFAULT: i64 = 14;
const EINVAL: i64 = 22;
const ENOTTY: i64 = 25;
const SIGSEGV: u64 = 11;

/// All that a program can reach outside its machine. Descriptor 1 is its output, and 2 its errors.
pub trait Host {
    /// False if the bytes could not be written.
    fn write(&mut self, descriptor: u64, bytes: &[u8]) -> bool;

    fn is_terminal(&self, _descriptor: u64) -> bool {
        false
    }

    /// Since the program started.
    fn elapsed(&self) -> Duration {
        Duration::ZERO
    }
}

/// For a traced program, which keeps its output in its memory.
pub struct Silent;

#[derive(Clone, Copy, Default)]
pub struct Kernel {
    fault_handler: Option<Address>,
}

impl Host for Silent {
    fn write(&mut self, _: u64, _: &[u8]) -> bool {
        true
    }
}

pub fn load(executable: &[u8], cpu: &mut Cpu) -> Result<()> {
    let file = ElfFile64::<LittleEndian>::parse(executable)?;
    for segment in file.segments() {
        let (start, end) = (segment.address(), segment.address().saturating_add(segment.size()));
        let flags = segment.elf_program_header().p_flags(LittleEndian);
        let access = match (flags.contains(elf::PF_X), flags.contains(elf::PF_W)) {
            _ if end > u32::MAX.into() => {
                return Err(Error::Unsupported("code above 4 GiB".into()));
            }
            (true, _) => Access::Execute,
            (_, true) => Access::Write,
            _ => Access::Read,
        };
        cpu.memory.map(Address(start)..Address(end), access);
        cpu.memory.overwrite(Address(start), segment.data()?);
    }
    cpu.memory.map(FIRST_STACK, Access::Write);
    cpu.set(Rsp, 64, FIRST_STACK.end.0 - PAGE_BYTES);
    cpu.rip = Address(file.entry());
    Ok(())
}

impl Kernel {
    /// Carries out the call that the registers ask for. Returns the exit status, if it ends the program.
    pub fn call(&mut self, cpu: &mut Cpu, host: &mut dyn Host) -> Result<Option<u8>> {
        let [number, first, second, third, fourth] =
            [Rax, Rdi, Rsi, Rdx, R10].map(|it| cpu.get(it, 64));
        let result = match number {
            1 => write(cpu, host, first, Address(second), third),
            9 => map(cpu, first, second, mapped_access(third, fourth)?),
            11 => map(cpu, first, second, Access::Nothing).min(0),
            13 => self.set_handler(cpu, first, Address(second)),
            // The only `ioctl` is the one that asks whether a descriptor is a terminal.
            16 => {
                if host.is_terminal(first) {
                    0
                } else {
                    -ENOTTY
                }
            }
            // `madvise` is only advice.
            28 => 0,
            228 => tell_time(cpu, host.elapsed(), Address(second)),
            231 => return Ok(Some(first as u8)),
            _ => return Err(Error::Unsupported(format!("system call {number}"))),
        };
        cpu.set(Rax, 64, result as u64);
        cpu.set(Rcx, 64, cpu.rip.0);
        cpu.set(R11, 64, cpu.flags.bits());
        Ok(None)
    }

    /// The handler never returns, so it needs no frame but only room for one. A second fault is fatal.
    pub fn deliver_fault(&mut self, cpu: &mut Cpu) -> bool {
        let top = (cpu.get(Rsp, 64).wrapping_sub(SIGNAL_FRAME_BYTES) & !15).wrapping_sub(8);
        let has_stack = cpu.memory.access(Address(top)) == Access::Write;
        let Some(handler) = self.fault_handler.take().filter(|_| has_stack) else { return false };
        cpu.rip = handler;
        [(Rsp, top), (Rdi, SIGSEGV), (Rax, 0)]
            .into_iter()
            .for_each(|(it, value)| cpu.set(it, 64, value));
        true
    }

    fn set_handler(&mut self, cpu: &mut Cpu, signal: u64, action: Address) -> i64 {
        let Ok(handler) = cpu.memory.read(action, 8) else { return -EFAULT };
        if signal == SIGSEGV {
            self.fault_handler = Some(Address(handler));
        }
        0
    }
}

fn write(cpu: &Cpu, host: &mut dyn Host, descriptor: u64, start: Address, count: u64) -> i64 {
    let mut bytes = vec![0; count.min(MOST_WRITTEN_BYTES) as usize];
    match descriptor {
        1 | 2 if cpu.memory.read_bytes(start, &mut bytes) < bytes.len() => -EFAULT,
        1 | 2 if host.write(descriptor, &bytes) => bytes.len() as i64,
        1 | 2 => -EIO,
        _ => -EBADF,
    }
}

/// For `mmap`'s protection and flags.
fn mapped_access(protection: u64, flags: u64) -> Result<Access> {
    const PRIVATE_FIXED_ANONYMOUS: u64 = 0x2 | 0x10 | 0x20;
    let access = [Some(Access::Nothing), Some(Access::Read), None, Some(Access::Write)];
    let access = access.get(protection as usize).copied().flatten();
    let access = access.filter(|_| flags & PRIVATE_FIXED_ANONYMOUS == PRIVATE_FIXED_ANONYMOUS);
    access.ok_or_else(|| {
        Error::Unsupported("`mmap` of code, of a file, or at no fixed address".into())
    })
}

fn map(cpu: &mut Cpu, start: u64, bytes: u64, access: Access) -> i64 {
    match start.checked_add(bytes).filter(|&end| start < end && end <= FIRST_STACK.start.0) {
        Some(end) if start.is_multiple_of(PAGE_BYTES) => {
            cpu.memory.map(Address(start)..Address(end), access);
            start as i64
        }
        _ => -EINVAL,
    }
}

fn tell_time(cpu: &mut Cpu, time: Duration, at: Address) -> i64 {
    let words = [(at, time.as_secs()), (at.plus_words(1), time.subsec_nanos().into())];
    let written = words.into_iter().try_for_each(|(at, word)| cpu.memory.write(at, 8, word));
    written.map_or(-EFAULT, |()| 0)
}
