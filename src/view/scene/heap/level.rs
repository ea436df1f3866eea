//! Chooses how much detail the heap is drawn with: the most at which every object is in view.

use super::super::figure::Figure;
use super::super::pen::width;
use super::super::{Area, Outlook, Stage, Zoom};
use super::bands::{Bands, Format};
use super::grid::Grid;
use garter_tracer::ObjectId;

/// However long they are, this many objects seldom need more rows than there are.
const FEW_OBJECTS: usize = 8;
/// Beside a block, for a word such as `recyclable`.
const PURPOSE_COLUMNS: i32 = 10;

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
        let first = stage.view.heap_scroll.map(|index| stage.snapshot.heap_word(index));
        let at_any_cost = |formats: &[Format]| {
            let tightest = formats[formats.len() - 1];
            let rows = room.most_rows - tightest.opened_rows();
            fit(stage, figure, formats, room)
                .unwrap_or_else(|| Bands::window(figure, tightest, rows, first))
        };
        match stage.view.zoom {
            Some(Zoom::Words) => words,
            Some(Zoom::Objects) => Level::Objects(at_any_cost(&objects)),
            Some(Zoom::Tiles) => Level::Tiles(at_any_cost(&tiles)),
            Some(Zoom::Map(depth)) => Level::Map(depth, room.easy_rows),
            None if has_all_words && (grid.bands == 1 || !room.has_graph) => words,
            None => fit(stage, figure, &objects, room)
                .map(Level::Objects)
                .or_else(|| fit(stage, figure, &tiles, room).map(Level::Tiles))
                .unwrap_or(Level::Map(0, room.easy_rows)),
        }
    }

    pub fn rows(&self) -> i32 {
        match self {
            Level::Words(rows) | Level::Map(_, rows) => *rows,
            Level::Objects(bands) | Level::Tiles(bands) => bands.rows + bands.format.opened_rows(),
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

/// `formats` go from the roomiest to the tightest. The whole heap is better than a folded one, in which
/// objects may have to shift, unless the run leaves most of it empty.
fn fit(stage: &Stage, figure: &Figure, formats: &[Format], room: Room) -> Option<Bands> {
    let (noted, dense) = formats.split_at(formats.partition_point(|it| it.opened_rows() == 0));
    let whole = |formats: &[Format]| {
        let lowest = formats.last()?.rows();
        let within = |it: &Format, rows| Bands::whole(stage, figure, *it, rows - it.opened_rows());
        let mut low = formats.iter().filter(|it| it.rows() == lowest);
        let easy = formats.iter().find_map(|it| within(it, room.easy_rows));
        easy.or_else(|| low.find_map(|it| within(it, room.most_rows)))
    };
    let folded = |formats: &[Format], outlook: Option<&Outlook>| {
        let format = *formats.last()?;
        let within =
            |rows| Bands::folded(stage, figure, format, rows - format.opened_rows(), outlook);
        within(room.easy_rows).filter(|_| room.has_graph).or_else(|| within(room.most_rows))
    };
    let has_blocks = stage.snapshot.geometry().is_some();
    let stays_sparse = noted.last().is_some_and(|format| {
        stage.overview.most_used_words() <= format.share(figure, room.most_rows) * format.words
    });
    let has_few_objects = stage.outlook.is_some_and(|it| it.objects.len() <= FEW_OBJECTS);
    whole(noted)
        .or_else(|| folded(noted, stage.outlook).filter(|_| stays_sparse || has_blocks))
        .or_else(|| whole(dense))
        .or_else(|| folded(noted, stage.outlook).filter(|_| has_few_objects))
        .or_else(|| folded(dense, stage.outlook))
        .or_else(|| folded(dense, None))
}

/// With rows for notes beneath the objects, and as a last resort with none.
fn object_formats(stage: &Stage, figure: &Figure, columns: i32) -> Vec<Format> {
    let mut formats = match stage.snapshot.geometry() {
        Some(geometry) => block_formats(stage, 1 << geometry.block_shift(), columns),
        None => strip_formats(stage, figure, columns),
    };
    let indent = width(&stage.names().address(stage.snapshot.heap().end)) + 1;
    let (words, columns) = (words_in(stage, (columns - indent).max(0) as u64, 3), columns - indent);
    formats.push(Format { words, indent, columns, rows_above: 0, rows_below: 0 });
    formats
}

fn strip_formats(stage: &Stage, figure: &Figure, columns: i32) -> Vec<Format> {
    let counts = words_in_a_band(stage, figure, columns as u64);
    // A slide has curves, which need room to arch.
    let heights = [(4, 2), (3, 2), (2, 2), (1, 2), (1, 1), (0, 1)];
    let heights = &heights[if stage.view.is_slide { 0 } else { 3 }..];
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

/// A block to a row if there is room, with its address and purpose beside it and its lines beneath.
fn block_formats(stage: &Stage, block_words: u64, columns: i32) -> Vec<Format> {
    let address_columns = width(&stage.names().address(stage.snapshot.heap().end)).max(5);
    let format = |words, indent: i32, (rows_above, rows_below)| Format {
        words,
        indent: indent + 1,
        columns: columns - indent - 1,
        rows_above,
        rows_below,
    };
    let most = |indent: i32| words_in(stage, (columns - indent - 1).max(0) as u64, 3);
    let (mut words, tightest) = (block_words, most(address_columns));
    while words > tightest {
        words /= 2;
    }
    let indent = if words <= most(PURPOSE_COLUMNS) { PURPOSE_COLUMNS } else { address_columns };
    let mut formats = Vec::from([(1, 2), (1, 1), (0, 1)].map(|it| format(words, indent, it)));
    let several = (2..=tightest / words).map(|blocks| blocks * words).chain([tightest]);
    let heights = [(1, 2), (1, 1), (0, 1)];
    formats.extend(
        heights
            .iter()
            .flat_map(|&it| several.clone().map(move |words| format(words, address_columns, it))),
    );
    formats
}

/// The words that fit in `columns`, if a pair has `spare` columns beside its three names, as in `┃A1→B1→C1`.
fn words_in(stage: &Stage, columns: u64, spare: u64) -> u64 {
    let pair_words = if stage.snapshot.encoding().has_gc_words() { 4 } else { 2 };
    (columns / (spare + 3 * name_columns(stage))).max(1) * pair_words
}

fn name_columns(stage: &Stage) -> u64 {
    ObjectId(stage.snapshot.births()).to_string().len().max(2) as u64
}

/// The best for reading, and then more and more.
fn words_in_a_band(stage: &Stage, figure: &Figure, columns: u64) -> Vec<u64> {
    let snapshot = stage.snapshot;
    let (easy, most) = (words_in(stage, columns, 4), words_in(stage, columns, 3));
    let largest =
        figure.sections.iter().map(|it| it.words.end.words_from(it.words.start)).max().unwrap_or(0);
    // The line between generations moves, so it must not decide anything.
    let largest =
        if snapshot.program.collector.has_generations() { snapshot.heap_words() } else { largest };
    let mut counts: Vec<_> =
        (words_in(stage, columns, 10)..=most).filter(|it| it.is_multiple_of(4)).collect();
    // The fewest bands that are easy to read, each with no more words than it must have.
    let fewest = counts.iter().filter(|&&it| it <= easy).map(|&it| largest.div_ceil(it)).min();
    counts.retain(|&it| fewest.is_none_or(|fewest| largest.div_ceil(it) <= fewest));
    counts.extend(Some(most).filter(|most| !counts.contains(most)));
    if (easy..=words_in(stage, columns, 2)).contains(&largest) && name_columns(stage) == 2 {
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
