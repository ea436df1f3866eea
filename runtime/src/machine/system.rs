//! The few Linux system calls that a Garter process makes.

use crate::abi::Address;
use core::arch::asm;

const WRITE: u64 = 1;
const MMAP: u64 = 9;
const MUNMAP: u64 = 11;
const RT_SIGACTION: u64 = 13;
const IOCTL: u64 = 16;
const MADVISE: u64 = 28;
const CLOCK_GETTIME: u64 = 228;
const EXIT_GROUP: u64 = 231;

pub const SIGBUS: u64 = 7;
pub const SIGSEGV: u64 = 11;

/// The operating system would not provide more memory.
pub struct Refused;

/// Maps zeroed memory at exactly `start`. Pages cost nothing until they are touched.
pub fn map(start: Address, bytes: u64) -> Result<(), Refused> {
    const READ_WRITE: u64 = 0x3;
    map_with(READ_WRITE, start, bytes)
}

/// Finds out whether there is that much address space, without using any memory.
pub fn check_room(start: Address, bytes: u64) -> Result<(), Refused> {
    const NO_ACCESS: u64 = 0;
    map_with(NO_ACCESS, start, bytes)?;
    call(MUNMAP, [start.0, bytes, 0, 0, 0, 0]);
    Ok(())
}

/// Asks for large pages, with which a big heap has far fewer page faults.
pub fn prefer_huge_pages(start: Address, bytes: u64) {
    const MADV_HUGEPAGE: u64 = 14;
    call(MADVISE, [start.0, bytes, MADV_HUGEPAGE, 0, 0, 0]);
}

/// False if the bytes could not all be written.
pub fn write_all(descriptor: u64, mut start: Address, mut bytes: u64) -> bool {
    const EINTR: i64 = -4;
    while bytes > 0 {
        match call(WRITE, [descriptor, start.0, bytes, 0, 0, 0]) {
            EINTR => {}
            ..=0 => return false,
            written => (start, bytes) = (start.plus_bytes(written), bytes - written as u64),
        }
    }
    true
}

pub fn is_terminal(descriptor: u64) -> bool {
    const TCGETS: u64 = 0x5401;
    let mut termios = [0u64; 8];
    call(IOCTL, [descriptor, TCGETS, termios.as_mut_ptr() as u64, 0, 0, 0]) == 0
}

/// Calls `handler`, which must not return, on the current stack when `signal` arrives.
pub fn on_signal(signal: u64, handler: extern "C" fn() -> !) {
    const SA_RESTORER: u64 = 0x0400_0000;
    let handler = handler as usize as u64;
    let action = [handler, SA_RESTORER, handler, 0];
    call(RT_SIGACTION, [signal, action.as_ptr() as u64, 0, 8, 0, 0]);
}

pub fn nanoseconds() -> u64 {
    const CLOCK_MONOTONIC: u64 = 1;
    let mut time = [0u64; 2];
    call(CLOCK_GETTIME, [CLOCK_MONOTONIC, time.as_mut_ptr() as u64, 0, 0, 0, 0]);
    time[0] * 1_000_000_000 + time[1]
}

pub fn exit(status: u8) -> ! {
    loop {
        call(EXIT_GROUP, [status.into(), 0, 0, 0, 0, 0]);
    }
}

fn map_with(access: u64, start: Address, bytes: u64) -> Result<(), Refused> {
    const PRIVATE_FIXED_ANONYMOUS_NORESERVE: u64 = 0x2 | 0x10 | 0x20 | 0x4000;
    let arguments = [start.0, bytes, access, PRIVATE_FIXED_ANONYMOUS_NORESERVE, u64::MAX, 0];
    if call(MMAP, arguments) == start.0 as i64 { Ok(()) } else { Err(Refused) }
}

fn call(number: u64, arguments: [u64; 6]) -> i64 {
    let result;
    // SAFETY: each caller above passes the arguments that its system call documents, and maps
    // memory only where the memory map reserves it.
    unsafe {
        asm!(
            "syscall",
            inlateout("rax") number => result,
            in("rdi") arguments[0], in("rsi") arguments[1], in("rdx") arguments[2],
            in("r10") arguments[3], in("r8") arguments[4], in("r9") arguments[5],
            out("rcx") _, out("r11") _,
            options(nostack),
        );
    }
    result
}
