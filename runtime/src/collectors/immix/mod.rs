//! Immix: Blackburn and McKinley's mark-region collector (PLDI 2008).
//!
//! The heap is blocks, and a block is lines. Marking an object also marks its line, and the program
//! bumps through the holes that unmarked lines make, so it has mark-sweep's one pass and a copying
//! collector's allocation. To undo fragmentation, a collection evacuates the blocks with most holes,
//! in that same pass, for as long as a few blocks of headroom last.

mod allocator;
mod blocks;

use super::phases::Collection;
use super::plan::{Extent, Plan, Request, Room};
use super::sizing::headroom;
use super::{copying, marking};
use crate::abi::memory_map::HEAP;
use crate::abi::{Address, BlockUse, Event, Phase};
use crate::heap::{Heap, Object, Worklist, roots};
use crate::machine::memory::Refused;
use crate::machine::step::announce;
use allocator::Cursors;
use blocks::{Block, Blocks};
use core::ops::Range;

/// Blocks with more holes than this are all counted as having this many.
const MOST_HOLES: usize = 64;

pub struct Immix {
    blocks: Blocks,
    cursors: Cursors,
    /// What is left of the block that is being evacuated into.
    headroom: Range<Address>,
    next_headroom: u64,
}

impl Plan for Immix {
    fn collect(&mut self, heap: &mut Heap, _request: Request) -> Result<Extent, Refused> {
        let collection = Collection::begin(heap);
        collection.enter(Phase::Select);
        self.select_candidates();
        self.blocks.clear_lines();
        collection.enter(Phase::Mark);
        self.mark(&mut heap.worklist)?;
        collection.enter(Phase::Sweep);
        self.sweep(heap)?;
        collection.finish(heap);
        Ok(Extent::Whole)
    }

    fn refill(&mut self, heap: &mut Heap, words: u64) -> Result<Room, Refused> {
        Ok(self.cursors.refill(heap, &self.blocks, words))
    }

    fn adopt(&mut self, heap: &mut Heap, old_words: u64) -> Result<(), Refused> {
        self.blocks.cover(heap, old_words)?;
        self.restart_allocation(heap);
        Ok(())
    }
}

impl Immix {
    pub const fn new() -> Immix {
        Immix {
            blocks: Blocks::new(),
            cursors: Cursors::new(),
            headroom: HEAP..HEAP,
            next_headroom: 0,
        }
    }

    /// The blocks with most holes, as many as the headroom should hold, going by the last sweep.
    #[inline(never)]
    fn select_candidates(&mut self) {
        let is_fragmented =
            |block: &Block| block.purpose() == BlockUse::Recyclable && block.holes() > 0;
        let mut lines_by_holes = [0; MOST_HOLES + 1];
        for block in self.blocks.all().filter(is_fragmented) {
            lines_by_holes[block.holes().min(MOST_HOLES)] += block.live_lines();
        }
        let mut room: u64 = self
            .blocks
            .all()
            .filter(|block| block.purpose() == BlockUse::Headroom)
            .map(|block| block.lines().count() as u64)
            .sum();
        for holes in (1..=MOST_HOLES).rev().filter(|&holes| lines_by_holes[holes] > 0) {
            for block in self
                .blocks
                .all()
                .filter(|block| is_fragmented(block) && block.holes().min(MOST_HOLES) == holes)
            {
                let Some(left) = room.checked_sub(block.live_lines()) else { return };
                room = left;
                block.set_purpose(BlockUse::Candidate);
                announce(Event::Candidate {
                    from: block.words().start,
                    to: block.words().end,
                    holes: holes as u64,
                });
            }
        }
    }

    #[inline(never)]
    fn mark(&mut self, worklist: &mut Worklist) -> Result<(), Refused> {
        (self.headroom, self.next_headroom) = (HEAP..HEAP, 0);
        roots::visit(|root, object| {
            self.trace(root, object, worklist)?;
            marking::drain(worklist, u64::MAX, |field, object, worklist| {
                self.trace(field, object, worklist)
            })
            .map(drop)
        })
    }

    /// Marks `object` where it is, unless it is in a candidate block and there is room to move it.
    #[inline(always)]
    fn trace(
        &mut self,
        slot: Address,
        mut object: Object,
        worklist: &mut Worklist,
    ) -> Result<(), Refused> {
        if self.blocks.holding(object.address()).purpose() == BlockUse::Candidate
            && !object.is_marked()
        {
            let copy = object.copy_address().or_else(|| self.evacuate(object));
            if let Some(copy) = copy {
                copying::redirect(slot, copy);
                object = Object::at(copy);
            }
        }
        if !object.is_marked() {
            self.blocks.mark_lines(object);
        }
        marking::shade(slot, object, worklist)
    }

    #[cold]
    fn evacuate(&mut self, object: Object) -> Option<Address> {
        while self.headroom.end.words_from(self.headroom.start) < object.words() {
            let next = self
                .blocks
                .all()
                .skip(self.next_headroom as usize)
                .find(|block| block.purpose() == BlockUse::Headroom);
            self.next_headroom = next.map_or(u64::MAX, |block| block.index() + 1);
            self.headroom = next?.words();
        }
        let to = self.headroom.start;
        self.headroom.start = to.plus_words(object.copy_to(to));
        Some(to)
    }

    /// Only the table of lines is swept. The walk over live objects just clears their marks.
    #[inline(never)]
    fn sweep(&mut self, heap: &mut Heap) -> Result<(), Refused> {
        let is_relaid = self.blocks.grow_lines_to_suit(heap);
        let (mut scan, mut live_words) = (HEAP, 0);
        for object in heap.marked_objects(heap.end()) {
            heap.release(scan..object.address());
            object.unmark();
            if is_relaid {
                self.blocks.mark_every_line(object);
            }
            (scan, live_words) = (object.end(), live_words + object.words());
        }
        heap.release(scan..heap.end());
        heap.set_used_words(live_words);
        for block in self.blocks.all() {
            block.classify();
            announce(Event::Swept {
                from: block.words().start,
                to: block.words().end,
                holes: block.holes() as u64,
            });
        }
        self.restart_allocation(heap);
        Ok(())
    }

    /// Sets the last free blocks aside as headroom, and goes back to the first hole.
    fn restart_allocation(&mut self, heap: &mut Heap) {
        let mut wanted = headroom::blocks(self.blocks.all().count() as u64);
        for block in self
            .blocks
            .all()
            .rev()
            .filter(|block| matches!(block.purpose(), BlockUse::Free | BlockUse::Headroom))
        {
            block.set_purpose(if wanted > 0 { BlockUse::Headroom } else { BlockUse::Free });
            wanted = wanted.saturating_sub(1);
        }
        self.cursors = Cursors::new();
        heap.set_run(heap.top()..heap.top());
    }
}
