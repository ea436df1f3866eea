//! Immix's geometry, and its two side tables: a mark for each line and a record for each block.

use crate::abi::memory_map::{BLOCKS, HEAP, LINES};
use crate::abi::{Address, BlockRecord, BlockUse, Geometry};
use crate::heap::{Heap, Object};
use crate::machine::memory::{Refused, Region, Variable, config, state, zero_bytes};
use core::ops::Range;

pub struct Blocks {
    lines: Region,
    records: Region,
}

#[derive(Clone, Copy)]
pub struct Block(u64);

impl Blocks {
    pub const fn new() -> Blocks {
        Blocks { lines: Region::new(LINES), records: Region::new(BLOCKS) }
    }

    /// Makes the tables reach to the heap's end. A last block that was short gains free lines.
    pub fn cover(&mut self, heap: &Heap, old_words: u64) -> Result<(), Refused> {
        if old_words == 0 {
            state!(spaces.geometry).set(config().geometry.or_suiting(heap.size_words()));
        }
        self.lines.cover(line_count() + 1)?;
        self.records.cover(
            (geometry().block_count(heap.size_words()) + 1) * size_of::<BlockRecord>() as u64,
        )?;
        let lengthened = self.all().skip((old_words >> geometry().block_shift()) as usize);
        lengthened.filter(|block| block.purpose() != BlockUse::Large).for_each(Block::classify);
        Ok(())
    }

    /// A heap that has grown past being watchable gets the paper's geometry. True if its lines must be marked again.
    pub fn grow_lines_to_suit(&mut self, heap: &Heap) -> bool {
        let suited = config().geometry.or_suiting(heap.size_words());
        let is_changed = suited != geometry();
        if is_changed {
            self.clear_lines();
            zero_bytes(BLOCKS, self.all().count() as u64 * size_of::<BlockRecord>() as u64);
            state!(spaces.geometry).set(suited);
        }
        is_changed
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = Block> + use<> {
        (0..geometry().block_count(state!(heap_words).get())).map(Block)
    }

    #[inline(always)]
    pub fn holding(&self, address: Address) -> Block {
        Block(address.words_from(HEAP) >> geometry().block_shift())
    }

    pub fn clear_lines(&self) {
        zero_bytes(LINES, line_count());
    }

    /// Conservative line marking: an object no larger than a line marks only the line that it starts
    /// in. It may spill into the next, so the line after a marked one is never taken for free.
    #[inline(always)]
    pub fn mark_lines(&self, object: Object) {
        // An object from before the lines grew may straddle two blocks.
        let block = |word| self.holding(word).index();
        if object.words() <= geometry().line_words()
            && block(object.address()) == block(object.end().plus_bytes(-1))
        {
            mark_line(line_of(object.address()));
        } else {
            self.mark_every_line(object);
        }
    }

    pub fn mark_every_line(&self, object: Object) {
        (line_of(object.address())..=line_of(object.end().plus_bytes(-1))).for_each(mark_line);
    }
}

impl Block {
    pub fn index(self) -> u64 {
        self.0
    }

    pub fn lines(self) -> Range<u64> {
        let lines = 1 << geometry().lines_shift;
        self.0 * lines..((self.0 + 1) * lines).min(line_count())
    }

    pub fn words(self) -> Range<Address> {
        words_of(self.lines())
    }

    #[inline(always)]
    pub fn purpose(self) -> BlockUse {
        BlockUse::from_code(self.record().get().purpose).unwrap_or(BlockUse::Full)
    }

    pub fn set_purpose(self, purpose: BlockUse) {
        self.set_record(BlockRecord { purpose: purpose.code(), ..self.record().get() });
    }

    pub fn holes(self) -> usize {
        self.record().get().holes.into()
    }

    pub fn live_lines(self) -> u64 {
        self.record().get().live_lines.into()
    }

    /// The first hole that starts at `line` or after it.
    pub fn hole_from(self, line: u64) -> Option<Range<u64>> {
        let lines = self.lines();
        let start = (line.max(lines.start)..lines.end)
            .find(|&line| !is_marked(line) && (line == lines.start || !is_marked(line - 1)))?;
        Some(start..(start..lines.end).find(|&line| is_marked(line)).unwrap_or(lines.end))
    }

    /// Records what the line marks say of it.
    pub fn classify(self) {
        let live_lines = self.lines().filter(|&line| is_marked(line)).count() as u16;
        let holes = core::iter::successors(self.hole_from(0), |hole| self.hole_from(hole.end))
            .count() as u16;
        let purpose = match (self.purpose(), live_lines, holes) {
            (_, 0, _) => BlockUse::Free,
            (BlockUse::Large, ..) => BlockUse::Large,
            (_, _, 0) => BlockUse::Full,
            _ => BlockUse::Recyclable,
        };
        self.set_record(BlockRecord { purpose: purpose.code(), holes, live_lines });
    }

    #[inline(always)]
    fn record(self) -> Variable<BlockRecord> {
        Variable::at(BLOCKS.plus_words(self.0))
    }

    fn set_record(self, record: BlockRecord) {
        self.record().set(record);
    }
}

pub fn geometry() -> Geometry {
    state!(spaces.geometry).get()
}

pub fn words_of(lines: Range<u64>) -> Range<Address> {
    HEAP.plus_words(lines.start << geometry().line_shift)
        ..HEAP.plus_words(lines.end << geometry().line_shift)
}

/// Words at the heap's end that fill no line go unused.
fn line_count() -> u64 {
    state!(heap_words).get() >> geometry().line_shift
}

#[inline(always)]
fn line_of(address: Address) -> u64 {
    address.words_from(HEAP) >> geometry().line_shift
}

fn is_marked(line: u64) -> bool {
    Variable::<u8>::at(LINES.plus_bytes(line as i64)).get() != 0
}

#[inline(always)]
fn mark_line(line: u64) {
    Variable::<u8>::at(LINES.plus_bytes(line as i64)).set(1);
}
