//! How a collector has divided the heap: spaces, blocks and lines, the free list, the remembered set.

use super::Snapshot;
use garter_runtime::abi::memory_map::{BLOCKS, HEAP, LINES, REMEMBERED};
use garter_runtime::abi::{Address, BlockRecord, BlockUse, Collector, Filler, Geometry};
use std::ops::Range;

/// A stretch of the heap with one purpose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Zone {
    pub words: Range<Address>,
    pub kind: ZoneKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ZoneKind {
    FromSpace,
    ToSpace,
    Old,
    /// Where a minor collection promotes to.
    Reserve,
    Nursery,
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
        match self.program.collector {
            Collector::User => {
                self.moment.state.user.extent.max(HEAP).words_from(HEAP).min(self.heap_words())
            }
            collector if collector.is_compact() => self.used_words(),
            _ => self.heap_words(),
        }
    }

    /// The words that objects take, garbage included.
    pub fn used_words(&self) -> u64 {
        let offset = self.moment.state.spaces.used_offset;
        self.top().words_from(HEAP).wrapping_add(offset).min(self.heap_words())
    }

    /// The free words at `r15`.
    pub fn run(&self) -> Range<Address> {
        self.top()..self.moment.state.spaces.run_end.max(self.top())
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

    /// The zones that have a word in `view`.
    pub fn zones(&self, view: Range<Address>) -> Vec<Zone> {
        use ZoneKind::*;
        let (spaces, end) = (self.moment.state.spaces, HEAP.plus_words(self.heap_words()));
        let (boundary, active) = (spaces.boundary.clamp(HEAP, end), spaces.active.clamp(HEAP, end));
        let zone = |words, kind| Zone { words, kind };
        let mut zones = match self.program.collector {
            Collector::Semispace => {
                let kinds =
                    if active == HEAP { [FromSpace, ToSpace] } else { [ToSpace, FromSpace] };
                let upper_end = boundary.plus_words(boundary.words_from(HEAP));
                vec![zone(HEAP..boundary, kinds[0]), zone(boundary..upper_end, kinds[1])]
            }
            Collector::Generational => {
                vec![
                    zone(HEAP..active, Old),
                    zone(active..boundary, Reserve),
                    zone(boundary..end, Nursery),
                ]
            }
            Collector::Immix => self.blocks(&view),
            collector if collector.has_free_list() => self
                .free_list()
                .take_while(|piece| piece.words.start < view.end)
                .chain([zone(self.run(), Run)])
                .collect(),
            _ => Vec::new(),
        };
        zones.retain(|zone| zone.words.start.max(view.start) < zone.words.end.min(view.end));
        zones
    }

    /// In order of address, which is also what ends the walk in a wrecked heap.
    pub fn free_list(&self) -> impl Iterator<Item = Zone> {
        let mut next = Some(self.moment.state.spaces.active)
            .filter(|_| self.program.collector.has_free_list());
        std::iter::from_fn(move || {
            let start = next.filter(|start| start.heap_offset().is_some())?;
            let Some(Filler::Free { words }) = self.filler_at(start) else { return None };
            next = self.read(start.plus_words(1)).filter(|&link: &Address| link > start);
            let end = start.plus_words(words.min(self.heap_words()));
            Some(Zone { words: start..end, kind: ZoneKind::Piece { next } })
        })
    }

    pub fn filler_at(&self, address: Address) -> Option<Filler> {
        Filler::of(self.read(address)?)
    }

    /// The old fields that the write barrier has noted.
    pub fn remembered(&self) -> impl ExactSizeIterator<Item = Address> {
        let count = self.moment.state.spaces.count.min(self.heap_words()) as usize;
        (0..count).map(|index| self.read(REMEMBERED.plus_words(index as u64)).unwrap_or_default())
    }

    /// Immix's, if that is the collector.
    pub fn geometry(&self) -> Option<Geometry> {
        let geometry = self.moment.state.spaces.geometry;
        let is_sound = geometry.line_shift <= 12 && geometry.lines_shift <= 12;
        (self.program.collector == Collector::Immix && is_sound).then_some(geometry)
    }

    /// Each of Immix's lines that has a word in `view`, and whether it is marked.
    pub fn lines(&self, view: Range<Address>) -> Vec<(Range<Address>, bool)> {
        let Some(geometry) = self.geometry() else { return Vec::new() };
        let is_marked = |line: u64| {
            self.read::<u8>(LINES.plus_bytes(line as i64)).is_some_and(|mark| mark != 0)
        };
        pieces(&view, geometry.line_words()).map(|(line, words)| (words, is_marked(line))).collect()
    }

    fn blocks(&self, view: &Range<Address>) -> Vec<Zone> {
        let block = |(index, words)| {
            let BlockRecord { purpose, holes, .. } =
                self.read(BLOCKS.plus_words(index)).unwrap_or(bytemuck::Zeroable::zeroed());
            Some(Zone {
                words,
                kind: ZoneKind::Block { purpose: BlockUse::from_code(purpose)?, holes },
            })
        };
        self.geometry()
            .iter()
            .flat_map(|geometry| pieces(view, 1 << geometry.block_shift()))
            .filter_map(block)
            .collect()
    }
}

/// With the heap cut into pieces of `words`, those that meet `view`, and their numbers.
fn pieces(
    view: &Range<Address>,
    words: u64,
) -> impl Iterator<Item = (u64, Range<Address>)> + use<> {
    (view.start.words_from(HEAP) / words..view.end.words_from(HEAP).div_ceil(words)).map(
        move |index| (index, HEAP.plus_words(index * words)..HEAP.plus_words((index + 1) * words)),
    )
}
