//! Where everything lies in a Garter process.
//!
//! Every address is fixed. A run is therefore the same each time, whether or not the kernel
//! randomises addresses, and each table can grow in place.

use super::Address;

pub const MAX_HEAP_WORDS: u64 = 1 << 30;
/// Where a heap with no `--heap` stops growing, so that a runaway program spares the machine.
pub const MAX_GROWN_HEAP_WORDS: u64 = 1 << 28;
pub const PAGE_BYTES: u64 = 4096;

/// The [`State`](super::State). This, the data and the code are also in `image.ld`.
pub const STATE: Address = Address(0x80_0000);
/// With `-O`: a call's arguments, where they are too many for the registers.
pub const ARGUMENTS: Address = Address(STATE.0 + PAGE_BYTES);
pub const MAX_ARGUMENTS: usize = 4096;
/// The variables of a collector of the user's own.
pub const COLLECTOR_STATE: Address = ARGUMENTS.plus_words(MAX_ARGUMENTS as u64);
pub const MAX_COLLECTOR_VARIABLES: u64 = 512;
/// The [`Config`](super::Config), then static objects and tables.
pub const PROGRAM_DATA: Address = Address(0x100_0000);
/// Compiled code, with `main` first.
pub const PROGRAM_CODE: Address = Address(0x4000_0000);

/// The stack grows downwards from here.
pub const STACK_BOTTOM: Address = Address(0x7_0000_0000);
/// Half of [`HEAP`], so that one shift turns an object's address into its [`Birth`](super::Birth)'s.
pub const BIRTHS: Address = Address(HEAP.0 / 2);
pub const HEAP: Address = Address(0x10_0000_0000);
/// One bit for each heap word.
pub const MARKS: Address = Address(0x20_0000_0000);
/// Bare layout: a `u32` for each [`forward_entry`], holding the destination's word index plus one.
pub const FORWARDS: Address = Address(0x30_0000_0000);
/// The addresses of objects that are marked but not yet scanned.
pub const WORKLIST: Address = Address(0x40_0000_0000);
/// A spare bit for each heap word.
pub const FLAGS: Address = Address(0x41_0000_0000);
/// Generational: the addresses of old fields that point to young objects.
pub const REMEMBERED: Address = Address(0x42_0000_0000);
/// Immix: a byte for each line, nonzero if it is marked.
pub const LINES: Address = Address(0x43_0000_0000);
/// Immix: a [`BlockRecord`](super::BlockRecord) for each block.
pub const BLOCKS: Address = Address(0x44_0000_0000);
/// These three are for checking a collector of the user's own.
pub const LEDGER: Address = Address(0x100_0000_0000);
pub const SURVIVORS: Address = Address(0x110_0000_0000);
pub const ROOT_TABLE: Address = Address(0x120_0000_0000);
/// Traced only: where the tracer has a large page copied, on its way to its place. Nothing lies above this.
pub const SPARE_PAGE: Address = Address(0x200_0000_0000);
/// Scratch space for `print` and `equal`.
pub const SCRATCH_STACK: Address = Address(0x50_0000_0000);
pub const SCRATCH_TABLE: Address = Address(0x60_0000_0000);
pub const SCRATCH_UNDO: Address = Address(0x70_0000_0000);
/// Standard output, then standard error, each in a ring of [`STREAM_BYTES`].
pub const STREAMS: [Address; 2] = [Address(0x80_0000_0000), Address(0x81_0000_0000)];
pub const STREAM_BYTES: u64 = 16 << 20;
/// Traced only: a ring of [`MILESTONE_COUNT`] [`Milestone`](super::Milestone)s.
pub const MILESTONES: Address = Address(0x82_0000_0000);
pub const MILESTONE_COUNT: u64 = 1024;

/// Where the runtime keeps the register with this DWARF number, during a service that preserves it.
pub const fn saved_register(number: u32) -> Address {
    super::State::REGISTERS.plus_words(number as u64)
}

/// The table word that holds an object's mark, and the mark's bit in it.
pub const fn mark_bit(object: Address) -> (Address, u64) {
    let index = object.words_from(HEAP);
    (MARKS.plus_words(index / 64), 1 << (index % 64))
}

/// No two objects start within the same two words, so those share an entry.
pub const fn forward_entry(object: Address) -> Address {
    Address(FORWARDS.0 + object.words_from(HEAP) / super::MIN_OBJECT_WORDS * 4)
}

/// The `u32` that a table with one for each heap word keeps for `word`.
pub const fn entry_for(table: Address, word: Address) -> Address {
    Address(table.0 + word.words_from(HEAP) * 4)
}
