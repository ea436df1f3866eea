//! The objects level: a box for each object and each run of free words, with notes beneath.

use super::super::figure::{CursorKind, Thing};
use super::super::pen::{Pen, fit, width};
use super::super::stack::Roots;
use super::super::{Area, Ink, Item, Link, Outline, Style, Target, point};
use super::bands::{Band, Bands};
use super::chips::Chips;
use super::{blocks, notes::Notes};
use crate::system::text::{counted, grouped};
use garter_runtime::abi::Address;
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

/// Its free words and its curves go behind all the scene's items from number `behind` on.
pub fn draw(pen: &mut Pen, chips: &Chips, bands: &Bands, roots: &Roots, behind: usize) {
    let mut drawing =
        Drawing { chips, bands, pane: pen.area, boxes: BTreeMap::new(), fields: BTreeMap::new() };
    for band in &bands.all {
        for thing in chips.figure.things_in(&band.words) {
            let area = bands.area(pen.area, band, &(thing.object.address..thing.object.end()));
            drawing.fields.extend(chips.draw(pen, thing, &band.words, area));
            drawing.boxes.entry(thing.object.address).or_insert(area);
        }
    }
    let mut in_front = pen.scene.items.split_off(behind);
    for run in drawing.free_runs() {
        drawing.free(pen, run);
    }
    pen.scene.items.extend(drawing.curves().into_iter().map(Item::Link));
    pen.scene.items.append(&mut in_front);
    if bands.format.rows_below == 0 {
        return;
    }

    let blocks = if drawing.has_blocks() { &bands.all[..] } else { &[] };
    blocks.iter().for_each(|band| blocks::draw(pen, chips.stage, bands, band));

    let mut notes = Notes::new(pen);
    drawing.cursors(&mut notes);
    for band in blocks {
        blocks::label_lines(&mut notes, drawing.pane, chips.stage, bands, band);
    }
    for (&address, &area) in &drawing.boxes {
        let thing = chips.figure.things_in(&(address..address.plus_words(1))).first();
        drawing.address(&mut notes, address, area, thing, roots);
    }
}

impl Drawing<'_> {
    fn has_blocks(&self) -> bool {
        self.chips.stage.snapshot.geometry().is_some() && self.bands.format.rows_below > 0
    }

    /// The gaps between objects, each cut where a piece of the free list starts.
    fn free_runs(&self) -> Vec<Range<Address>> {
        let figure = self.chips.figure;
        let cuts: Vec<_> = figure.free_list.keys().copied().collect();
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

    /// One box, as far as rows allow: the bands that it fills are joined, and the widest part has the label.
    fn free(&mut self, pen: &mut Pen, run: Range<Address>) {
        let mut parts: Vec<(Area, Range<Address>)> = Vec::new();
        for band in
            self.bands.all.iter().filter(|it| it.words.start < run.end && run.start < it.words.end)
        {
            let area = self.bands.area(self.pane, band, &run);
            let words = run.start.max(band.words.start)..run.end.min(band.words.end);
            pen.target(area, Target::Cell(words.start));
            if words.start == run.start {
                self.boxes.insert(run.start, area);
            }
            let has_cursor = |words: &Range<Address>| {
                self.chips.figure.cursors.iter().any(|it| words.contains(&it.at))
            };
            match parts.last_mut() {
                // The notes on a band are under it, so such a band keeps a box of its own.
                Some((above, before))
                    if (above.x, above.width) == (area.x, area.width)
                        && !(before.start == run.start
                            || has_cursor(before)
                            || self.has_blocks()) =>
                {
                    (above.height, before.end) = (area.bottom() - above.y, words.end)
                }
                _ => parts.push((area, words)),
            }
        }
        let widest = parts.iter().rev().map(|(area, _)| *area).max_by_key(|it| it.width.min(32));
        for (area, words) in parts {
            let (labels, style) = match self.touched_word(&words) {
                Some(labels) => labels,
                None if Some(area) == widest => self.free_labels(&run),
                None => (vec!["free".into()], Ink::Faint.into()),
            };
            self.chips.draw_free(pen, area, &labels, style);
        }
    }

    /// What a collector of the user's own keeps between objects is shown when it touches that.
    fn touched_word(&self, words: &Range<Address>) -> Option<(Vec<String>, Style)> {
        let (stage, (at, wash)) = (self.chips.stage, self.chips.focus.slot?);
        stage.snapshot.program.user.as_ref().filter(|_| words.contains(&at))?;
        let word = stage.names().collector_word(stage.snapshot.value_at(at)?);
        let labels = vec![format!("{} holds {word}", stage.names().address(at)), word];
        Some((labels, Ink::Text.bold().on(wash)))
    }

    /// The longest first.
    fn free_labels(&self, run: &Range<Address>) -> (Vec<String>, Style) {
        let (listed, words) = (&self.chips.figure.listed, run.end.words_from(run.start));
        if run.start < listed.start || run.end > listed.end {
            return (vec!["free".into()], Ink::Dim.into());
        }
        let plain =
            [format!("{} free", counted(words, "word")), format!("{} free", grouped(words))];
        match self.chips.figure.free_list.get(&run.start).copied() {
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

    fn curves(&self) -> Vec<Link> {
        let Chips { stage, focus, figure, headroom } = *self.chips;
        let link = |from: Area, to: Address, ink, dotted| {
            Some(Link { from, to: *self.boxes.get(&to)?, ink, dotted, headroom })
        };
        let (mut urgent, mut others) = (Vec::new(), Vec::new());
        for (&word, &from) in &self.fields {
            let Some(thing) = figure.things_in(&(word..word.plus_words(1))).first() else {
                continue;
            };
            if let Some(to) = thing.destination.filter(|_| thing.is_left_behind()) {
                // The step has made the copy, or has followed the forwarding pointer to it.
                let value = focus.slot.and_then(|(slot, _)| stage.snapshot.value_at(slot));
                let is_in_play = focus.filled == Some(to)
                    || value.and_then(|it| stage.snapshot.heap_target(it)) == Some(to)
                    || focus.tagged.is_some_and(|(at, _)| at == thing.object.address);
                urgent.extend(link(from, to, Ink::Collector, true).filter(|_| is_in_play));
            } else if let Some(pointer) = stage.pointer(word, Some(thing.object)).filter(|_| {
                let matters = thing.outline == Outline::Live || figure.remembered.contains(&word);
                matters && thing.object.field_index(word).is_some()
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
        let pieces = self.boxes.iter().filter_map(|(&start, &from)| {
            link(from, (*figure.free_list.get(&start)?)?, Ink::Good, false)
        });
        urgent.extend(pieces.take(MOST_CURVES));
        let has_room = headroom > 0 && others.len() <= MOST_CURVES && self.bands.all.len() <= 2;
        others.into_iter().filter(|_| has_room).chain(urgent).collect()
    }

    fn cursors(&self, notes: &mut Notes) {
        let figure = self.chips.figure;
        let mut places: Vec<((i32, i32), String, Style)> = Vec::new();
        for cursor in &figure.cursors {
            // At the end of the space that it runs through, it must not seem to be in the next.
            let starts_other = |band: &&Band| {
                band.title_row.is_some()
                    && cursor.kind != CursorKind::Variable
                    && figure.sections[band.section].is_allocating
                        != (cursor.kind == CursorKind::Top)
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
        // Under the addresses there is room to say what lies between `scan` and `free`.
        if let [((scan, y), ..), ((free, free_y), ..), ..] = places[..]
            && y == free_y
            && self.bands.format.rows_below > 1
            && self.chips.stage.snapshot.queue_start().is_some()
        {
            let start = scan + width("▲scan  ");
            let row = Area::new(start, y, free - start - 1, 1);
            notes.put_within(row, "copied, not yet scanned", Ink::Dim.into());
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
        let row =
            Area { y: area.y + 1 + i32::from(self.has_blocks()), width: area.width - 1, ..area };
        if row.y > area.y + format.rows_below {
            return;
        }
        let text = names.address(address);
        let forward = thing.and_then(|thing| {
            let forward = format!("→{}", names.address(thing.destination?));
            let is_in_box = thing.is_left_behind()
                && width(&thing.object.id.to_string()) + width(&forward) < area.width;
            (!is_in_box).then_some(forward)
        });
        let forward = forward.unwrap_or_default();
        if width(&text) + width(&forward) <= row.width || forward.is_empty() {
            let row = Area { width: row.width.max(width(&text)), ..row };
            notes.put_within(row, &text, Ink::Dim.into());
        }
        let wider = Area { width: row.width.max(width(&forward)), ..row };
        notes.put_within(wider, &forward, Ink::Collector.bold());
        let holders = roots.all.iter().filter(|root| {
            !root.name.is_empty() && thing.is_some_and(|it| it.is_meant_by(root.pointer))
        });
        let mut holders: Vec<_> = holders.filter(|_| !roots.are_in_graph).collect();
        holders.dedup_by_key(|root| &root.name);
        for root in holders {
            notes.put_within(row, &format!(" {}", root.name), root.pointer.ink.bold());
        }
    }
}
