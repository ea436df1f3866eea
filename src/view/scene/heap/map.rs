//! A large heap from afar: each character stands for many words, shaded by how many are live.

use super::super::pen::{Pen, width};
use super::super::{Area, Ink, Pane, Stage, Style, Target, Wash};
use crate::system::text::counted;
use crate::view::keys::{self, Action};
use garter_runtime::abi::Address;
use std::ops::Range;

/// Each level of zoom shows this many times less than the one before.
const ZOOM_FACTOR: u64 = 8;

/// Fills the pane. `level` is 0 for the whole heap.
pub fn draw(pen: &mut Pen, stage: &Stage, level: u32, interest: Address) {
    let heap_words = stage.snapshot.heap_words();
    let (rows, legend) = pen.area.split_bottom(1);
    let gutter = width(&stage.names().address(stage.snapshot.heap_word(heap_words))) + 1;
    let area = rows.split_right(rows.width - gutter, 0).1;
    let columns = area.width.max(1) as u64;
    let whole = heap_words.div_ceil(columns * area.height.max(1) as u64).max(1);
    let scale = (whole / ZOOM_FACTOR.saturating_pow(level)).max(1);
    let (across, page) = (scale * columns, scale * columns * area.height.max(1) as u64);
    let wanted = stage
        .view
        .heap_scroll
        .unwrap_or(interest.words_from(stage.snapshot.heap_word(0)) / page * page);
    let first = (wanted / across)
        .min(heap_words.div_ceil(across).saturating_sub(area.height as u64))
        * across;
    pen.target(pen.area, Target::Pane(Pane::Map { first, across, is_closest: scale == 1 }));

    for (y, start) in (area.y..area.bottom()).zip((first..heap_words).step_by(across as usize)) {
        pen.text_before(
            area.x - 1,
            y,
            &stage.names().address(stage.snapshot.heap_word(start)),
            Ink::Dim,
        );
        row(
            pen,
            stage,
            Area { y, height: 1, ..area },
            start,
            scale,
            interest..interest.plus_words(1),
        );
    }
    let keys =
        format!("{} {} zoom · ", keys::key_for(Action::Zoom(1)), keys::key_for(Action::Zoom(-1)));
    let keys = if stage.view.is_slide { "" } else { &keys };
    let mut x = pen.text(
        legend.x,
        legend.y,
        &format!("each is {} · {keys}", counted(scale, "word")),
        Ink::Dim,
    );
    for (glyph, ink, meaning) in [
        ("█", Ink::Good, "live"),
        ("▒", Ink::Good, "mixed"),
        ("░", Ink::Dim, "garbage"),
        ("·", Ink::Faint, "free"),
    ] {
        x = pen.text(x, legend.y, glyph, ink);
        x = pen.text(x + 1, legend.y, meaning, Ink::Dim) + 1;
    }
}

/// The whole heap in one row, with the words that are `in_view` picked out.
pub fn strip(pen: &mut Pen, stage: &Stage, area: Area, in_view: Range<Address>) {
    row(
        pen,
        stage,
        area,
        0,
        stage.snapshot.heap_words().div_ceil(area.width.max(1) as u64).max(1),
        in_view,
    );
}

fn row(
    pen: &mut Pen,
    stage: &Stage,
    area: Area,
    first_word: u64,
    scale: u64,
    picked: Range<Address>,
) {
    let (heap_words, used) = (stage.snapshot.heap_words(), stage.snapshot.extent_words());
    let is_vacant = |words| {
        !stage.snapshot.program.collector.is_compact()
            && stage.graph.is_some_and(|graph| !graph.has_object_in(words))
    };
    let mut runs: Vec<(i32, String, Style)> = Vec::new();
    for (x, start) in (area.x..area.right()).zip((first_word..heap_words).step_by(scale as usize)) {
        let end = (start + scale).min(heap_words);
        let occupied = end.min(used).saturating_sub(start);
        let (glyph, ink) = match stage.revealed_graph().map(|graph| graph.live_words_in(start..end))
        {
            _ if occupied == 0 => ('·', Ink::Faint),
            None => ('▓', Ink::Past),
            Some(0) if is_vacant(start..end) => ('·', Ink::Faint),
            Some(0) => ('░', Ink::Dim),
            Some(live) if live < occupied => ('▒', Ink::Good),
            Some(_) => ('█', Ink::Good),
        };
        let is_picked = stage.snapshot.heap_word(start) < picked.end
            && picked.start < stage.snapshot.heap_word(end);
        let (glyph, style) = if is_picked {
            ('▼', Ink::Text.bold().on(Wash::Selected))
        } else {
            (glyph, ink.into())
        };
        match runs.last_mut() {
            Some((_, run, same)) if *same == style => run.push(glyph),
            _ => runs.push((x, glyph.into(), style)),
        }
        pen.target(Area { x, width: 1, ..area }, Target::Region(stage.snapshot.heap_word(start)));
    }
    for (x, run, style) in runs {
        pen.text(x, area.y, &run, style);
    }
}
