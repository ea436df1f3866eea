//! Maps a traced program's stack and output rings a piece at a time, when it first touches each.
//!
//! Whole, they are hundreds of megabytes, and strict overcommit would charge every checkpoint for
//! that. The program cannot tell: its instruction faults, and runs again with the same registers.

use super::Tracee;
use crate::{Error, Result};
use garter_runtime::abi::Address;
use garter_runtime::abi::memory_map::{PAGE_BYTES, STACK_BOTTOM, STREAM_BYTES, STREAMS};
use nix::libc;
use nix::sys::ptrace;

/// Every region's start and size are multiples of this.
const PIECE_BYTES: u64 = 256 << 10;
/// More than the kernel pushes when it calls a signal handler.
const SIGNAL_FRAME_BYTES: i64 = 32 << 10;

/// Where those regions are.
#[derive(Clone, Copy)]
pub struct OnDemand {
    pub stack_bytes: u64,
}

impl OnDemand {
    /// The start of the piece that `address` is in, if it is in any.
    pub fn piece_at(self, address: Address) -> Option<Address> {
        let is_in = |start: u64, bytes| (start..start + bytes).contains(&address.0);
        (is_in(STACK_BOTTOM.0 - self.stack_bytes, self.stack_bytes)
            || STREAMS.iter().any(|ring| is_in(ring.0, STREAM_BYTES)))
        .then_some(Address(address.0 / PIECE_BYTES * PIECE_BYTES))
    }
}

impl Tracee {
    /// Makes `address` readable, as zero. False if it already was.
    pub fn ensure_mapped(&self, address: Address) -> Result<bool> {
        if self.read_mapped(address, &mut [0])? > 0 {
            return Ok(false);
        }
        let (start, bytes, access) = match self.on_demand.piece_at(address) {
            Some(piece) => (piece.0, PIECE_BYTES, libc::PROT_READ | libc::PROT_WRITE),
            None => (address.0 / PAGE_BYTES * PAGE_BYTES, PAGE_BYTES, libc::PROT_READ),
        };
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED | libc::MAP_NORESERVE;
        let arguments = [start, bytes, access as u64, flags as u64, u64::MAX, 0];
        self.system_call("give the program more memory", libc::SYS_mmap, arguments).map(|_| true)
    }

    /// After a `SIGSEGV`. False if the program had no right to what it touched.
    pub(super) fn map_what_faulted(&self) -> Result<bool> {
        let signal = ptrace::getsiginfo(self.pid).map_err(Error::during("examine a fault"))?;
        // SAFETY: the field is plain bytes whatever the signal, and is used only as a number.
        let address = Address(unsafe { signal.si_addr() } as u64);
        Ok(self.on_demand.piece_at(address).is_some() && self.ensure_mapped(address)?)
    }

    /// The kernel cannot wait for a piece while it calls a handler: it would kill the process.
    pub(super) fn map_signal_frame(&self) -> Result<()> {
        let rsp = Address(self.registers()?.rsp);
        let ends = [rsp.plus_bytes(-1), rsp.plus_bytes(-SIGNAL_FRAME_BYTES)];
        let mut pieces = ends.into_iter().filter_map(|end| self.on_demand.piece_at(end));
        pieces.try_for_each(|piece| self.ensure_mapped(piece).map(drop))
    }
}
