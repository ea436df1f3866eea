//! Wraps the heap into bands of equal words, for the objects and the tiles levels.
//!
//! A word's place follows from its address alone, so an object that stays put in memory stays put on
//! the screen. When the whole heap does not fit, bands that would hold nothing are left out.

use super::super::figure::Figure;
use super::super::{Area, Outlook, Stage};
use garter_runtime::abi::Address;
use garter_tracer::Object;
use std::collections::BTreeSet;
use std::ops::Range;

/// Beneath a picture with no room for notes, for the objects that are opened and their addresses.
pub const OPENED_ROWS: i32 = 2;

/// The measures of one band.
#[derive(Clone, Copy)]
pub struct Format {
    pub words: u64,
    /// Before the words, and taken by them.
    pub indent: i32,
    pub columns: i32,
    /// Rows before the one that has the objects, and after it.
    pub rows_above: i32,
    pub rows_below: i32,
}

#[derive(Clone)]
pub struct Bands {
    pub format: Format,
    /// In order of address.
    pub all: Vec<Band>,
    /// It leaves out objects.
    pub is_window: bool,
    pub rows: i32,
}

#[derive(Clone)]
pub struct Band {
    pub section: usize,
    pub words: Range<Address>,
    /// Of the objects, from the top of the pane.
    pub row: i32,
    /// The row of its section's name, if it is the first of a section that has one.
    pub title_row: Option<i32>,
}

/// A section, and a band's number in it.
type Index = (usize, u64);

impl Format {
    pub fn rows(self) -> i32 {
        self.rows_above + 1 + self.rows_below
    }

    pub fn opened_rows(self) -> i32 {
        if self.rows_below == 0 { OPENED_ROWS } else { 0 }
    }

    /// How many bands each section has, if they have equal shares of `rows`.
    pub fn share(self, figure: &Figure, rows: i32) -> u64 {
        self.room(figure, rows) / figure.sections.len() as u64
    }

    fn count(self, words: &Range<Address>) -> u64 {
        words.end.max(words.start).words_from(words.start).div_ceil(self.words)
    }

    /// How many bands fit in `rows`, beside the names of the sections.
    fn room(self, figure: &Figure, rows: i32) -> u64 {
        ((rows - title_rows(figure)) / self.rows()).max(0) as u64
    }
}

impl Bands {
    /// Every word of the heap, if that fits in `rows`.
    pub fn whole(stage: &Stage, figure: &Figure, format: Format, rows: i32) -> Option<Bands> {
        let snapshot = stage.snapshot;
        let counts = || figure.sections.iter().map(|section| format.count(&section.words));
        // The line between generations moves, and the picture must not change with it.
        let most = match snapshot.program.collector.has_generations() {
            true => format.count(&snapshot.heap()) + 1,
            false => counts().sum(),
        };
        (most <= format.room(figure, rows) && figure.listed == snapshot.heap()).then(|| {
            let indices = counts()
                .enumerate()
                .flat_map(|(section, count)| (0..count).map(move |it| (section, it)));
            let rows = title_rows(figure) + most as i32 * format.rows();
            Bands::of(figure, format, indices, rows)
        })
    }

    /// Every object, and all that `outlook` expects, if the bands that hold them fit in `rows`.
    pub fn folded(
        stage: &Stage,
        figure: &Figure,
        format: Format,
        rows: i32,
        outlook: Option<&Outlook>,
    ) -> Option<Bands> {
        let coming = outlook.map_or(&[][..], |it| &it.objects);
        let needed = needed(stage, figure, format, format.room(figure, rows), coming)?;
        // So long as it can, each section keeps an equal share of the bands, from its start.
        let share = format.share(figure, rows);
        let shares = figure.sections.iter().enumerate().flat_map(|(index, section)| {
            (0..format.count(&section.words).min(share)).map(move |it| (index, it))
        });
        let shares: BTreeSet<_> = shares.collect();
        Some(Bands::of(
            figure,
            format,
            if needed.is_subset(&shares) { shares } else { needed },
            rows,
        ))
    }

    /// As many bands as fit, from word `first` on, or else a page that has the action in it.
    pub fn window(figure: &Figure, format: Format, rows: i32, first: Option<Address>) -> Bands {
        let counts: Vec<_> = figure.sections.iter().map(|it| format.count(&it.words)).collect();
        let number = |word| {
            index_of(figure, format, word)
                .map_or(0, |(section, it)| counts[..section].iter().sum::<u64>() + it)
        };
        let (room, total) = (format.room(figure, rows).max(1), counts.iter().sum::<u64>());
        let stride = (room / 2).max(1);
        let page = (number(figure.interest) / stride).saturating_sub((room > 2).into()) * stride;
        let first = first.map_or(page, number).min(total.saturating_sub(room));
        let index = |mut number: u64| {
            let section = counts
                .iter()
                .position(|&count| number.checked_sub(count).map(|rest| number = rest).is_none())?;
            Some((section, number))
        };
        Bands {
            is_window: true,
            ..Bands::of(figure, format, (first..first + room).filter_map(index), rows)
        }
    }

    fn of(
        figure: &Figure,
        format: Format,
        indices: impl IntoIterator<Item = Index>,
        rows: i32,
    ) -> Bands {
        let (mut all, mut row) = (Vec::<Band>::new(), 0);
        for (section, number) in indices {
            let (whole, is_first) =
                (&figure.sections[section], all.last().is_none_or(|it| it.section != section));
            let title_row = (is_first && !whole.name.is_empty()).then_some(row);
            row += i32::from(title_row.is_some());
            let start = whole.words.start.plus_words(number * format.words);
            let words = start..start.plus_words(format.words).min(whole.words.end);
            all.push(Band { section, words, row: row + format.rows_above, title_row });
            row += format.rows();
        }
        Bands { format, all, is_window: false, rows }
    }

    /// The part of `words` that is in `band`, on the screen. `pane` is what the bands are drawn in.
    pub fn area(&self, pane: Area, band: &Band, words: &Range<Address>) -> Area {
        let Format { words: across, indent, columns, .. } = self.format;
        let x = |word: Address| {
            let index = word.clamp(band.words.start, band.words.end).words_from(band.words.start);
            pane.x + indent + (index * columns as u64 / across) as i32
        };
        Area::new(x(words.start), pane.y + band.row, x(words.end) - x(words.start), 1)
    }

    pub fn band_of(&self, word: Address) -> Option<&Band> {
        self.all.iter().find(|band| band.words.contains(&word))
    }
}

fn title_rows(figure: &Figure) -> i32 {
    figure.sections.iter().filter(|section| !section.name.is_empty()).count() as i32
}

fn index_of(figure: &Figure, format: Format, word: Address) -> Option<Index> {
    let section =
        figure.sections.iter().rposition(|it| it.words.start <= word && !it.words.is_empty())?;
    let words = &figure.sections[section].words;
    Some((section, (word.words_from(words.start) / format.words).min(format.count(words) - 1)))
}

/// The bands that have something to show, or will have one of `coming`, unless they are more than `room`.
fn needed(
    stage: &Stage,
    figure: &Figure,
    format: Format,
    room: u64,
    coming: &[Object],
) -> Option<BTreeSet<Index>> {
    /// An object that is longer is not searched for its runs of equal fields.
    const MOST_FIELDS: u64 = 20_000;
    let snapshot = stage.snapshot;
    let mut needed = BTreeSet::new();
    let mut add = |word| {
        needed.extend(index_of(figure, format, word));
        (needed.len() as u64 <= room && figure.listed == snapshot.heap()).then_some(())
    };
    stage.selected_word().into_iter().try_for_each(&mut add)?;
    figure
        .in_play
        .iter()
        .filter(|it| it.object.field_index(figure.interest).is_some())
        .try_for_each(|_| add(figure.interest))?;
    for section in figure.sections.iter().filter(|it| !it.words.is_empty()) {
        let end = if coming.is_empty() { section.reserved_end } else { section.words.start };
        let reserved = section.words.start..end.min(section.words.end);
        (0..format.count(&reserved).max(1))
            .try_for_each(|it| add(reserved.start.plus_words(it * format.words)))?;
    }
    // What a collection has freed keeps its place until that is done.
    let earlier =
        stage.graph.filter(|_| snapshot.phase().is_some()).into_iter().flat_map(|it| it.objects());
    for object in
        figure.things.iter().map(|it| it.object).chain(earlier).chain(coming.iter().copied())
    {
        add(object.address)?;
        add(object.end().plus_bytes(-1))?;
        if (format.words..MOST_FIELDS).contains(&object.shape.words()) {
            let changes = |&field: &Address| {
                snapshot.value_at(field) != snapshot.value_at(field.plus_bytes(-8))
            };
            object.fields().filter(changes).try_for_each(&mut add)?;
        }
    }
    Some(needed)
}
