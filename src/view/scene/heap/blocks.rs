//! Immix's blocks and lines, at the objects level. Each row of objects is ruled into its lines.

use super::super::pen::{Pen, fit, width};
use super::super::{Area, Ink, Item, Stage, point};
use super::bands::{Band, Bands};
use super::notes::Notes;
use super::zones;
use garter_runtime::abi::{Address, BlockUse};
use garter_tracer::{Zone, ZoneKind};
use std::ops::Range;

/// The rulers, and each block's purpose: beside a row that is one block, and otherwise above.
pub fn draw(pen: &mut Pen, stage: &Stage, bands: &Bands, band: &Band) {
    let (snapshot, pane) = (stage.snapshot, pen.area);
    let whole = bands.area(pane, band, &band.words);
    for (line, is_marked) in snapshot.lines(band.words.clone()) {
        let Area { x, y, width, .. } = beside(pane, bands, band, &line, 1);
        let ink = if is_marked { Ink::Collector } else { Ink::Faint };
        pen.add(Item::Line { points: vec![point(x + 1, y), point(x + width - 1, y)], ink });
    }
    let blocks = blocks_in(stage, &band.words);
    for block in &blocks {
        let (name, detail, ink) = zones::describe(snapshot, block);
        if blocks.len() == 1 {
            let name = if width(name) < bands.format.indent { name } else { short_name(name) };
            pen.text(pane.x, whole.y + 1, &fit(name, bands.format.indent - 1), ink);
        } else if bands.format.rows_above > 0 {
            let labels = [format!("{name}{detail}"), name.into()];
            zones::rule(pen, beside(pane, bands, band, &block.words, -1), &labels, ink);
        }
    }
}

/// Says on each ruler, where no cursor is in the way, whether its line is marked or is a hole.
pub fn label_lines(notes: &mut Notes, pane: Area, stage: &Stage, bands: &Bands, band: &Band) {
    let blocks = blocks_in(stage, &band.words);
    for (line, is_marked) in stage.snapshot.lines(band.words.clone()) {
        let has_holes = |block: &Zone| {
            matches!(block.kind, ZoneKind::Block { purpose: BlockUse::Recyclable, .. })
                && block.words.contains(&line.start)
        };
        let is_vacant = || stage.snapshot.objects_between(line.start, line.end).next().is_none();
        let (labels, ink) = match is_marked {
            true => ([" ● marked ", "●"], Ink::Collector),
            false if blocks.iter().any(has_holes) && is_vacant() => ([" hole ", "hole"], Ink::Good),
            false => continue,
        };
        let ruler = beside(pane, bands, band, &line, 1);
        labels.iter().filter(|label| width(label) + 2 < ruler.width).any(|label| {
            let x = ruler.x + (ruler.width - width(label) + 1) / 2;
            notes.put(point(x, ruler.y), label, ink.into())
                || notes.put(point(ruler.right() - width(label), ruler.y), label, ink.into())
        });
    }
}

fn blocks_in<'a>(stage: &Stage<'a>, words: &Range<Address>) -> Vec<Zone<'a>> {
    let zones = stage.snapshot.zones(words.clone()).into_iter();
    zones.filter(|zone| matches!(zone.kind, ZoneKind::Block { .. })).collect()
}

/// Under or over `words`, with a gap at the end.
fn beside(pane: Area, bands: &Bands, band: &Band, words: &Range<Address>, rows: i32) -> Area {
    let area = bands.area(pane, band, words);
    Area { y: area.y + rows, width: area.width - 1, ..area }
}

fn short_name(name: &str) -> &str {
    match name {
        "recyclable" => "holes",
        "candidate" => "evac.",
        "headroom" => "spare",
        _ => name,
    }
}
