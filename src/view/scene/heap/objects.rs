//! The objects level: a box for each object and each run of free words, with notes beneath.

use super::super::figure::Thing;
use super::super::pen::{Pen, fit, width};
use super::super::stack::Roots;
use super::super::{Area, Ink, Item, Link, Outline, Style, Target, point};
use super::bands::{Band, Bands};
use super::chips::Chips;
use super::{notes::Notes, zones};
use crate::system::text::{counted, grouped};
use garter_runtime::abi::Address;
use garter_tracer::ZoneKind;
use std::collections::BTreeMap;
use std::ops::Range;

/// More curves than this make a tangle, so then only those of the step are drawn.
const MOST_CURVES: usize = 12;

struct Drawing<'a> {
    chips: &'a Chips<'a>,
    bands: &'a Bands,
    pane: Area,
    /// Where each object and each run of free words starts on the screen.
    boxes: BTreeMap<Address, Area>,
    fields: BTreeMap<Address, Area>,
}

pub fn draw(pen: &mut Pen, chips: &Chips, bands: &Bands, roots: &Roots) {
    let mut drawing =
        Drawing { chips, bands, pane: pen.area, boxes: BTreeMap::new(), fields: BTreeMap::new() };
    let behind = pen.scene.items.len();
    for band in &bands.all {
        for thing in chips.figure.things_in(&band.words) {
            let area = bands.area(pen.area, band, &(thing.object.address..thing.object.end()));
            drawing.fields.extend(chips.draw(pen, thing, &band.words, area));
            drawing.boxes.entry(thing.object.address).or_insert(area);
        }
        zones::draw_blocks(pen, chips.stage, bands, band);
    }
    for run in drawing.free_runs() {
        drawing.free(pen, run);
    }
    pen.scene.items.splice(behind..behind, drawing.curves().into_iter().map(Item::Link));

    let mut notes = Notes::new(pen);
    drawing.cursors(&mut notes);
    for (&address, &area) in &drawing.boxes {
        let thing = chips.figure.things_in(&(address..address.plus_words(1))).first();
        drawing.address(&mut notes, address, area, thing, roots);
    }
}

impl Drawing<'_> {
    /// The gaps between objects, each cut where a piece of the free list starts.
    fn free_runs(&self) -> Vec<Range<Address>> {
        let (figure, snapshot) = (self.chips.figure, self.chips.stage.snapshot);
        let pieces = snapshot.free_list().map(|piece| piece.words.start);
        let cuts: Vec<_> = pieces.take_while(|&start| start < figure.listed.end).collect();
        let mut runs = Vec::new();
        for section in &figure.sections {
            let objects = figure
                .things_in(&section.words)
                .iter()
                .map(|it| it.object.address..it.object.end());
            let mut start = section.words.start;
            for object in objects.chain([section.words.end..section.words.end]) {
                let after = cuts.partition_point(|&cut| cut <= start);
                for &end in cuts[after..]
                    .iter()
                    .take_while(|&&cut| cut < object.start)
                    .chain([&object.start])
                {
                    runs.extend((start < end).then_some(start..end));
                    start = end;
                }
                start = object.end;
            }
        }
        runs
    }

    fn free(&mut self, pen: &mut Pen, run: Range<Address>) {
        let (stage, focus) = (self.chips.stage, self.chips.focus);
        let mut is_labelled = false;
        for band in
            self.bands.all.iter().filter(|it| it.words.start < run.end && run.start < it.words.end)
        {
            let area = self.bands.area(self.pane, band, &run);
            // What a collector of the user's own keeps between objects is shown when it touches that.
            let touched = focus.slot.filter(|(at, _)| {
                run.contains(at) && band.words.contains(at) && stage.snapshot.program.user.is_some()
            });
            let (labels, style) = match touched {
                Some((at, wash)) => {
                    let word = stage
                        .snapshot
                        .value_at(at)
                        .map_or("?".into(), |it| stage.names().collector_word(it));
                    (
                        vec![format!("{} holds {word}", stage.names().address(at)), word],
                        Ink::Text.bold().on(wash),
                    )
                }
                None if is_labelled && !self.bands.is_whole && run.end >= band.words.end => {
                    continue;
                }
                None if is_labelled => (vec!["free".into()], Ink::Faint.into()),
                None => self.free_labels(&run),
            };
            is_labelled |= self.chips.draw_free(pen, area, &labels, style);
            pen.target(area, Target::Cell(run.start.max(band.words.start)));
            if band.words.contains(&run.start) {
                self.boxes.insert(run.start, area);
            }
        }
    }

    /// The longest first.
    fn free_labels(&self, run: &Range<Address>) -> (Vec<String>, Style) {
        let (listed, words) = (&self.chips.figure.listed, run.end.words_from(run.start));
        if run.start < listed.start || run.end > listed.end {
            return (vec!["free".into()], Ink::Dim.into());
        }
        let plain =
            [format!("{} free", counted(words, "word")), format!("{} free", grouped(words))];
        match self.next_piece(run.start) {
            None => (plain.into(), Ink::Dim.into()),
            Some(next) => {
                let link = next.map_or("· last".into(), |it| {
                    format!("→{}", self.chips.stage.names().address(it))
                });
                let linked = plain.iter().map(|it| format!("{it} {link}"));
                (
                    linked.chain(next.map(|_| link.clone())).chain(plain.clone()).collect(),
                    Ink::Good.into(),
                )
            }
        }
    }

    /// `None` unless a piece of the free list starts there.
    fn next_piece(&self, start: Address) -> Option<Option<Address>> {
        let zones = self.chips.stage.snapshot.zones(start..start.plus_words(1));
        zones.iter().find_map(|zone| match zone.kind {
            ZoneKind::Piece { next } if zone.words.start == start => Some(next),
            _ => None,
        })
    }

    fn curves(&self) -> Vec<Link> {
        let Chips { stage, focus, figure, is_tall } = *self.chips;
        let link = |from: Area, to: Address, ink, dotted| {
            Some(Link { from, to: *self.boxes.get(&to)?, ink, dotted, is_tall })
        };
        let (mut urgent, mut others) = (Vec::new(), Vec::new());
        for (&word, &from) in &self.fields {
            let Some(thing) = figure.things_in(&(word..word.plus_words(1))).first() else {
                continue;
            };
            if let Some(to) = thing.destination.filter(|_| thing.is_left_behind) {
                urgent.extend(
                    link(from, to, Ink::Collector, true).filter(|_| focus.filled == Some(to)),
                );
            } else if let Some(pointer) = stage.pointer(word, Some(thing.object)).filter(|_| {
                thing.outline == Outline::Live && thing.object.field_index(word).is_some()
            }) {
                let is_urgent = focus.wash_of(word).is_some()
                    || figure.remembered.contains(&word)
                    || stage.is_on_path(word, Some(thing.object)) == Some(true);
                let list = if is_urgent { &mut urgent } else { &mut others };
                list.extend(link(
                    from,
                    pointer.target,
                    pointer.ink,
                    pointer.promised && stage.snapshot.queue_start().is_none(),
                ));
            }
        }
        let pieces = self
            .boxes
            .iter()
            .filter_map(|(&start, &from)| link(from, self.next_piece(start)??, Ink::Good, false));
        urgent.extend(pieces.take(MOST_CURVES));
        let has_room = is_tall && others.len() <= MOST_CURVES && self.bands.all.len() <= 2;
        others.into_iter().filter(|_| has_room).chain(urgent).collect()
    }

    fn cursors(&self, notes: &mut Notes) {
        let figure = self.chips.figure;
        let mut places: Vec<((i32, i32), String, Style)> = Vec::new();
        for cursor in &figure.cursors {
            // At the end of the space that it runs through, it must not seem to be in the next.
            let starts_other = |band: &&Band| {
                band.title_row.is_some()
                    && (figure.sections[band.section].ink == Ink::Register)
                        != (cursor.name == "r15")
            };
            let ending = self.bands.all.iter().find(|band| band.words.end == cursor.at);
            let within = self
                .bands
                .band_of(cursor.at)
                .filter(|band| !starts_other(band) || ending.is_none());
            let Some(band) = within.or(ending) else { continue };
            let field =
                self.fields.get(&cursor.at).filter(|_| !self.boxes.contains_key(&cursor.at));
            let area =
                field.copied().unwrap_or(self.bands.area(self.pane, band, &(cursor.at..cursor.at)));
            let place = (area.x.min(self.pane.right() - 1), area.y + self.bands.format.rows_below);
            match places.iter_mut().find(|(other, ..)| *other == place) {
                Some((_, names, _)) => *names += &format!(",{}", cursor.name),
                None => places.push((place, cursor.name.clone(), cursor.style)),
            }
        }
        for &((x, y), ref name, style) in &places {
            // Each leaves room for the next one's tip.
            let ahead =
                places.iter().map(|(other, ..)| *other).filter(|other| other.1 == y && other.0 > x);
            let after =
                fit(&format!("▲{name}"), ahead.map(|other| other.0 - x - 1).min().unwrap_or(80));
            let is_cut = after.ends_with('…') && !name.contains(',');
            _ = (!is_cut && notes.put(point(x, y), &after, style))
                || notes.put(point(x - width(name), y), &format!("{name}▲"), style)
                || notes.put(point(x, y), "▲", style);
        }
    }

    /// Its address, where it is going, and the roots that point to it, as far as they fit under it.
    fn address(
        &self,
        notes: &mut Notes,
        address: Address,
        area: Area,
        thing: Option<&Thing>,
        roots: &Roots,
    ) {
        let (names, format) = (self.chips.stage.names(), self.bands.format);
        let has_lines = self.chips.stage.snapshot.geometry().is_some() && format.rows_below > 1;
        let row = Area { y: area.y + 1 + i32::from(has_lines), ..area };
        let (text, destination) = (
            names.address(address),
            thing.filter(|it| !it.is_left_behind || area.width < 10).and_then(|it| it.destination),
        );
        let forward = destination.map_or(String::new(), |to| format!("→{}", names.address(to)));
        if width(&text) + width(&forward) <= row.width || forward.is_empty() {
            notes.put_within(
                Area { width: row.width.max(width(&text)), ..row },
                &text,
                Ink::Dim.into(),
            );
        }
        notes.put_within(row, &forward, Ink::Collector.bold());
        let holders = roots.all.iter().filter(|root| {
            !root.name.is_empty() && thing.is_some_and(|it| it.is_meant_by(root.pointer))
        });
        let mut holders: Vec<_> = holders.filter(|_| !roots.are_in_graph).collect();
        holders.dedup_by_key(|root| &root.name);
        for root in holders {
            notes.put_within(
                Area { width: row.width - 1, ..row },
                &format!(" {}", root.name),
                root.pointer.ink.bold(),
            );
        }
    }
}
