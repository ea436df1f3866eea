//! Copy-on-write for the heap and its tables, in large pages.
//!
//! When a process writes to a large page that it shares with a fork, Linux splits the page and copies
//! it 4 KiB at a time, with a fault for each. A program that rewrites its heap pays that after every
//! checkpoint, and copying each large page whole is several times as quick. So they are all made
//! read-only before a fork, and the first write to one has it copied. The program cannot tell: its
//! instruction faults, and runs again with the same registers.

use super::{RawRegisters, Tracee, reserve, usage};
use crate::Result;
use crate::process::Footprint;
use garter_runtime::abi::Address;
use garter_runtime::abi::memory_map::{BIRTHS, PAGE_BYTES, SPARE_PAGE};
use nix::libc;
use std::collections::BTreeSet;
use std::sync::{MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub const LARGE_PAGE_BYTES: u64 = 2 << 20;
/// What one usually takes to copy. Memory that a virtual machine must first get from its host takes far longer.
const USUAL_COPY: Duration = Duration::from_micros(350);
const READ_WRITE: u64 = (libc::PROT_READ | libc::PROT_WRITE) as u64;

#[derive(Default)]
pub struct LargePages {
    read_only: BTreeSet<Address>,
    /// Since the process was forked.
    copies: u32,
    pub copying_time: Duration,
}

impl LargePages {
    /// The kernel counts none of this.
    pub fn added_to(&self, small: Footprint) -> Footprint {
        let faulted = small.faulted + u64::from(self.copies) * LARGE_PAGE_BYTES / PAGE_BYTES;
        // Where writable memory is charged for, so is what has only been made read-only for now.
        let read_only = self.read_only.len() as u64 * LARGE_PAGE_BYTES / PAGE_BYTES;
        let charged = small.charged + if small.charged > 0 { read_only } else { 0 };
        let fault_cost = small.fault_cost + USUAL_COPY * self.copies;
        Footprint { faulted, charged, fault_cost, ..small }
    }
}

impl Tracee {
    pub(super) fn large_pages(&self) -> MutexGuard<'_, LargePages> {
        self.large_pages.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Before a fork. Returns what the child starts with.
    pub(super) fn share_large_pages(&self) -> Result<LargePages> {
        let mappings = usage::has_large_pages().then(|| usage::writable_mappings(self.pid));
        for mapping in mappings.into_iter().flatten() {
            let start = mapping.start.0.next_multiple_of(LARGE_PAGE_BYTES);
            let end = mapping.end.0 / LARGE_PAGE_BYTES * LARGE_PAGE_BYTES;
            let is_heap_or_table =
                (BIRTHS..SPARE_PAGE).contains(&mapping.start) && !self.on_demand.has(mapping.start);
            if is_heap_or_table && start < end {
                let pages = (start..end).step_by(LARGE_PAGE_BYTES as usize).map(Address);
                self.large_pages().read_only.extend(pages);
                self.protect(Address(start), end - start, libc::PROT_READ as u64)?;
            }
        }
        Ok(LargePages { read_only: self.large_pages().read_only.clone(), ..LargePages::default() })
    }

    /// After a fault at `address`. False if that is in no page that was made read-only.
    pub(super) fn own_large_page(&self, address: Address) -> Result<bool> {
        let (page, began) = (Address(address.0 & !(LARGE_PAGE_BYTES - 1)), Instant::now());
        if !self.large_pages().read_only.remove(&page) {
            return Ok(false);
        }
        reserve::give_up_page(self.large_pages().copies as usize + 1);
        // Short of memory for a whole copy, the kernel's own way still works.
        self.replace_with_copy(page)
            .or_else(|_| self.protect(page, LARGE_PAGE_BYTES, READ_WRITE))?;
        let mut pages = self.large_pages();
        pages.copies += 1;
        pages.copying_time += began.elapsed();
        Ok(true)
    }

    fn replace_with_copy(&self, page: Address) -> Result<()> {
        const ACTION: &str = "copy the program's memory";
        let (spare, bytes) = (SPARE_PAGE.0, LARGE_PAGE_BYTES);
        self.map(SPARE_PAGE, bytes, READ_WRITE)?;
        let advice = [spare, bytes, libc::MADV_HUGEPAGE as u64, 0, 0, 0];
        self.system_call(ACTION, libc::SYS_madvise, advice)?;
        let rip = self.gadgets.copy.0;
        self.run_gadget(|before| RawRegisters {
            rip,
            rdi: spare,
            rsi: page.0,
            rcx: bytes,
            ..before
        })?;
        let flags = (libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED) as u64;
        self.system_call(ACTION, libc::SYS_mremap, [spare, bytes, bytes, flags, page.0, 0])
            .map(drop)
    }

    fn protect(&self, start: Address, bytes: u64, access: u64) -> Result<()> {
        let arguments = [start.0, bytes, access, 0, 0, 0];
        self.system_call("make a checkpoint", libc::SYS_mprotect, arguments).map(drop)
    }
}
