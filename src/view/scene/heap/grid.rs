//! Where each heap word goes. Words wrap into bands, and each band is laid out like this:
//!
//! ```text
//!   ╭────────────  lanes for arrows from the stack (first band only)
//! ▼scan ▼l         heads of cursors and roots
//! ┏━F━━━┯━━━━━┓
//! ┃  3  │ 0x41┃    cells
//! ┗━━━━━┷━━━━┯┛
//! 0x50▲ 0x58 │     addresses, and the ends of arrows between objects
//!  ──────────╯     lanes for those arrows
//!  ── nursery ──    rulers, if the collector divides the heap
//! ```

use super::super::Area;
use garter_runtime::abi::{Address, WORD_BYTES};
use garter_tracer::Snapshot;

const WIDEST_PITCH: i32 = 12;
/// From this pitch on, neighbouring objects each have their own border.
const SEPARATE_FROM_PITCH: i32 = 8;
/// Beside the cells: for `r15` past the last, and for arrows between bands.
const MARGIN_COLUMNS: i32 = 6;

#[derive(Clone, Copy)]
pub struct Grid {
    pub area: Area,
    heap_start: Address,
    pub heap_words: u64,
    pub pitch: i32,
    pub words_per_band: u64,
    pub bands: i32,
    pub first_word: u64,
    pub cell_rows: i32,
    pub top_lanes: i32,
    pub lanes: i32,
    ruler_rows: i32,
    /// The width of the longest address.
    label_columns: i32,
}

/// The left border of one word's cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Spot {
    pub band: i32,
    pub x: i32,
}

impl Grid {
    /// The roomiest grid that shows the whole heap in `area`, or else one that shows all it can.
    pub fn new(area: Area, snapshot: &Snapshot) -> Grid {
        let (heap_words, is_headed) = (snapshot.heap_words(), snapshot.encoding().has_gc_words());
        let label_columns =
            format!("{:#04x}", heap_words.saturating_sub(1) * WORD_BYTES).len() as i32;
        let (narrowest, ruler_rows) = (label_columns + 2, ruler_rows(snapshot));
        let usable = (area.width
            - if area.width < 100 { MARGIN_COLUMNS - 2 } else { 2 * MARGIN_COLUMNS })
        .max(narrowest);
        let with = |pitch: i32, (cell_rows, top_lanes, lanes)| {
            let across = (usable / pitch).max(1) as u64;
            let words_per_band = if heap_words <= across {
                heap_words.max(1)
            } else {
                (across - across % if across >= 12 || (across >= 8 && is_headed) { 4 } else { 2 })
                    .max(1)
            };
            let pitch = pitch.max((usable / words_per_band as i32).min(WIDEST_PITCH));
            // Few words make few arrows, and the other panes can use the rows.
            let lanes = i32::min(lanes, (heap_words.min(100) as i32 / 3).max(1));
            let bands = heap_words.div_ceil(words_per_band).clamp(1, 1000) as i32;
            Grid {
                area,
                heap_start: snapshot.heap_word(0),
                heap_words,
                pitch,
                words_per_band,
                bands,
                first_word: 0,
                cell_rows,
                top_lanes,
                lanes,
                ruler_rows,
                label_columns,
            }
        };
        let one_band = (usable / heap_words.clamp(1, 1000) as i32)
            .clamp(narrowest, WIDEST_PITCH.max(narrowest));
        let wraps = with(one_band, (3, 0, 0)).bands > 1;
        let pitches = [if wraps { narrowest + 2 } else { one_band }, one_band];
        let heights = [(5, 4, 4), (3, 3, 3), (3, 2, 3), (3, 2, 2)];
        // Whoever is debugging a collector needs to see both ends of a copy more than every arrow.
        let cramped = snapshot.program.user.is_some().then_some((3, 1, 1));
        let candidates = heights
            .into_iter()
            .chain(cramped)
            .flat_map(|heights| pitches.map(|pitch| with(pitch, heights)));
        let mut candidates = candidates.filter(|grid| {
            grid.cell_rows == 3 || (grid.bands == 1 && grid.pitch >= SEPARATE_FROM_PITCH)
        });
        candidates.find(|grid| grid.rows() <= area.height).unwrap_or_else(|| {
            let spare = (area.height - 5 - ruler_rows).max(0);
            let mut grid = with(narrowest, (3, (spare / 2).min(2), (spare - spare / 2).min(2)));
            grid.bands = ((area.height - grid.top_lanes) / grid.band_rows()).clamp(1, grid.bands);
            grid
        })
    }

    /// Brings `word` into view. The view moves by half a page, so that most steps do not move it.
    pub fn page_to(&mut self, word: u64) {
        let stride = self.words_per_band * (self.bands as u64 / 2).max(1);
        let margin = if self.bands > 2 { stride } else { 0 };
        self.scroll_to((word - word % stride).saturating_sub(margin));
    }

    pub fn scroll_to(&mut self, word: u64) {
        let last_band =
            self.heap_words.div_ceil(self.words_per_band).saturating_sub(self.bands as u64);
        self.first_word = (word / self.words_per_band).min(last_band) * self.words_per_band;
        if self.bands == 1 {
            // A single band slides, so that the last page is as full as the others.
            self.first_word =
                self.first_word.min(self.heap_words.saturating_sub(self.words_per_band));
        }
    }

    pub fn rows(&self) -> i32 {
        self.top_lanes + self.bands * self.band_rows()
    }

    pub fn start(&self) -> Address {
        self.heap_start.plus_words(self.first_word)
    }

    pub fn end(&self) -> Address {
        self.heap_start.plus_words(
            (self.first_word + self.words_per_band * self.bands as u64).min(self.heap_words),
        )
    }

    pub fn shows_everything(&self) -> bool {
        self.end().words_from(self.start()) == self.heap_words
    }

    /// `None` if that word is out of view.
    pub fn spot(&self, word: Address) -> Option<Spot> {
        let index =
            (self.start()..self.end()).contains(&word).then(|| word.words_from(self.start()))?;
        Some(Spot {
            band: (index / self.words_per_band) as i32,
            x: self.left() + (index % self.words_per_band) as i32 * self.pitch,
        })
    }

    /// As [`Grid::spot`], but the end of the view counts too: it is the right border of the last cell.
    pub fn boundary(&self, word: Address) -> Option<Spot> {
        let past_the_last =
            || self.spot(word.plus_bytes(-8)).map(|last| Spot { x: last.x + self.pitch, ..last });
        self.spot(word).or_else(past_the_last).or((word == self.heap_start && self.heap_words == 0)
            .then(|| Spot { band: 0, x: self.left() }))
    }

    /// Words from `word` to the end of its band.
    pub fn room_after(&self, word: Address) -> u64 {
        self.words_per_band - word.words_from(self.start()) % self.words_per_band
    }

    /// The box around `words` cells from `spot`.
    pub fn cells(&self, spot: Spot, words: u64) -> Area {
        let shared_border = i32::from(self.pitch < SEPARATE_FROM_PITCH);
        Area::new(
            spot.x,
            self.head_row(spot.band) + 1,
            words as i32 * self.pitch + shared_border,
            self.cell_rows,
        )
    }

    pub fn left(&self) -> i32 {
        self.area.x + ((self.area.width - self.words_per_band as i32 * self.pitch) / 2 - 2).max(0)
    }

    pub fn right(&self) -> i32 {
        self.left() + self.words_per_band as i32 * self.pitch
    }

    pub fn head_row(&self, band: i32) -> i32 {
        self.area.y + self.top_lanes + band * self.band_rows()
    }

    pub fn address_row(&self, band: i32) -> i32 {
        self.head_row(band) + 1 + self.cell_rows
    }

    /// Where a root's arrow comes down: clear of a cursor's name.
    pub fn root_column(&self, spot: Spot) -> i32 {
        spot.x + (self.pitch / 2).max(5)
    }

    /// Where an arrow from another object comes up: just after the address.
    pub fn head_column(&self, spot: Spot) -> i32 {
        spot.x + self.label_columns + i32::from(self.pitch >= self.label_columns + 5)
    }

    /// Where an arrow leaves a cell.
    pub fn tail_column(&self, spot: Spot) -> i32 {
        (self.head_column(spot) + 1).max(spot.x + self.pitch - 3)
    }

    fn band_rows(&self) -> i32 {
        2 + self.cell_rows + self.lanes + self.ruler_rows
    }
}

/// The rows that each band needs for its rulers.
fn ruler_rows(snapshot: &Snapshot) -> i32 {
    i32::from(!snapshot.program.collector.is_compact()) + i32::from(snapshot.geometry().is_some())
}
