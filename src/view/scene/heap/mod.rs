//! The heap pane: the phase bar, and the heap at one of four levels of detail.

mod arrows;
mod bands;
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
use super::{Ink, Pane, Target};
use crate::system::text::grouped;
use crate::view::keys::{self, Action};
use bands::Bands;
use chips::Chips;
use garter_runtime::abi::Address;
use level::OPENED_ROWS;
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
    let after_title = pen.title("heap", "");
    let after_caption = caption(&mut pen.title_row(), stage, after_title);
    let (above, beneath) = pen.area.split_bottom(OPENED_ROWS);
    let chips = Chips { stage, focus, figure, is_tall: false };
    let in_view = match level {
        Level::Words(_) if pen.area.height < 5 => return,
        Level::Words(_) => words::draw(pen, stage, focus, roots, figure),
        Level::Objects(bands) => {
            let in_view = begin_bands(pen, stage, figure, bands);
            let is_tall = bands.format.rows_above > 0 && stage.snapshot.geometry().is_none();
            objects::draw(pen, &Chips { is_tall, ..chips }, bands, roots);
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
    extent(&mut pen.title_row(), stage, in_view, after_caption);
}

/// Names the sections, and returns the words that are in view or are known to hold nothing.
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
        let x = pen.text(pane.x, pane.y + row, &section.name, section.ink.bold());
        let count = figure.remembered.iter().filter(|field| section.words.contains(field)).count();
        if count > 0 {
            pen.text(x, pane.y + row, &format!(" · {count} remembered ◆"), Ink::Collector);
        }
    }
    if bands.is_window { in_view } else { heap }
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
                || (stage.view.is_slide && stage.revealed_graph().is_none())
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

/// Says which part is in view, unless all is, if there is room after column `x`.
fn extent(pen: &mut Pen, stage: &Stage, in_view: Range<Address>, x: i32) {
    let (heap, y) = (stage.snapshot.heap(), pen.area.y);
    let range = format!(
        " {}{}–{}{} ",
        if in_view.start > heap.start { "◀ " } else { "" },
        stage.names().address(in_view.start),
        stage.names().address(in_view.end),
        if in_view.end < heap.end { " ▶" } else { "" }
    );
    if in_view != heap && x + width(&range) < pen.area.right() - 3 {
        pen.text_before(pen.area.right() - 3, y, &range, Ink::Dim);
    }
}
