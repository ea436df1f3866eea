//! The words level: the heap as rows of word-sized cells, as the lecture draws it.

use super::super::figure::{Cursor, CursorKind, Figure};
use super::super::focus::Focus;
use super::super::pen::Pen;
use super::super::stack::Roots;
use super::super::{Pane, Point, Stage, Target, point};
use super::grid::Grid;
use super::{arrows, cells, map, zones};
use garter_runtime::abi::Address;
use std::ops::Range;

/// A heap of more pages than this gets a one-row map beneath its cells.
const STRIP_FROM_PAGES: u64 = 3;

/// Returns the words that are in view.
pub fn draw(
    pen: &mut Pen,
    stage: &Stage,
    focus: &Focus,
    roots: &Roots,
    figure: &Figure,
) -> Range<Address> {
    let snapshot = stage.snapshot;
    let mut grid = Grid::new(pen.area, snapshot);
    let has_strip = snapshot.heap_words() > STRIP_FROM_PAGES * grid.end().words_from(grid.start());
    let (cells, strip) = pen.area.split_bottom(has_strip.into());
    if has_strip {
        grid = Grid::new(cells, snapshot);
    }
    match stage.view.heap_scroll {
        Some(word) => grid.scroll_to(word),
        None => grid.page_to(figure.interest.words_from(stage.snapshot.heap_word(0))),
    }
    pen.target(pen.area, Target::Pane(Pane::Heap(grid.first_word, grid.words_per_band)));
    if has_strip {
        map::strip(pen, stage, strip, grid.start()..grid.end());
    }

    let objects: Vec<_> = snapshot.objects_between(grid.start(), grid.end()).collect();
    cells::draw(pen, stage, focus, figure, &grid, &objects);
    zones::draw(pen, stage, &grid);
    arrows::between_objects(pen, stage, focus, &grid, &objects);
    let cursors = cursors(figure, &grid);
    let tips: Vec<_> = cursors.iter().map(|(at, _)| *at).collect();
    arrows::from_roots(pen, &grid, roots, &tips);
    cursors.into_iter().for_each(|(at, cursor)| {
        _ = pen.text(at.x, at.y, &format!("▼{}", cursor.name), cursor.style)
    });
    zones::draw_state(pen, figure, &grid);
    grid.start()..grid.end()
}

/// `r15`, then `scan` and `free`. Two that would overlap are stacked.
fn cursors<'a>(figure: &'a Figure, grid: &Grid) -> Vec<(Point, &'a Cursor)> {
    // The variables of a collector of the user's own have a row to themselves.
    let mut cursors: Vec<_> =
        figure.cursors.iter().filter(|it| it.kind != CursorKind::Variable).collect();
    cursors.sort_by_key(|it| it.kind);
    let mut placed: Vec<(Point, &Cursor)> = Vec::new();
    for cursor in cursors {
        let Some(spot) = grid.boundary(cursor.at) else { continue };
        let mut at = point(spot.x, grid.head_row(spot.band));
        while placed.iter().any(|(other, _)| *other == at) {
            at.y -= 1;
        }
        placed.push((at, cursor));
    }
    placed
}
