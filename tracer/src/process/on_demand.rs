//! Maps a traced program's stack and output rings a piece at a time, when it first touches each.
//!
//! Whole, they are hundreds of megabytes, and strict overcommit would charge every checkpoint for
//! that. The program cannot tell: its instruction faults, and runs again with the same registers.

use super::Process;
use crate::Program;
use garter_runtime::abi::Address;
use garter_runtime::abi::memory_map::{PAGE_BYTES, STACK_BOTTOM, STREAM_BYTES, STREAMS};
use std::ops::Range;

/// Every region's start and size are multiples of this.
const PIECE_BYTES: u64 = 256 << 10;
/// More than the kernel pushes when it calls a signal handler.
const SIGNAL_FRAME_BYTES: i64 = 32 << 10;

/// Where those regions are.
#[derive(Clone, Copy)]
pub struct OnDemand {
    stack_bytes: u64,
}

impl OnDemand {
    pub fn of(program: &Program) -> OnDemand {
        OnDemand { stack_bytes: program.stack_bytes }
    }

    pub fn has(self, address: Address) -> bool {
        let is_in = |start: u64, bytes| (start..start + bytes).contains(&address.0);
        is_in(STACK_BOTTOM.0 - self.stack_bytes, self.stack_bytes)
            || STREAMS.iter().any(|ring| is_in(ring.0, STREAM_BYTES))
    }

    /// What to map so that `address` can be read, and whether that is for writing too.
    pub fn mapping_for(self, address: Address) -> (Range<Address>, bool) {
        let bytes = if self.has(address) { PIECE_BYTES } else { PAGE_BYTES };
        let start = Address(address.0 / bytes * bytes);
        (start..start.plus_bytes(bytes as i64), self.has(address))
    }

    /// What must be mapped before a signal. The kernel cannot wait for a piece: it would kill the process.
    pub fn signal_frame(self, rsp: Address) -> impl Iterator<Item = Address> {
        let ends = [rsp.plus_bytes(-1), rsp.plus_bytes(-SIGNAL_FRAME_BYTES)];
        ends.into_iter().filter(move |&end| self.has(end))
    }

    /// Memory that would be mapped on demand reads as the zeroes that it would hold.
    pub fn read(self, process: &impl Process, address: Address, bytes: &mut [u8]) -> usize {
        let mut done = 0;
        while let Ok(count) =
            process.read_mapped(address.plus_bytes(done as i64), &mut bytes[done..])
        {
            done += count;
            let next = address.plus_bytes(done as i64);
            if done == bytes.len() || !self.has(next) {
                break;
            }
            let zeroes = (bytes.len() - done).min((PAGE_BYTES - next.0 % PAGE_BYTES) as usize);
            bytes[done..][..zeroes].fill(0);
            done += zeroes;
        }
        done
    }
}
