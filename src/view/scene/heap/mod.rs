//! The heap pane: the phase bar, and the heap at one of four levels of detail.

mod arrows;
mod bands;
mod blocks;
mod cells;
mod chips;
mod grid;
mod level;
mod map;
mod notes;
mod objects;
mod phases;
mod tiles;
mod words;
mod zones;

pub use level::{Level, Room};

use super::figure::Figure;
use super::focus::Focus;
use super::pen::{Pen, width};
use super::stack::Roots;
use super::stage::Stage;
use super::{Ink, Pane, Role, Target, worklist};
use crate::system::text::grouped;
use crate::view::keys::{self, Action};
use bands::{Bands, OPENED_ROWS};
use chips::Chips;
use garter_runtime::abi::Address;
use std::ops::Range;

pub fn draw(
    pen: &mut Pen,
    stage: &Stage,
    focus: &Focus,
    figure: &Figure,
    level: &Level,
    roots: &Roots,
) {
    if pen.area.height < 3 || pen.area.width < 12 {
        return;
    }
    let behind = pen.scene.items.len();
    let after_title = pen.title("heap", "");
    let (above, beneath) = pen.area.split_bottom(OPENED_ROWS);
    let chips = Chips { stage, focus, figure, headroom: 0 };
    let in_view = match level {
        Level::Words(_) if pen.area.height < 5 => return,
        Level::Words(_) => words::draw(pen, stage, focus, roots, figure),
        Level::Objects(bands) => {
            let in_view = begin_bands(pen, stage, figure, bands);
            // Over several blocks in a row stand their names.
            let blocks = stage.snapshot.geometry().map(|it| bands.format.words >> it.block_shift());
            let headroom = if blocks > Some(1) { 0 } else { bands.format.rows_above };
            objects::draw(pen, &Chips { headroom, ..chips }, bands, roots, behind);
            if bands.format.opened_rows() > 0 {
                tiles::open(&mut Pen::new(pen.scene, beneath), &chips);
            }
            in_view
        }
        Level::Tiles(bands) => {
            let in_view = begin_bands(pen, stage, figure, bands);
            tiles::draw(pen, &chips, bands);
            tiles::open(&mut Pen::new(pen.scene, beneath), &chips);
            in_view
        }
        Level::Map(depth, _) => {
            map::draw(&mut Pen::new(pen.scene, above), stage, *depth, figure.interest);
            tiles::open(&mut Pen::new(pen.scene, beneath), &chips);
            stage.snapshot.heap()
        }
    };
    // The lecture's picture has only marked and unmarked objects.
    let with_worklist = figure.is_tricolour || !matches!(level, Level::Words(_));
    title(&mut pen.title_row(), stage, in_view, after_title, with_worklist);
}

/// Names the sections and any indented bands, and returns the words that are in view or are known to hold nothing.
fn begin_bands(pen: &mut Pen, stage: &Stage, figure: &Figure, bands: &Bands) -> Range<Address> {
    let (heap, pane) = (stage.snapshot.heap(), pen.area);
    let ends = bands.all.first().zip(bands.all.last());
    let in_view = ends.map_or(heap.clone(), |(first, last)| first.words.start..last.words.end);
    pen.target(
        pane,
        Target::Pane(Pane::Heap(in_view.start.words_from(heap.start), bands.format.words)),
    );
    for (band, row) in bands.all.iter().filter_map(|band| Some((band, band.title_row?))) {
        let section = &figure.sections[band.section];
        let count = figure.remembered.iter().filter(|field| section.words.contains(field)).count();
        let remark = if count > 0 { format!(" · {count} remembered ◆") } else { String::new() };
        let runs = [(&*section.name, section.ink().bold()), (&*remark, Ink::Collector.into())];
        pen.label(pane.x, pane.y + row, pane.width, Role::Label, &runs);
    }
    for band in bands.all.iter().filter(|_| bands.format.indent > 0) {
        pen.text(pane.x, pane.y + band.row, &stage.names().address(band.words.start), Ink::Dim);
    }
    if bands.is_window { in_view } else { heap }
}

/// The rest of the title's row, from column `x`: the phase bar or how full the heap is, and then the
/// part that is in view or the worklist, if there is room.
fn title(pen: &mut Pen, stage: &Stage, in_view: Range<Address>, x: i32, with_worklist: bool) {
    let (x, runs) = match stage.snapshot.phase() {
        Some(_) => (x + 1, phases::bar(stage, pen.area.right() - x - 1)),
        None => (x, vec![(usage(stage), Ink::Dim.into())]),
    };
    let after = x + runs.iter().map(|(text, _)| width(text)).sum::<i32>();
    let end = extent(pen, stage, in_view, after)
        .or_else(|| with_worklist.then(|| worklist::draw(pen, stage, after + 1)))
        .unwrap_or(pen.area.right());
    let runs: Vec<_> = runs.iter().map(|(text, style)| (&text[..], *style)).collect();
    pen.label(x, pen.area.y, end - x, Role::Label, &runs);
}

fn usage(stage: &Stage) -> String {
    let snapshot = stage.snapshot;
    let remark = match stage.graph {
        _ if snapshot.used_words() == 0
            || (stage.view.is_slide && stage.revealed_graph().is_none())
            || stage.view.quiz.is_some() =>
        {
            String::new()
        }
        _ if stage.view.conceal_garbage && !stage.view.is_slide => {
            format!("· {} reveals garbage ", keys::key_for(Action::Reveal))
        }
        Some(graph) => {
            format!("· {} garbage ", grouped(graph.object_words.saturating_sub(graph.live.words)))
        }
        None => "· looking for garbage… ".into(),
    };
    let [used, all] = [snapshot.used_words(), snapshot.heap_words()].map(grouped);
    format!("{used} of {all} words used {remark}")
}

/// Says which part is in view, unless all is, if there is room after column `x`. Returns where that starts.
fn extent(pen: &mut Pen, stage: &Stage, in_view: Range<Address>, x: i32) -> Option<i32> {
    let (heap, end) = (stage.snapshot.heap(), pen.area.right() - 3);
    let range = format!(
        " {}{}–{}{} ",
        if in_view.start > heap.start { "◀ " } else { "" },
        stage.names().address(in_view.start),
        stage.names().address(in_view.end),
        if in_view.end < heap.end { " ▶" } else { "" }
    );
    (in_view != heap && x + width(&range) < end)
        .then(|| pen.text_before(end, pen.area.y, &range, Ink::Dim))
}
