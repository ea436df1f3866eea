//! The words level: the heap as rows of word-sized cells, as the lecture draws it.

use super::super::focus::Focus;
use super::super::pen::Pen;
use super::super::stack::Roots;
use super::super::{Ink, Pane, Stage, Target, Wash};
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
    interest: Address,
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
        None => grid.page_to(interest.words_from(stage.snapshot.heap_word(0))),
    }
    pen.target(pen.area, Target::Pane(Pane::Heap(grid.first_word, grid.words_per_band)));
    if has_strip {
        map::strip(pen, stage, strip, grid.start()..grid.end());
    }

    let objects: Vec<_> = snapshot.objects_between(grid.start(), grid.end()).collect();
    cells::draw(pen, stage, focus, &grid, &objects);
    zones::draw(pen, stage, &grid);
    arrows::between_objects(pen, stage, focus, &grid, &objects);
    arrows::from_roots(pen, &grid, roots);
    cursors(pen, stage, focus, &grid);
    zones::draw_state(pen, stage, &grid);
    grid.start()..grid.end()
}

/// `r15`, then `scan` and `free`. Two that would overlap are stacked.
fn cursors(pen: &mut Pen, stage: &Stage, focus: &Focus, grid: &Grid) {
    let snapshot = stage.snapshot;
    let rewound = snapshot.ends_collection();
    let r15 = ("r15", snapshot.top(), Ink::Register.bold().on(rewound.then_some(Wash::Changed)));
    let collector = focus.cursors.iter().map(|&(name, at)| (name, at, Ink::Collector.bold()));
    let mut placed: Vec<(i32, i32)> = Vec::new();
    // A collector of the user's own keeps its own cursors, and `r15` only carries what `alloc` returns.
    let r15 = snapshot.program.user.is_none().then_some(r15);
    for (name, at, style) in r15.into_iter().chain(collector) {
        let Some(spot) = grid.boundary(at) else { continue };
        let mut y = grid.head_row(spot.band);
        while placed.contains(&(spot.x, y)) {
            y -= 1;
        }
        placed.push((spot.x, y));
        pen.text(spot.x, y, &format!("▼{name}"), style);
    }
}
