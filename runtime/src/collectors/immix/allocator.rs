//! Where Immix puts a new object.
//!
//! A small one goes in the next hole: recyclable blocks are used up before free ones. A medium one
//! (more than a line) that does not fit there goes to an overflow block, so that it does not make the
//! allocator throw small holes away. A large one gets whole blocks of its own, and never moves.

use super::blocks::{Block, Blocks, geometry, words_of};
use crate::abi::memory_map::HEAP;
use crate::abi::{Address, BlockUse, Event};
use crate::collectors::plan::Room;
use crate::heap::Heap;
use crate::machine::step::announce;
use core::ops::Range;

/// The paper's large objects start at 8 KB, a quarter of a block.
const LARGE_TO_A_BLOCK: u64 = 4;
/// However small the blocks, a pair or a short tuple is not large.
const LARGEST_MEDIUM_AT_LEAST: u64 = 8;

pub struct Cursors {
    /// What is left of the current hole, while `r15` points elsewhere for one medium or large object.
    set_aside: Option<Range<Address>>,
    overflow: Range<Address>,
    /// Where the searches for a hole and for a free block go on.
    next_line: u64,
    next_free_block: u64,
}

impl Cursors {
    pub const fn new() -> Cursors {
        Cursors { set_aside: None, overflow: HEAP..HEAP, next_line: 0, next_free_block: 0 }
    }

    pub fn refill(&mut self, heap: &mut Heap, blocks: &Blocks, words: u64) -> Room {
        if let Some(hole) = self.set_aside.take() {
            heap.set_run(hole);
        }
        let block_words = 1 << geometry().block_shift();
        let is_large =
            words > (block_words / LARGE_TO_A_BLOCK).max(LARGEST_MEDIUM_AT_LEAST).min(block_words);
        if !is_large && words <= heap.run_words() {
            return Room::Found;
        }
        let apart = match words {
            _ if is_large => self.free_blocks(blocks, words, BlockUse::Large).map(|run| run.start),
            _ if words > geometry().line_words() => self.overflow(blocks, words),
            _ => None,
        };
        if let Some(start) = apart {
            self.set_aside = Some(heap.top()..heap.top().plus_words(heap.run_words()));
            heap.set_run(start..start.plus_words(words));
            announce(Event::Apart { from: start, to: start.plus_words(words), is_large });
            return Room::Found;
        }
        let hole = (!is_large)
            .then(|| {
                self.next_hole(blocks, words)
                    .or_else(|| self.free_blocks(blocks, words, BlockUse::Full))
            })
            .flatten();
        let Some(hole) = hole else { return Room::NotFound };
        heap.set_run(hole.clone());
        announce(Event::Take { from: hole.start, to: hole.end });
        Room::Found
    }

    fn next_hole(&mut self, blocks: &Blocks, words: u64) -> Option<Range<Address>> {
        let ahead = blocks.all().skip((self.next_line >> geometry().lines_shift) as usize);
        for block in ahead {
            while let Some(hole) =
                block.hole_from(self.next_line).filter(|_| block.purpose() == BlockUse::Recyclable)
            {
                self.next_line = hole.end;
                if (hole.end - hole.start) << geometry().line_shift >= words {
                    return Some(words_of(hole));
                }
            }
            self.next_line = block.lines().end;
        }
        None
    }

    fn overflow(&mut self, blocks: &Blocks, words: u64) -> Option<Address> {
        if self.overflow.end.words_from(self.overflow.start) < words {
            self.overflow = self.free_blocks(blocks, words, BlockUse::Full)?;
        }
        let start = self.overflow.start;
        self.overflow.start = start.plus_words(words);
        Some(start)
    }

    /// Takes the first free blocks that lie side by side and hold `words`.
    fn free_blocks(
        &mut self,
        blocks: &Blocks,
        words: u64,
        purpose: BlockUse,
    ) -> Option<Range<Address>> {
        let is_free = |block: &Block| block.purpose() == BlockUse::Free;
        let ahead = |from: u64| blocks.all().skip(from as usize);
        self.next_free_block =
            ahead(self.next_free_block).find(is_free).map_or(u64::MAX, Block::index);
        let mut first: Option<Block> = None;
        for block in ahead(self.next_free_block) {
            first = first.or(Some(block)).filter(|_| is_free(&block));
            if let Some(first) =
                first.filter(|first| block.words().end.words_from(first.words().start) >= words)
            {
                ahead(first.index())
                    .take_while(|taken| taken.index() <= block.index())
                    .for_each(|taken| taken.set_purpose(purpose));
                return Some(first.words().start..block.words().end);
            }
        }
        None
    }
}
