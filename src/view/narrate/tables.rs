//! The collector's notes as lines of text, for both the `tables` pane and the `tables` command.

use super::{Names, Notes};
use garter_runtime::abi::Address;
use garter_tracer::{Object, ObjectId, SideTable, Snapshot, Table, TableEntry};

pub const HIDDEN_BY_QUIZ: &str = "This is hidden until the quiz is answered.";

/// With this many, an explanation is a line or two, and a whole word fits in a row.
const WIDE_COLUMNS: usize = 52;

pub type Line = Vec<(String, Role)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Heading,
    Plain,
    /// An address, an explanation, or an entry that is empty.
    Quiet,
    Object(ObjectId),
    Changed,
}

struct Section {
    heading: String,
    explanation: String,
    /// Lines that stay together, with the first heap word that they are about.
    rows: Vec<(Address, Vec<Line>)>,
}

struct Writer<'a> {
    snapshot: &'a Snapshot,
    notes: &'a Notes,
    columns: usize,
}

/// In about this much room. Explanations are left out first, and then the rows furthest from the centre.
pub fn table_lines(snapshot: &Snapshot, notes: &Notes, columns: usize, rows: usize) -> Vec<Line> {
    let writer = Writer { snapshot, notes, columns };
    let tables = notes.tables.iter().map(|(table, entries)| match table.kind {
        Table::Forwards => writer.forwarding_table(*table, entries),
        Table::Marks | Table::Lines => writer.marks(*table, entries),
    });
    let pointers = notes.forwarding_pointers.as_deref().map(|it| writer.forwarding_pointers(it));
    let gc_words = notes.in_gc_words.then(|| writer.gc_words());
    let mut sections: Vec<_> = gc_words.into_iter().chain(tables).chain(pointers).collect();
    if sections.is_empty() {
        return writer.prose("Nothing is collected, so nothing is marked.", Role::Plain);
    }
    let height = |section: &Section| writer.fit(section, usize::MAX).len();
    if columns < WIDE_COLUMNS && sections.iter().map(height).sum::<usize>() > rows {
        sections.iter_mut().for_each(|section| section.explanation.clear());
    }
    // Each gets an equal share, and what a short one does not use goes to the others.
    let mut shares: Vec<_> = sections.iter().map(height).collect();
    while shares.iter().sum::<usize>() > rows {
        shares.iter_mut().max().into_iter().for_each(|largest| *largest -= 1);
    }
    sections.iter().zip(shares).flat_map(|(section, rows)| writer.fit(section, rows)).collect()
}

impl Writer<'_> {
    /// A grid of marks, with each object's letter above the entry for its first word.
    fn marks(&self, table: SideTable, entries: &[TableEntry]) -> Section {
        let (name, explanation) = match table.kind {
            Table::Lines => ("line marks", format!("A byte for each {} words.", table.entry_words)),
            _ => ("mark bits", "A bit for each heap word. An object's first is its mark.".into()),
        };
        let longest_name = self.notes.objects.iter().map(|it| it.id.to_string().len()).max();
        let pitch = (longest_name.unwrap_or(0) + usize::from(table.entry_words > 1)).max(2);
        let room = self.columns.saturating_sub(self.address_columns() + 2) / pitch;
        let across = 1 << room.clamp(1, 32).ilog2();
        let row = |entries: &[TableEntry]| {
            let mut letters = vec![(" ".repeat(self.address_columns() + 1), Role::Quiet)];
            let mut marks = vec![self.address(entries[0].words.start)];
            let is_changed = |entry: &TableEntry| self.notes.has_changed(table.kind, entry);
            marks.push((if is_changed(&entries[0]) { "[" } else { " " }.into(), Role::Plain));
            for (index, entry) in entries.iter().enumerate() {
                let (role, gap) =
                    match (is_changed(entry), entries.get(index + 1).is_some_and(is_changed)) {
                        (true, _) => (Role::Changed, format!("{:1$}", "]", pitch - 1)),
                        (_, is_next) => (
                            if entry.raw == 0 { Role::Quiet } else { Role::Plain },
                            format!("{:>1$}", if is_next { "[" } else { "" }, pitch - 1),
                        ),
                    };
                letters.push(self.letter(entry, pitch));
                marks.extend([(entry.raw.to_string(), role), (gap, Role::Plain)]);
            }
            (entries[0].words.start, vec![letters, marks])
        };
        let heading = format!("{name} at {:#x}", table.start.0);
        Section { heading, explanation, rows: entries.chunks(across).map(row).collect() }
    }

    fn letter(&self, entry: &TableEntry, pitch: usize) -> (String, Role) {
        let covers = |it: &&Object| (it.address..it.end()).contains(&entry.words.start);
        match (self.notes.object_in(&entry.words), self.notes.objects.iter().find(covers)) {
            (Some(it), _) => (format!("{:─<pitch$}", it.id.to_string()), Role::Object(it.id)),
            (_, Some(it)) if it.end() <= entry.words.end => {
                (format!("{:pitch$}", "─"), Role::Object(it.id))
            }
            (_, Some(it)) => ("─".repeat(pitch), Role::Object(it.id)),
            _ => (" ".repeat(pitch), Role::Quiet),
        }
    }

    fn forwarding_table(&self, table: SideTable, entries: &[TableEntry]) -> Section {
        let row = |entry: &TableEntry| {
            let (object, to) =
                (self.notes.object_in(&entry.words), self.snapshot.forwarded_by(entry));
            let is_changed = self.notes.has_changed(table.kind, entry);
            let text = format!("[{}] = {}{}", entry.index, entry.raw, self.arrow(to));
            let at = object.map_or(entry.words.start, |it| it.address);
            (to.is_some() || is_changed).then(|| self.row(at, object, text, is_changed))
        };
        Section {
            heading: format!("forwarding at {:#x}", table.start.0),
            explanation: format!(
                "{} bits for each {} words: the index of the new word, plus 1. Others are 0.",
                table.entry_bits, table.entry_words
            ),
            rows: entries.iter().filter_map(row).collect(),
        }
    }

    fn gc_words(&self) -> Section {
        let row = |&object: &Object| {
            let at = self.snapshot.encoding().gc_word(object.address)?;
            let word = self.snapshot.raw_word(at);
            let text = format!(
                "{}…{:07b} {}{}{}",
                self.whole(word),
                word as u8 >> 1,
                word & 1,
                if self.snapshot.is_marked(object) { " ●" } else { "" },
                self.arrow(self.snapshot.forwarding_address(object)),
            );
            Some(self.row(at, Some(object), text, self.is_changed(object.address)))
        };
        Section {
            heading: "GC words, in the objects".into(),
            explanation: "The word after each header. Its lowest bit is the mark, and the rest is \
                          the forwarding address."
                .into(),
            rows: self.notes.objects.iter().filter_map(row).collect(),
        }
    }

    fn forwarding_pointers(&self, pointers: &[(Address, Address)]) -> Section {
        let row = |&(old, to): &(Address, Address)| {
            let text = format!("{:#x}{}", self.snapshot.raw_word(old), self.arrow(Some(to)));
            let text =
                if self.columns < 36 { self.arrow(Some(to)).trim_start().into() } else { text };
            self.row(old, self.snapshot.object_at(to), text, self.is_changed(old))
        };
        Section {
            heading: "forwarding pointers".into(),
            explanation: "Copying an object overwrites its first word with the copy's address, \
                          so these need no table."
                .into(),
            rows: pointers.iter().map(row).collect(),
        }
    }

    fn fit(&self, section: &Section, room: usize) -> Vec<Line> {
        let mut lines = self.prose(&section.heading, Role::Heading);
        let explanation = self.prose(&section.explanation, Role::Quiet);
        let row_height = section.rows.first().map_or(1, |(_, lines)| lines.len());
        if lines.len() + explanation.len() + section.rows.len().clamp(1, 4) * row_height <= room {
            lines.extend(explanation);
        }
        let (count, room) = (section.rows.len(), room.saturating_sub(lines.len()));
        let shown = if count * row_height <= room {
            count
        } else {
            (room.saturating_sub(1) / row_height).max(1).min(count)
        };
        let centre = section.rows.partition_point(|(at, _)| *at <= self.notes.centre);
        let first = centre.saturating_sub(shown.div_ceil(2)).min(count - shown);
        lines.extend(section.rows[first..first + shown].iter().flat_map(|(_, it)| it.clone()));
        if count == 0 {
            lines.push(vec![("none at this step".into(), Role::Plain)]);
        } else if shown < count && shown * row_height < room {
            lines.push(vec![(format!("… {} more rows", count - shown), Role::Quiet)]);
        }
        lines
    }

    fn row(
        &self,
        at: Address,
        object: Option<Object>,
        text: String,
        is_changed: bool,
    ) -> (Address, Vec<Line>) {
        let name = object.map_or((" · ".into(), Role::Quiet), |it| {
            (format!(" {} ", it.id), Role::Object(it.id))
        });
        let text = if is_changed { (text + " ◀", Role::Changed) } else { (text, Role::Plain) };
        (object.map_or(at, |it| at.min(it.address)), vec![vec![self.address(at), name, text]])
    }

    fn prose(&self, text: &str, role: Role) -> Vec<Line> {
        let lines = textwrap::wrap(text, self.columns.max(1));
        lines
            .into_iter()
            .filter(|line| !line.is_empty())
            .map(|line| vec![(line.into(), role)])
            .collect()
    }

    fn is_changed(&self, object: Address) -> bool {
        self.notes.changed.is_some_and(|(changed, _)| changed == object)
    }

    /// All of a word, where there is room for it.
    fn whole(&self, word: u64) -> String {
        if self.columns < WIDE_COLUMNS { String::new() } else { format!("{word:#018x} = ") }
    }

    fn arrow(&self, to: Option<Address>) -> String {
        to.map_or(String::new(), |to| format!(" →{}", Names(self.snapshot).address(to)))
    }

    fn address(&self, at: Address) -> (String, Role) {
        (format!("{:>1$}", Names(self.snapshot).address(at), self.address_columns()), Role::Quiet)
    }

    fn address_columns(&self) -> usize {
        Names(self.snapshot).address(self.notes.window.end).len()
    }
}
