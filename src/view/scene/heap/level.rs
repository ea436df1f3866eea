//! Chooses how much detail the heap is drawn with: the most at which every object is in view.

use super::super::figure::Figure;
use super::super::pen::width;
use super::super::{Area, Stage, Zoom};
use super::bands::{Bands, Format};
use super::grid::Grid;
use garter_tracer::ObjectId;

/// Beneath tiles and maps, for the objects that are opened and their addresses.
pub const OPENED_ROWS: i32 = 2;

pub enum Level {
    /// With the rows that it takes.
    Words(i32),
    Objects(Bands),
    Tiles(Bands),
    Map(u32, i32),
}

/// What the pane may have, its title aside.
#[derive(Clone, Copy)]
pub struct Room {
    pub columns: i32,
    /// As many as leave the other panes all that they can use.
    pub easy_rows: i32,
    pub most_rows: i32,
    /// Several bands of words would take rows that the graph makes better use of.
    pub has_graph: bool,
}

impl Level {
    pub fn choose(stage: &Stage, figure: &Figure, room: Room) -> Level {
        let grid = Grid::new(Area::new(0, 0, room.columns, room.easy_rows), stage.snapshot);
        let has_all_words = grid.shows_everything() && grid.rows() <= room.easy_rows + 1;
        let words = Level::Words(if grid.shows_everything() {
            grid.rows().min(room.easy_rows)
        } else {
            room.easy_rows
        });
        let (objects, tiles) =
            (object_formats(stage, figure, room.columns), tile_formats(stage, room.columns));
        let beside_opened = Room {
            easy_rows: room.easy_rows - OPENED_ROWS,
            most_rows: room.most_rows - OPENED_ROWS,
            ..room
        };
        let first = stage.view.heap_scroll.map(|index| stage.snapshot.heap_word(index));
        let at_any_cost = |formats: &[Format], room: Room| {
            let tightest = formats[formats.len() - 1];
            fit(stage, figure, formats, room)
                .unwrap_or_else(|| Bands::window(figure, tightest, room.most_rows, first))
        };
        match stage.view.zoom {
            Some(Zoom::Words) => words,
            Some(Zoom::Objects) => Level::Objects(at_any_cost(&objects, room)),
            Some(Zoom::Tiles) => Level::Tiles(at_any_cost(&tiles, beside_opened)),
            Some(Zoom::Map(depth)) => Level::Map(depth, room.easy_rows),
            None if has_all_words && (grid.bands == 1 || !room.has_graph) => words,
            None => fit(stage, figure, &objects, room)
                .map(Level::Objects)
                .or_else(|| fit(stage, figure, &tiles, beside_opened).map(Level::Tiles))
                .unwrap_or(Level::Map(0, room.easy_rows)),
        }
    }

    pub fn rows(&self) -> i32 {
        match self {
            Level::Words(rows) | Level::Map(_, rows) => *rows,
            Level::Objects(bands) => bands.rows,
            Level::Tiles(bands) => bands.rows + OPENED_ROWS,
        }
    }

    pub fn zoom(&self) -> Zoom {
        match self {
            Level::Words(_) => Zoom::Words,
            Level::Objects(_) => Zoom::Objects,
            Level::Tiles(_) => Zoom::Tiles,
            Level::Map(depth, _) => Zoom::Map(*depth),
        }
    }
}

/// `formats` go from the roomiest to the tightest.
fn fit(stage: &Stage, figure: &Figure, formats: &[Format], room: Room) -> Option<Bands> {
    let tightest = *formats.last()?;
    let whole = |format, rows| Bands::whole(stage, figure, format, rows);
    let folded = |rows| Bands::folded(stage, figure, tightest, rows);
    formats
        .iter()
        .find_map(|&format| whole(format, room.easy_rows))
        .or_else(|| whole(tightest, room.most_rows))
        .or_else(|| folded(room.easy_rows).filter(|_| room.has_graph))
        .or_else(|| folded(room.most_rows))
}

fn object_formats(stage: &Stage, figure: &Figure, columns: i32) -> Vec<Format> {
    let (snapshot, counts) = (stage.snapshot, words_in_a_band(stage, figure, columns as u64));
    // Blocks are named above the objects, and their lines are ruled below them.
    let heights: &[_] = match snapshot.geometry() {
        Some(_) => &[(1, 3), (1, 2), (0, 2), (0, 1)],
        // A slide has curves, which need room to arch.
        None if stage.view.is_slide => &[(2, 2), (1, 2), (1, 1), (0, 1)],
        None => &[(1, 2), (1, 1), (0, 1)],
    };
    let format = |(rows_above, rows_below), words| Format {
        words,
        indent: 0,
        columns,
        rows_above,
        rows_below,
    };
    heights
        .iter()
        .flat_map(|&height| counts.iter().map(move |&words| format(height, words)))
        .collect()
}

/// The best for reading, and then more and more.
fn words_in_a_band(stage: &Stage, figure: &Figure, columns: u64) -> Vec<u64> {
    let snapshot = stage.snapshot;
    let pair_words = if snapshot.encoding().has_gc_words() { 4 } else { 2 };
    let with_pairs_of = |pair_columns: u64| (columns / pair_columns).max(1) * pair_words;
    // A pair has its name and two pointers, as in `┃A1→B1→C1`.
    let name_columns = ObjectId(snapshot.births()).to_string().len().max(2) as u64;
    let (easy, most) = (with_pairs_of(4 + 3 * name_columns), with_pairs_of(3 + 3 * name_columns));
    let largest =
        figure.sections.iter().map(|it| it.words.end.words_from(it.words.start)).max().unwrap_or(0);
    // The line between generations moves, so it must not decide anything.
    let largest =
        if snapshot.program.collector.has_generations() { snapshot.heap_words() } else { largest };
    let block_words = snapshot.geometry().map(|it| 1 << it.block_shift());
    let is_round = |words: &u64| {
        block_words.map_or(words.is_multiple_of(4), |block: u64| {
            words.is_multiple_of(block) || block.is_multiple_of(*words)
        })
    };
    let mut counts: Vec<_> =
        (with_pairs_of(10 + 3 * name_columns)..=most).filter(is_round).collect();
    // The fewest bands that are easy to read, each with no more words than it must have.
    let fewest = counts.iter().filter(|&&it| it <= easy).map(|&it| largest.div_ceil(it)).min();
    counts.retain(|&it| fewest.is_none_or(|fewest| largest.div_ceil(it) <= fewest));
    counts.extend(Some(most).filter(|most| !counts.contains(most)));
    if (easy..=with_pairs_of(8)).contains(&largest) && name_columns == 2 {
        counts.insert(0, largest);
    }
    counts
}

fn tile_formats(stage: &Stage, columns: i32) -> Vec<Format> {
    let indent = width(&stage.names().address(stage.snapshot.heap().end)) + 1;
    let columns = (columns - indent).max(4) / 4 * 4;
    // No object is shorter than two words.
    let counts = [columns as u64 / 2, columns as u64, 2 * columns as u64];
    counts.map(|words| Format { words, indent, columns, rows_above: 0, rows_below: 0 }).into()
}
