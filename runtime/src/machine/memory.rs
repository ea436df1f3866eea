//! Reads and writes at the addresses of the memory map.
//!
//! The process has one thread and no Rust reference points into these regions, so an access cannot
//! race or alias. A wrong address from a broken collector can at worst cause a signal, which
//! the handler in `process::start` reports.

use super::system;
use crate::abi::memory_map::{self, PAGE_BYTES};
use crate::abi::{Address, Collector, Config, Slice, State, Value, WORD_BYTES};
use core::{marker::PhantomData, mem::MaybeUninit, ptr};

pub use system::Refused;

/// A [`Variable`] for one field of the [`State`].
macro_rules! state {
    ($($field:ident).+) => {
        $crate::machine::memory::Variable::of_state(
            core::mem::offset_of!($crate::abi::State, $($field).+),
            |state| state.$($field).+,
        )
    };
}
pub(crate) use state;

/// A `T` at a known address.
#[derive(Clone, Copy)]
pub struct Variable<T>(Address, PhantomData<T>);

/// Address space that is mapped from its start as far as it has been needed.
pub struct Region {
    start: Address,
    mapped_bytes: u64,
}

/// A stack of words that grows as needed.
pub struct WordStack {
    region: Region,
    length: u64,
}

#[cfg_attr(image, unsafe(link_section = ".garter.state"))]
#[used]
static mut STATE: MaybeUninit<State> = MaybeUninit::zeroed();

pub fn config() -> &'static Config {
    // SAFETY: the compiler puts a `Config` here, in read-only memory.
    unsafe { &*(memory_map::PROGRAM_DATA.0 as *const Config) }
}

pub fn chosen_collector() -> Collector {
    Collector::from_code(config().collector).unwrap_or(Collector::None)
}

/// One of the arrays that the [`Config`] leads to. `T` is the type that the field's comment names.
pub fn table<T>(slice: Slice) -> &'static [T] {
    // SAFETY: the compiler wrote that many aligned `T`s there, in read-only memory.
    unsafe {
        core::slice::from_raw_parts(slice.address as usize as *const T, slice.length as usize)
    }
}

pub fn slot(address: Address) -> Variable<Value> {
    Variable::at(address)
}

/// The two ranges must not overlap.
pub fn copy_bytes(from: Address, to: Address, bytes: u64) {
    // SAFETY: see the module's comment.
    unsafe { ptr::copy_nonoverlapping(from.0 as *const u8, to.0 as *mut u8, bytes as usize) }
}

pub fn zero_bytes(start: Address, bytes: u64) {
    // SAFETY: see the module's comment.
    unsafe { ptr::write_bytes(start.0 as *mut u8, 0, bytes as usize) }
}

/// Copies an object to a lower address or clear of itself.
#[inline(always)]
pub fn copy_object(from: Address, to: Address, words: u64) {
    if words == 2 {
        Variable::<[u64; 2]>::at(to).set(Variable::at(from).get());
    } else {
        for index in 0..words {
            slot(to.plus_words(index)).set(slot(from.plus_words(index)).get());
        }
    }
}

impl<T: Copy> Variable<T> {
    pub const fn at(address: Address) -> Self {
        Variable(address, PhantomData)
    }

    /// The function is never called: it gives [`state!`] the field's type.
    pub const fn of_state(offset: usize, _field: fn(&State) -> T) -> Self {
        Variable::at(memory_map::STATE.plus_bytes(offset as i64))
    }

    pub const fn address(self) -> Address {
        self.0
    }

    #[inline(always)]
    pub fn get(self) -> T {
        // SAFETY: see the module's comment. Every `T` is plain integers, but for
        // the root table's entries, which are read only where one was written.
        unsafe { (self.0.0 as *const T).read_unaligned() }
    }

    #[inline(always)]
    pub fn set(self, value: T) {
        // SAFETY: see the module's comment.
        unsafe { (self.0.0 as *mut T).write_unaligned(value) }
    }

    #[inline(always)]
    pub fn update(self, change: impl FnOnce(T) -> T) {
        self.set(change(self.get()));
    }
}

impl Region {
    pub const fn new(start: Address) -> Region {
        Region { start, mapped_bytes: 0 }
    }

    /// Makes the first `bytes` usable. New memory is zero.
    pub fn cover(&mut self, bytes: u64) -> Result<(), Refused> {
        if bytes > self.mapped_bytes {
            let wanted = bytes.next_multiple_of(PAGE_BYTES);
            system::map(
                self.start.plus_bytes(self.mapped_bytes as i64),
                wanted - self.mapped_bytes,
            )?;
            system::prefer_huge_pages(self.start, wanted);
            self.mapped_bytes = wanted;
        }
        Ok(())
    }
}

impl WordStack {
    pub const fn new(start: Address) -> WordStack {
        WordStack { region: Region::new(start), length: 0 }
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    #[inline(always)]
    pub fn push(&mut self, word: u64) -> Result<(), Refused> {
        if self.length * WORD_BYTES == self.region.mapped_bytes {
            self.grow()?;
        }
        Variable::at(self.region.start.plus_words(self.length)).set(word);
        self.length += 1;
        Ok(())
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<u64> {
        self.length = self.length.checked_sub(1)?;
        Some(Variable::at(self.region.start.plus_words(self.length)).get())
    }

    #[cold]
    fn grow(&mut self) -> Result<(), Refused> {
        self.region.cover(self.region.mapped_bytes * 2 + PAGE_BYTES)
    }
}
