//! The program's memory: pages that are made when they are first written, and shared between forks.
//!
//! Like a processor's TLB, two small tables remember where recently used pages lie on the host. They
//! hold raw pointers, which makes this the machine's only `unsafe` code. It rests on two invariants:
//!
//! - An entry points to [`ZEROES`] or to a page that `tables` holds. It goes when that page does.
//! - An entry for writing points to a page that no fork shares. They all go when a fork is made.

use super::regions::{Access, Regions};
use garter_runtime::abi::Address;
use garter_runtime::abi::memory_map::PAGE_BYTES;
use rustc_hash::FxHashMap;
use std::cell::UnsafeCell;
use std::ops::Range;
use std::ptr::{copy_nonoverlapping, null_mut};
use std::sync::Arc;

const OFFSET_BITS: u64 = PAGE_BYTES - 1;
const TABLE_PAGES: u64 = 512;
const TABLE_BYTES: u64 = TABLE_PAGES * PAGE_BYTES;
const RECENT_PAGES: usize = 4096;

static ZEROES: Page = Page::new();

pub struct Memory {
    regions: Regions,
    /// By their addresses divided by [`TABLE_BYTES`].
    tables: FxHashMap<u64, Arc<Table>>,
    /// For reading, and for writing.
    recent: Box<[[Recent; RECENT_PAGES]; 2]>,
    pub held_pages: u64,
    /// Made or copied since this was forked.
    pub fresh_pages: u64,
    /// The words that [`Memory::write`] has been given.
    pub journal: Option<Vec<Address>>,
}

type Table = [Option<Arc<Page>>; TABLE_PAGES as usize];

struct Page(UnsafeCell<[u8; PAGE_BYTES as usize]>);

#[derive(Clone, Copy)]
struct Recent {
    /// The address of the page's last byte, so that zero matches nothing.
    last_byte: u64,
    bytes: *mut u8,
}

// SAFETY: a page is written only through `&mut Memory`, and only while nothing else holds it.
unsafe impl Sync for Page {}
// SAFETY: an entry points to a page that its `Memory` holds, on whichever thread that is.
unsafe impl Send for Recent {}

impl Memory {
    /// `count` bytes, from 1 to 8, if they lie in one page that was read recently.
    #[inline(always)]
    pub fn read_recent(&self, address: Address, count: usize) -> Option<u64> {
        let (place, mut word) = (self.recall(address, count, false)?, [0; 8]);
        // SAFETY: `recall` has checked that the bytes lie in a page that is held.
        unsafe { copy_nonoverlapping(place, word.as_mut_ptr(), count.min(8)) };
        Some(u64::from_le_bytes(word))
    }

    /// As [`Memory::read_recent`]. It keeps no journal.
    #[inline(always)]
    pub fn write_recent(&mut self, address: Address, count: usize, value: u64) -> Option<()> {
        let place = self.recall(address, count, true)?;
        // SAFETY: `recall` has checked that the bytes lie in a page that is held, and not shared.
        unsafe { copy_nonoverlapping(value.to_le_bytes().as_ptr(), place, count.min(8)) };
        Some(())
    }

    /// `count` bytes, from 1 to 8. The error is the first address that may not be read.
    #[inline]
    pub fn read(&mut self, address: Address, count: usize) -> Result<u64, Address> {
        if let Some(value) = self.read_recent(address, count) {
            return Ok(value);
        }
        self.find(address, count, false)?;
        let mut word = [0; 8];
        self.read_bytes(address, &mut word[..count]);
        Ok(u64::from_le_bytes(word))
    }

    /// As [`Memory::read`]. If it fails, it has written nothing.
    #[inline]
    pub fn write(&mut self, address: Address, count: usize, value: u64) -> Result<(), Address> {
        if self.write_recent(address, count, value).is_none() {
            self.find(address, count, true)?;
            self.overwrite(address, &value.to_le_bytes()[..count]);
        }
        if let Some(journal) = &mut self.journal {
            let [first, last] =
                [address.0, address.0 + count as u64 - 1].map(|it| Address(it & !7));
            // A frame's slot or a counter is often written twice in a row.
            journal.extend((journal.last() != Some(&first)).then_some(first));
            journal.extend((last != first).then_some(last));
        }
        Ok(())
    }

    /// Makes the pages at each end of these bytes recent, if the program may use them so.
    #[cold]
    pub fn find(&mut self, address: Address, count: usize, writes: bool) -> Result<(), Address> {
        for byte in [address, address.plus_bytes(count as i64 - 1)] {
            let bytes = match (self.regions.access(byte), writes) {
                (Access::Write, true) => self.own_page(byte).0.get(),
                (Access::Nothing, _) | (_, true) => return Err(byte),
                (_, false) => self.page(byte).0.get(),
            };
            let last_byte = byte.0 | OFFSET_BITS;
            self.recent[usize::from(writes)][slot(byte)] =
                Recent { last_byte, bytes: bytes.cast() };
        }
        Ok(())
    }

    /// Returns how many came before the first that is not mapped.
    pub fn read_bytes(&self, address: Address, bytes: &mut [u8]) -> usize {
        let mut done = 0;
        for (at, part) in pieces(address, bytes.len()) {
            let Some(place) = self.recall(at, part.len(), false).or_else(|| {
                let is_mapped = self.regions.access(at) != Access::Nothing;
                is_mapped.then(|| self.page(at).byte(at))
            }) else {
                break;
            };
            done = part.end;
            // SAFETY: the part lies in one page, and `&self` keeps anyone from writing to that.
            unsafe { copy_nonoverlapping(place, bytes[part.clone()].as_mut_ptr(), part.len()) };
        }
        done
    }

    /// Whatever the protection is. False if some of it is not mapped at all.
    pub fn overwrite(&mut self, address: Address, bytes: &[u8]) -> bool {
        for (at, part) in pieces(address, bytes.len()) {
            let place = match self.recall(at, part.len(), true) {
                Some(place) => place,
                None if self.regions.access(at) == Access::Nothing => return false,
                None => self.own_page(at).byte(at),
            };
            // SAFETY: the part lies in one page, which is not shared.
            unsafe { copy_nonoverlapping(bytes[part.clone()].as_ptr(), place, part.len()) };
        }
        true
    }

    pub fn access(&self, address: Address) -> Access {
        self.regions.access(address)
    }

    /// Whole pages, which then hold zeroes.
    pub fn map(&mut self, bytes: Range<Address>, access: Access) {
        let (start, end) = (bytes.start.0 & !OFFSET_BITS, bytes.end.0.next_multiple_of(PAGE_BYTES));
        self.regions.set(Address(start)..Address(end), access);
        for entry in self.recent.as_flattened_mut() {
            if (start..end).contains(&entry.last_byte) {
                *entry = Recent::NONE;
            }
        }
        for (&number, table) in &mut self.tables {
            let base = number * TABLE_BYTES;
            let index =
                |at: u64| ((at.clamp(base, base + TABLE_BYTES) - base) / PAGE_BYTES) as usize;
            if table[index(start)..index(end)].iter().any(Option::is_some) {
                let pages = &mut Arc::make_mut(table)[index(start)..index(end)];
                self.held_pages -= pages.iter_mut().filter_map(Option::take).count() as u64;
            }
        }
    }

    pub fn fork(&mut self) -> Memory {
        self.recent[1].fill(Recent::NONE);
        Memory {
            regions: self.regions.clone(),
            tables: self.tables.clone(),
            held_pages: self.held_pages,
            journal: self.journal.clone(),
            ..Memory::default()
        }
    }

    pub fn is_journalled(&self) -> bool {
        self.journal.is_some()
    }

    /// Bytes that cross into another page match no entry: its slot is chosen by the first byte, and is
    /// compared with the last.
    #[inline(always)]
    fn recall(&self, address: Address, count: usize, writes: bool) -> Option<*mut u8> {
        let entry = self.recent[usize::from(writes)][slot(address)];
        (entry.last_byte == address.0.wrapping_add(count as u64 - 1) | OFFSET_BITS)
            .then(|| entry.bytes.wrapping_add((address.0 & OFFSET_BITS) as usize))
    }

    fn page(&self, address: Address) -> &Page {
        let table = self.tables.get(&(address.0 / TABLE_BYTES));
        table.and_then(|table| table[index_in_table(address)].as_deref()).unwrap_or(&ZEROES)
    }

    /// Copies the page first, if it is shared.
    fn own_page(&mut self, address: Address) -> &Page {
        let empty = || Arc::new([const { None }; TABLE_PAGES as usize]);
        let table = self.tables.entry(address.0 / TABLE_BYTES).or_insert_with(empty);
        let place = &mut Arc::make_mut(table)[index_in_table(address)];
        if place.as_mut().and_then(Arc::get_mut).is_none() {
            self.recent[0][slot(address)] = Recent::NONE;
            self.held_pages += u64::from(place.is_none());
            self.fresh_pages += 1;
        }
        Arc::make_mut(place.get_or_insert_with(|| Arc::new(Page::new())))
    }
}

impl Default for Memory {
    fn default() -> Memory {
        let recent = vec![[Recent::NONE; RECENT_PAGES]; 2].into_boxed_slice().try_into();
        Memory {
            regions: Regions::default(),
            tables: FxHashMap::default(),
            recent: recent.unwrap_or_else(|_| unreachable!("there are two")),
            held_pages: 0,
            fresh_pages: 0,
            journal: None,
        }
    }
}

impl Page {
    const fn new() -> Page {
        Page(UnsafeCell::new([0; PAGE_BYTES as usize]))
    }

    fn byte(&self, address: Address) -> *mut u8 {
        self.0.get().cast::<u8>().wrapping_add((address.0 & OFFSET_BITS) as usize)
    }
}

impl Clone for Page {
    fn clone(&self) -> Page {
        // SAFETY: only a shared page is copied, and nobody writes to that.
        Page(UnsafeCell::new(unsafe { *self.0.get() }))
    }
}

impl Recent {
    const NONE: Recent = Recent { last_byte: 0, bytes: null_mut() };
}

/// The heap and its tables start at round addresses, which their high bits keep apart. Neighbouring
/// pages must never share a slot, or `recall` would let bytes cross from one to the other: so the high
/// bits leave the lowest bit of the page's number alone.
#[inline(always)]
fn slot(address: Address) -> usize {
    ((address.0 / PAGE_BYTES) ^ (address.0 >> 31 << 1)) as usize % RECENT_PAGES
}

fn index_in_table(address: Address) -> usize {
    (address.0 / PAGE_BYTES % TABLE_PAGES) as usize
}

/// `count` bytes from `start`, cut where pages end: each piece's address, and its place among them.
fn pieces(start: Address, count: usize) -> impl Iterator<Item = (Address, Range<usize>)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let (first, address) = (done, start.plus_bytes(done as i64));
        done = count.min(done + (PAGE_BYTES - (address.0 & OFFSET_BITS)) as usize);
        (first < done).then_some((address, first..done))
    })
}
