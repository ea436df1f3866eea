//! A list of the heap's free pieces, kept in the pieces themselves, in order of address.
//!
//! A piece's first word is a [`Filler::Free`] with its size, and its second the address of the next
//! piece. A single free word has no room for a link, and waits for a sweep to join it to its
//! neighbours. The program bumps through one piece at a time. The search for the next goes on from
//! the last ("next fit"), so small pieces are not passed over again and again.

use super::plan::Room;
use crate::abi::memory_map::HEAP;
use crate::abi::{Address, Event, Filler, MIN_OBJECT_WORDS};
use crate::heap::Heap;
use crate::machine::memory::{Variable, state};
use crate::machine::step::announce;
use core::ops::Range;

const HEAD: Address = state!(spaces.free_list).address();
const NONE: Address = Address(0);

pub struct FreeList {
    /// The link after which the program's run was taken out, and where the search goes on.
    rover: Address,
}

impl FreeList {
    pub const fn new() -> FreeList {
        FreeList { rover: HEAD }
    }

    /// Makes the first piece of at least `words` the program's run.
    pub fn take(&mut self, heap: &mut Heap, words: u64) -> Room {
        self.give_back(heap);
        let find = |from: Address| {
            core::iter::successors(Some(from), |&link| Some(next(link)?.plus_words(1)))
                .find(|&link| next(link).is_some_and(|piece| size(piece) >= words))
        };
        let Some(link) = find(self.rover).or_else(|| find(HEAD)) else { return Room::NotFound };
        let piece = read(link);
        write(link, read(piece.plus_words(1)));
        self.rover = link;
        heap.set_run(piece..piece.plus_words(size(piece)));
        announce(Event::Take { from: piece, to: piece.plus_words(size(piece)) });
        Room::Found
    }

    /// Puts what is left of the program's run back in the list.
    pub fn give_back(&mut self, heap: &mut Heap) {
        let (top, end) = (heap.top(), heap.top().plus_words(heap.run_words()));
        self.insert(top..end);
        heap.set_run(top..top);
    }

    /// Builds the list anew from the gaps between marked objects, which joins neighbouring pieces.
    #[inline(never)]
    pub fn sweep(&mut self, heap: &mut Heap) {
        write(HEAD, NONE);
        self.rover = HEAD;
        let (mut scan, mut live_words) = (HEAP, 0);
        for object in heap.marked_objects(heap.end()) {
            self.free(heap, scan..object.address());
            object.unmark();
            announce(Event::Keep { object: object.address() });
            (scan, live_words) = (object.end(), live_words + object.words());
        }
        self.free(heap, scan..heap.end());
        self.rover = HEAD;
        heap.set_used_words(live_words);
    }

    /// Adds the words that the heap has just grown by. A new heap is all one run.
    pub fn adopt(&mut self, heap: &mut Heap, old_words: u64) {
        if old_words == 0 {
            return heap.set_run(HEAP..heap.end());
        }
        self.give_back(heap);
        let (mut start, mut link) = (HEAP.plus_words(old_words), HEAD);
        while let Some(piece) = next(link) {
            if piece.plus_words(size(piece)) == start {
                start = piece;
                write(link, NONE);
            } else {
                link = piece.plus_words(1);
            }
        }
        self.rover = link;
        self.insert(start..heap.end());
        self.rover = HEAD;
    }

    #[inline(always)]
    fn free(&mut self, heap: &Heap, gap: Range<Address>) {
        if !gap.is_empty() {
            heap.release(gap.clone());
            self.insert(gap.clone());
            announce(Event::Free { from: gap.start, to: gap.end });
        }
    }

    /// At the rover, which then moves past it.
    #[inline(always)]
    fn insert(&mut self, piece: Range<Address>) {
        let words = piece.end.words_from(piece.start);
        if words > 0 {
            write(piece.start, Address(Filler::Free { words }.word()));
        }
        if words >= MIN_OBJECT_WORDS {
            write(piece.start.plus_words(1), read(self.rover));
            write(self.rover, piece.start);
            self.rover = piece.start.plus_words(1);
        }
    }
}

fn next(link: Address) -> Option<Address> {
    Some(read(link)).filter(|&piece| piece != NONE)
}

pub fn size(piece: Address) -> u64 {
    if let Some(Filler::Free { words }) = Filler::of(read(piece).0) { words } else { 0 }
}

fn read(address: Address) -> Address {
    Variable::at(address).get()
}

#[inline(always)]
fn write(address: Address, word: Address) {
    Variable::at(address).set(word);
}
