//! How a collector has divided the heap: spaces, blocks and lines, the free list, the remembered set.

use super::Snapshot;
use crate::Space;
use garter_runtime::abi::{Address, BlockUse, Filler, Geometry};
use std::ops::Range;

/// A stretch of the heap with one purpose.
#[derive(Clone, Debug)]
pub struct Zone<'a> {
    pub words: Range<Address>,
    pub kind: ZoneKind<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum ZoneKind<'a> {
    /// One that the collector declares.
    Space(&'a Space),
    Block {
        purpose: BlockUse,
        holes: u16,
    },
    /// A piece on the free list.
    Piece {
        next: Option<Address>,
    },
    /// The piece that the program is bumping through.
    Run,
}

impl Snapshot {
    /// How much of the heap, from its start, may hold objects.
    pub fn extent_words(&self) -> u64 {
        let heap = self.heap();
        if self.program.user.is_some() {
            self.moment
                .state
                .user
                .extent
                .max(heap.start)
                .words_from(heap.start)
                .min(self.heap_words())
        } else if self.program.collector.is_compact() {
            self.used_words()
        } else {
            self.heap_words()
        }
    }

    /// The words of heap and stack that a search for the live objects may have to read.
    pub fn words_to_search(&self) -> u64 {
        let stack = self.stack();
        self.extent_words() + stack.end.words_from(stack.start)
    }

    /// The words that objects take, garbage included.
    pub fn used_words(&self) -> u64 {
        let offset = self.moment.state.spaces.used_offset;
        self.top().words_from(self.heap_word(0)).wrapping_add(offset).min(self.heap_words())
    }

    /// As the latest collection found them.
    pub fn used_words_before(&self) -> u64 {
        self.moment.state.spaces.used_before
    }

    /// The free words at `r15`.
    pub fn run(&self) -> Range<Address> {
        self.top()..self.moment.state.spaces.run_end.max(self.top())
    }

    /// While a collector copies: the first copy that it has yet to finish scanning.
    pub fn queue_start(&self) -> Option<Address> {
        Some(self.moment.state.trace.queue_start).filter(|&start| self.is_in_heap(start))
    }

    pub fn is_minor(&self) -> bool {
        self.moment.state.spaces.is_partial != 0
    }

    /// The names of the current collection's. One of the user's own may leave some out.
    pub fn phases(&self) -> Vec<String> {
        let mut names = self.program.phase_names(self.is_minor());
        names.splice(..0, self.phase_name().filter(|current| !names.contains(current)));
        names
    }

    /// Those that the collector declares, in order of address. One may be empty.
    pub fn spaces(&self) -> Vec<(&Space, Range<Address>)> {
        let (heap, word_at) = (self.heap(), |address| self.read(address).unwrap_or(0));
        let spaces = self.program.collector.spaces.iter().map(|space| {
            let [start, end] = space.bounds.each_ref().map(|bound| bound.address(&heap, word_at));
            (space, start..end.max(start))
        });
        let mut spaces: Vec<_> = spaces.collect();
        spaces.sort_by_key(|(_, words)| words.start);
        spaces
    }

    /// The zones that have a word in `view`.
    pub fn zones(&self, view: Range<Address>) -> Vec<Zone<'_>> {
        let collector = &self.program.collector;
        let spaces = self
            .spaces()
            .into_iter()
            .map(|(space, words)| Zone { words, kind: ZoneKind::Space(space) });
        let pieces = self.free_list().take_while(|piece| piece.words.start < view.end);
        let run =
            collector.has_free_list().then(|| Zone { words: self.run(), kind: ZoneKind::Run });
        let mut zones: Vec<_> = spaces.collect();
        zones.extend(self.blocks(&view).into_iter().chain(pieces).chain(run));
        zones.retain(|zone| zone.words.start.max(view.start) < zone.words.end.min(view.end));
        zones
    }

    /// In order of address, which is also what ends the walk in a wrecked heap.
    pub fn free_list(&self) -> impl Iterator<Item = Zone<'_>> {
        let mut next = Some(self.moment.state.spaces.free_list)
            .filter(|_| self.program.collector.has_free_list());
        std::iter::from_fn(move || {
            let start = next.filter(|&start| self.is_in_heap(start))?;
            let Some(Filler::Free { words }) = self.filler_at(start) else { return None };
            next = self.read(start.plus_words(1)).filter(|&link: &Address| link > start);
            let end = start.plus_words(words.min(self.heap_words()));
            Some(Zone { words: start..end, kind: ZoneKind::Piece { next } })
        })
    }

    pub fn filler_at(&self, address: Address) -> Option<Filler> {
        self.encoding().filler(self.read(address)?)
    }

    /// The old fields that the write barrier has noted.
    pub fn remembered(&self) -> impl ExactSizeIterator<Item = Address> {
        let count = self.moment.state.spaces.remembered_count.min(self.heap_words()) as usize;
        (0..count).map(|index| {
            self.read(self.program.runtime.remembered.plus_words(index as u64)).unwrap_or_default()
        })
    }

    /// The sizes of blocks and lines, if the collector has them.
    pub fn geometry(&self) -> Option<Geometry> {
        let geometry = self.moment.state.spaces.geometry;
        let is_sound = geometry.line_shift <= 12 && geometry.lines_shift <= 12;
        (self.program.collector.has_blocks && is_sound).then_some(geometry)
    }

    /// Each line that has a word in `view`, and whether it is marked.
    pub fn lines(&self, view: Range<Address>) -> Vec<(Range<Address>, bool)> {
        let Some(geometry) = self.geometry() else { return Vec::new() };
        let is_marked = |line: u64| {
            self.read::<u8>(self.program.runtime.lines.plus_bytes(line as i64))
                .is_some_and(|mark| mark != 0)
        };
        self.pieces(&view, geometry.line_words())
            .map(|(line, words)| (words, is_marked(line)))
            .collect()
    }

    fn blocks(&self, view: &Range<Address>) -> Vec<Zone<'_>> {
        let (runtime, Some(geometry)) = (&self.program.runtime, self.geometry()) else {
            return Vec::new();
        };
        let block = |(index, words): (u64, _)| {
            let stride = runtime.block_reader.stride_bytes as u64;
            let mut bytes =
                self.read_many(runtime.blocks.plus_bytes((index * stride) as i64), stride);
            // A table's pages are mapped as they are touched.
            bytes.resize(stride as usize, 0);
            let record = runtime.block_reader.one(&bytes)?;
            let purpose = runtime.block_use(record.purpose)?;
            Some(Zone { words, kind: ZoneKind::Block { purpose, holes: record.holes } })
        };
        self.pieces(view, 1 << geometry.block_shift()).filter_map(block).collect()
    }

    /// With the heap cut into pieces of `words`, those that meet `view`, and their numbers.
    fn pieces(
        &self,
        view: &Range<Address>,
        words: u64,
    ) -> impl Iterator<Item = (u64, Range<Address>)> + use<'_> {
        let [start, end] = [view.start, view.end].map(|at| at.words_from(self.heap_word(0)));
        let piece = move |index| self.heap_word(index * words)..self.heap_word((index + 1) * words);
        (start / words..end.div_ceil(words)).map(move |index| (index, piece(index)))
    }
}
