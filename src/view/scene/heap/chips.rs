//! One object as a box of one row: its name, and then its fields.

use super::super::figure::{Figure, Thing};
use super::super::focus::Focus;
use super::super::pen::{Pen, fit, width};
use super::super::{Area, Chip, Ink, Item, Outline, Part, Shade, Stage, Style, Target, Wash};
use garter_runtime::abi::{Address, Kind};
use std::ops::Range;

/// This many equal fields in a row are written once, with their count.
const FOLD_FROM_FIELDS: usize = 4;

pub struct Chips<'a> {
    pub stage: &'a Stage<'a>,
    pub focus: &'a Focus,
    pub figure: &'a Figure,
    pub headroom: i32,
}

/// What one part of a box says, before it has a place.
pub struct Entry {
    pub word: Address,
    text: String,
    style: Style,
}

impl Chips<'_> {
    /// The part of `thing` that is in `words`. Returns where each entry's word has gone.
    pub fn draw(
        &self,
        pen: &mut Pen,
        thing: &Thing,
        words: &Range<Address>,
        area: Area,
    ) -> Vec<(Address, Area)> {
        let object = thing.object;
        let open = [object.address < words.start, object.end() > words.end];
        let name = fit(&object.id.to_string(), area.width - 1);
        let entries = self.entries(thing, words);
        let is_tight = !entries.is_empty() && self.wanted_columns(thing, words) > area.width + 2;
        let name = if open[0] && is_tight { String::new() } else { name };
        let mut x = area.x + 1 + width(&name);
        let widths = share(&entries, area.right() - x);
        pen.target(area, Target::Cell(object.address.max(words.start)));
        let (mut parts, mut places) = (Vec::new(), Vec::new());
        for (entry, columns) in entries.iter().zip(widths).filter(|(_, columns)| *columns > 0) {
            let place = Area { x, width: columns, ..area };
            let text = fit(entry.within(columns), columns - entry.gap());
            parts.push(Part { area: place, text, style: entry.style });
            pen.target(place, Target::Cell(entry.word));
            places.push((entry.word, place));
            x += columns;
        }
        // A copying collector's queue is grey, and what it has finished with looks as it did.
        let shade = thing.shade.filter(|&it| self.figure.is_tricolour || it == Shade::Grey);
        pen.add(Item::Chip(Chip {
            area,
            name,
            parts,
            outline: thing.outline,
            ink: thing.ink(),
            shade,
            is_marked: thing.is_marked && !thing.is_left_behind(),
            wash: thing.wash,
            open,
            headroom: self.headroom,
            object: Some(object.id).filter(|_| !thing.is_left_behind()),
        }));
        places
    }

    /// Words that belong to no object, with the first of `labels` that fits.
    pub fn draw_free(&self, pen: &mut Pen, area: Area, labels: &[String], style: Style) {
        let inner = Area::new(area.x + 1, area.middle().y, area.width - 2, 1);
        let label = labels.iter().find(|label| width(label) <= inner.width);
        pen.add(Item::Chip(Chip {
            area,
            name: String::new(),
            parts: label
                .map(|text| Part { area: inner, text: text.clone(), style })
                .into_iter()
                .collect(),
            outline: Outline::Free,
            ink: Ink::Faint,
            shade: None,
            is_marked: false,
            wash: None,
            open: [false; 2],
            headroom: self.headroom,
            object: None,
        }));
    }

    /// The columns that would show all of that part.
    pub fn wanted_columns(&self, thing: &Thing, words: &Range<Address>) -> i32 {
        let entries = self.entries(thing, words);
        3 + width(&thing.object.id.to_string())
            + entries.iter().map(|it| width(&it.text) + 1).sum::<i32>()
    }

    fn entries(&self, thing: &Thing, words: &Range<Address>) -> Vec<Entry> {
        let (stage, snapshot, object) = (self.stage, self.stage.snapshot, thing.object);
        let (first, end) = (object.address.max(words.start), object.end().min(words.end));
        let whole = |text, style| vec![Entry { word: first, text, style }];
        let pointer = snapshot.encoding().pointer(object.address, object.shape);
        let mut entries = match (object.shape.kind, thing.destination) {
            _ if first > object.address => Vec::new(),
            (_, Some(to)) if thing.is_left_behind() => {
                whole(format!("→{}", stage.names().address(to)), Ink::of(object.id).bold())
            }
            _ if thing.is_left_behind() => whole("moved".into(), Ink::Dim.into()),
            (Kind::String, _) => whole(snapshot.show(pointer, 80), Ink::Literal.into()),
            (Kind::Closure, _) => {
                let code = snapshot
                    .closure_code(object.address)
                    .map(|it| &snapshot.program.function(it).name[..]);
                whole(
                    format!(
                        "λ{}",
                        code.filter(|name| !name.contains("lambda")).unwrap_or_default()
                    ),
                    Ink::Function.into(),
                )
            }
            _ => Vec::new(),
        };
        let words = (0..end.words_from(first)).map(|index| first.plus_words(index));
        let fields =
            words.filter(|&word| object.field_index(word).is_some() && !thing.is_left_behind());
        let fields: Vec<_> = fields.map(|word| self.field(thing, word)).collect();
        for run in fields.chunk_by(|a, b| (&a.text, a.style) == (&b.text, b.style)) {
            let like = |entry: &Entry, text| Entry { text, ..*entry };
            match run {
                [first, ..] if run.len() >= FOLD_FROM_FIELDS => {
                    entries.push(like(first, format!("{} ×{}", first.text, run.len())))
                }
                _ => entries.extend(run.iter().map(|entry| like(entry, entry.text.clone()))),
            }
        }
        entries
    }

    fn field(&self, thing: &Thing, word: Address) -> Entry {
        let (stage, owner) = (self.stage, Some(thing.object));
        let is_selected =
            stage.selected_word() == Some(word) || stage.is_on_path(word, owner) == Some(true);
        let wash = self.focus.wash_of(word).or(is_selected.then_some(Wash::Selected));
        let (text, ink) = match stage.pointer(word, owner) {
            Some(pointer) if let Some(name) = pointer.short_name() => {
                let is_remembered = self.figure.remembered.contains(&word);
                (if is_remembered { name.replacen(['→', '⇢'], "◆", 1) } else { name }, pointer.ink)
            }
            pointer => (stage.word_at(word, owner), pointer.map_or(Ink::Text, |it| it.ink)),
        };
        let style = match thing.outline {
            Outline::Live if text != "nil" => ink.bold(),
            _ => Ink::Dim.into(),
        };
        Entry { word, text, style: style.on(wash) }
    }
}

impl Entry {
    /// An arrow sets itself off from whatever comes before it. Anything else needs a space.
    fn gap(&self) -> i32 {
        (!self.text.starts_with(['→', '⇢', '◆'])).into()
    }

    fn within(&self, columns: i32) -> &str {
        match &self.text[..] {
            text if width(text) < columns => text,
            text if text.starts_with("→0x") && width(text) > columns => "→",
            "nil" => "·",
            "true" => "t",
            "false" => "f",
            text => text,
        }
    }
}

/// Equal shares of `columns` if those are enough, and otherwise by need. Leaves one for the border if it can.
fn share(entries: &[Entry], columns: i32) -> Vec<i32> {
    let count = entries.len() as i32;
    let needs = |gap: fn(&Entry) -> i32| {
        entries.iter().map(|it| width(&it.text) + gap(it)).collect::<Vec<_>>()
    };
    let (easy, sum) = (needs(|_| 1), |widths: &[i32]| widths.iter().sum::<i32>());
    let mut widths = match easy.iter().max() {
        None => return Vec::new(),
        Some(&widest) if widest * count < columns => vec![widest; entries.len()],
        _ if sum(&easy) < columns => easy,
        _ => needs(Entry::gap),
    };
    for (entry, wanted) in entries.iter().zip(0..) {
        if sum(&widths) >= columns {
            widths[wanted] = width(entry.within(0)) + entry.gap();
        }
    }
    while sum(&widths) > columns.max(0) {
        widths.iter_mut().max().into_iter().for_each(|widest| *widest -= 1);
    }
    let spare = (columns - 1 - sum(&widths)).max(0);
    (0..).zip(widths).map(|(index, it)| it + (spare + index) / count).collect()
}
