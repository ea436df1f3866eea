//! The rulers beneath the cells: spaces, generations, free pieces, and Immix's lines and blocks.

use super::super::figure::{CursorKind, Figure};
use super::super::pen::{Pen, width};
use super::super::{Area, Ink, Item, Stage, point};
use super::grid::Grid;
use crate::system::text::counted;
use crate::view::narrate::Names;
use garter_runtime::abi::{Address, BlockUse, SpaceRole};
use garter_tracer::{Snapshot, Zone, ZoneKind};
use std::{collections::BTreeMap, ops::Range};

pub fn draw(pen: &mut Pen, stage: &Stage, grid: &Grid) {
    let view = grid.start()..grid.end();
    for (line, is_marked) in stage.snapshot.lines(view.clone()) {
        let (labels, ink) = if is_marked {
            (["● line", "●"], Ink::Collector)
        } else {
            (["line", ""], Ink::Faint)
        };
        ruler(pen, grid, line, 2, &labels.map(String::from), ink);
    }
    for zone in stage.snapshot.zones(view) {
        let (name, detail, ink) = describe(stage.snapshot, &zone);
        ruler(pen, grid, zone.words, 1, &[format!("{name}{detail}"), name.into()], ink);
    }
}

/// Its name, what more there is to say, and its colour.
pub fn describe<'a>(snapshot: &Snapshot, zone: &Zone<'a>) -> (&'a str, String, Ink) {
    let plain = |name, ink| (name, String::new(), ink);
    match zone.kind {
        ZoneKind::Space(space) => match (space.role, snapshot.remembered().len()) {
            (SpaceRole::Receiving, count @ 1..) => {
                (&space.name[..], format!(" · {count} remembered ◆"), Ink::Collector)
            }
            (SpaceRole::Receiving, _) => plain(&space.name[..], Ink::Collector),
            (SpaceRole::Allocating, _) => plain(&space.name[..], Ink::Register),
            _ => plain(&space.name[..], Ink::Dim),
        },
        ZoneKind::Run => plain("allocating", Ink::Register),
        ZoneKind::Piece { next } => (
            "free",
            next.map_or(" · last".into(), |next| format!(" →{}", Names(snapshot).address(next))),
            Ink::Good,
        ),
        ZoneKind::Block { purpose, holes } => {
            let holes = format!(" · {}", counted(holes.into(), "hole"));
            match purpose {
                BlockUse::Free => ("free", " block".into(), Ink::Dim),
                BlockUse::Recyclable => ("recyclable", holes, Ink::Good),
                BlockUse::Full => ("used", " block".into(), Ink::Register),
                BlockUse::Large => ("large", " object".into(), Ink::Register),
                BlockUse::Headroom => plain("headroom", Ink::Dim),
                BlockUse::Candidate => ("candidate", holes, Ink::Bad),
            }
        }
    }
}

/// A line under `words`, `rise` rows from the bottom of each band, with the first label that fits.
fn ruler(
    pen: &mut Pen,
    grid: &Grid,
    words: Range<Address>,
    rise: i32,
    labels: &[String],
    ink: Ink,
) {
    let (mut from, end) = (words.start.max(grid.start()), words.end.min(grid.end()));
    while let Some(spot) = grid.spot(from).filter(|_| from < end) {
        let count = end.words_from(from).min(grid.room_after(from));
        let area = Area::new(
            spot.x,
            grid.head_row(spot.band + 1) - rise,
            count as i32 * grid.pitch - 1,
            1,
        );
        rule(pen, area, labels, ink);
        from = from.plus_words(count);
    }
}

/// A collector of the user's own has no zones. Its variables that could be addresses go in their row.
pub fn draw_state(pen: &mut Pen, figure: &Figure, grid: &Grid) {
    let mut names_at: BTreeMap<Address, Vec<&str>> = BTreeMap::new();
    for cursor in figure.cursors.iter().filter(|it| it.kind == CursorKind::Variable) {
        names_at.entry(cursor.at).or_default().push(&cursor.name);
    }
    for (address, names) in names_at {
        if let Some(spot) = grid.boundary(address) {
            let (names, y, style) =
                (names.join(","), grid.head_row(spot.band + 1) - 1, Ink::Collector.bold());
            let label = format!("▲{names} ");
            if spot.x + width(&label) <= pen.area.right() {
                pen.text(spot.x, y, &label, style);
            } else {
                pen.text_before(spot.x + 1, y, &format!(" {names}▲"), style);
            }
        }
    }
}

/// A line, with the first label that fits.
pub fn rule(pen: &mut Pen, Area { x, y, width: columns, .. }: Area, labels: &[String], ink: Ink) {
    pen.add(Item::Line { points: vec![point(x + 1, y), point(x + columns - 1, y)], ink });
    if let Some(label) =
        labels.iter().find(|label| width(label) < columns - 1).filter(|label| !label.is_empty())
    {
        let label = if width(label) + 5 <= columns { format!(" {label} ") } else { label.clone() };
        pen.text(x + (columns - width(&label) + 1) / 2, y, &label, ink);
    }
}
