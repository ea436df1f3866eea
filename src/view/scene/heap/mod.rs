//! The heap as rows of word-sized cells, with `r15`, the collector's cursors and the phase bar.

mod arrows;
mod cells;
mod grid;
mod map;
mod phases;
mod zones;

use super::focus::Focus;
use super::pen::{Pen, width};
use super::stack::Roots;
use super::stage::Stage;
use super::{Area, Ink, Pane, Target, Wash};
use crate::system::text::grouped;
use crate::view::keys::{self, Action};
use grid::Grid;

/// A heap of more pages than this gets a one-row map beneath its cells.
const STRIP_FROM_PAGES: u64 = 3;

/// The rows that the pane can use, title included.
pub fn wanted_rows(stage: &Stage, columns: i32, most_rows: i32) -> i32 {
    let grid = Grid::new(Area::new(0, 0, columns, most_rows - 1), stage.snapshot);
    if stage.view.zoom.is_some() || !grid.shows_everything() {
        most_rows
    } else {
        (1 + grid.rows()).min(most_rows)
    }
}

pub fn draw(pen: &mut Pen, stage: &Stage, focus: &Focus, roots: &Roots) {
    if pen.area.height < 6 || pen.area.width < 12 {
        return;
    }
    let snapshot = stage.snapshot;
    let after_title = pen.title("heap", "");
    let in_use =
        roots.all.first().map(|root| root.pointer.target).filter(|_| snapshot.phase().is_none());
    let interest = stage
        .selected_word()
        .or(focus.heap_word(snapshot))
        .or(in_use)
        .unwrap_or(snapshot.top().plus_bytes(-8).max(stage.snapshot.heap_word(0)));
    let after_caption = caption(&mut pen.title_row(), stage, after_title);
    if let Some(level) = stage.view.zoom {
        return map::draw(pen, stage, level, interest);
    }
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
    extent(&mut pen.title_row(), stage, &grid, after_caption);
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
}

/// The phase bar during a collection; otherwise how full the heap is. Returns the column after it.
fn caption(pen: &mut Pen, stage: &Stage, mut x: i32) -> i32 {
    let (snapshot, y) = (stage.snapshot, pen.area.y);
    if snapshot.phase().is_some() {
        x = phases::draw(pen, stage, x + 1);
    } else {
        x = pen.text(
            x,
            y,
            &format!(
                "{} of {} words used ",
                grouped(snapshot.used_words()),
                grouped(snapshot.heap_words())
            ),
            Ink::Dim,
        );
        let remark = match stage.graph {
            _ if snapshot.used_words() == 0
                || (stage.view.panes.is_some() && stage.revealed_graph().is_none())
                || stage.view.quiz.is_some() =>
            {
                String::new()
            }
            _ if stage.view.conceal_garbage => {
                format!("· {} reveals garbage ", keys::key_for(Action::Reveal))
            }
            Some(graph) => format!(
                "· {} garbage ",
                grouped(graph.object_words.saturating_sub(graph.live.words))
            ),
            None => "· looking for garbage… ".into(),
        };
        x = pen.text(x, y, &remark, Ink::Dim);
    }
    x
}

/// Says which part is in view, if there is room after column `x`.
fn extent(pen: &mut Pen, stage: &Stage, grid: &Grid, x: i32) {
    let y = pen.area.y;
    let (before, after) =
        (grid.first_word > 0, grid.end() < stage.snapshot.heap_word(grid.heap_words));
    let range = format!(
        " {}{}–{}{} ",
        if before { "◀ " } else { "" },
        stage.names().address(grid.start()),
        stage.names().address(grid.end()),
        if after { " ▶" } else { "" }
    );
    if !grid.shows_everything() && x + width(&range) < pen.area.right() - 3 {
        pen.text_before(pen.area.right() - 3, y, &range, Ink::Dim);
    }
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
