//! The tiles level: a letter for each object. Those that the step is about are opened beneath.

use super::super::figure::Thing;
use super::super::pen::{Pen, width};
use super::super::{Area, Ink, Item, Outline, Shade, Style, Target, Tile, Wash};
use super::bands::Bands;
use super::chips::Chips;

/// How many of a long object's words are opened.
const OPENED_WORDS: u64 = 8;

pub fn draw(pen: &mut Pen, chips: &Chips, bands: &Bands) {
    let pane = pen.area;
    for band in &bands.all {
        let whole = bands.area(pane, band, &band.words);
        let mut x = whole.x;
        for thing in chips.figure.things_in(&band.words) {
            let object = thing.object;
            let area = bands.area(pane, band, &(object.address..object.end()));
            pen.text(x, area.y, &"·".repeat((area.x - x).max(0) as usize), Ink::Faint);
            let is_in_play = chips.figure.in_play.iter().any(|it| it.object == object);
            // A tile with no column of its own at the end of one band has its letter in the next.
            let is_named = object.address >= band.words.start.plus_bytes(-8)
                && (object.address >= band.words.start
                    || bands.format.words > bands.format.columns as u64);
            if area.width > 0 {
                pen.add(Item::Tile(tile(thing, area, is_named, is_in_play)));
                pen.target(area, Target::Cell(object.address));
            }
            x = area.right().max(x);
        }
        pen.text(x, whole.y, &"·".repeat((whole.right() - x).max(0) as usize), Ink::Faint);
    }
}

/// In a row of boxes, with their addresses under them.
pub fn open(pen: &mut Pen, chips: &Chips) {
    let Area { mut x, y, .. } = pen.area;
    let cursors = chips
        .figure
        .cursors
        .iter()
        .take(3)
        .map(|it| (format!("  {} {}", it.name, chips.stage.names().address(it.at)), it.style));
    for (text, style) in cursors.rev().filter(|_| pen.area.width >= 70).collect::<Vec<_>>() {
        pen.area.width =
            pen.text_before(pen.area.right(), y, &text, Style { wash: None, ..style }) - x;
    }
    for thing in &chips.figure.in_play {
        let object = thing.object;
        let is_far =
            object.field_index(chips.figure.interest).is_some_and(|it| it >= OPENED_WORDS / 2)
                && object.shape.words() > OPENED_WORDS;
        let first = if is_far { chips.figure.interest.plus_bytes(-16) } else { object.address };
        let words = first..first.plus_words(OPENED_WORDS);
        let mut note = chips.stage.names().address(first);
        note.extend(is_far.then(|| format!(" in {}", object.id)));
        note.extend(thing.destination.map(|to| format!("→{}", chips.stage.names().address(to))));
        let columns =
            chips.wanted_columns(thing, &words).max(width(&note)).min(pen.area.right() - x);
        if columns < width(&note) {
            return;
        }
        chips.draw(pen, thing, &words, Area::new(x, y, columns, 1));
        pen.text(x, y + 1, &note, Ink::Dim);
        x += columns + 2;
    }
}

/// Garbage is in lower case, so that it is plain without colour.
fn tile(thing: &Thing, area: Area, is_named: bool, is_in_play: bool) -> Tile {
    let name = thing.object.id.to_string();
    let name = match thing.outline {
        _ if !is_named => String::new(),
        _ if thing.is_left_behind() => name.to_lowercase() + "→",
        Outline::Live => name,
        _ => name.to_lowercase(),
    };
    let name = if width(&name) <= area.width { name } else { name.chars().take(1).collect() };
    let style = Style { bold: thing.outline == Outline::Live, ..thing.ink().into() };
    Tile {
        area,
        name,
        outline: thing.outline,
        style: style.on(thing.wash.or(is_in_play.then_some(Wash::Current))),
        shade: thing.shade.filter(|&it| it != Shade::White),
        object: Some(thing.object.id).filter(|_| !thing.is_left_behind()),
    }
}
