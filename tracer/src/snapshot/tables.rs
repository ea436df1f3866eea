//! The collector's side tables, entry by entry: where each entry is, and what it holds.

use super::Snapshot;
use garter_runtime::abi::{Address, MIN_OBJECT_WORDS, Phase};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    Marks,
    Forwards,
    Lines,
}

/// An array with an entry for each stretch of the heap.
#[derive(Clone, Copy, Debug)]
pub struct SideTable {
    pub kind: Table,
    pub start: Address,
    pub entry_bits: u64,
    /// How many heap words share an entry.
    pub entry_words: u64,
}

#[derive(Clone, Debug)]
pub struct TableEntry {
    pub index: u64,
    /// The heap words that it speaks for.
    pub words: Range<Address>,
    pub raw: u64,
}

impl Snapshot {
    /// Those in which this collector, with this layout, keeps what it knows.
    pub fn side_tables(&self) -> Vec<SideTable> {
        let runtime = &self.program.runtime;
        let keeps = |phase| {
            !self.encoding().has_gc_words() && self.program.collector.phases.contains(&phase)
        };
        let table = |kind, start, entry_bits, entry_words| SideTable {
            kind,
            start,
            entry_bits,
            entry_words,
        };
        let tables = [
            keeps(Phase::Mark).then(|| self.mark_table()),
            keeps(Phase::Forward).then(|| self.forward_table()),
            self.geometry().map(|it| table(Table::Lines, runtime.lines, 8, it.line_words())),
        ];
        tables.into_iter().flatten().collect()
    }

    /// The entry that speaks for the heap's word at `word`.
    pub fn table_entry(&self, table: SideTable, word: Address) -> TableEntry {
        let index = word.words_from(self.heap_word(0)) / table.entry_words;
        let bit = index * table.entry_bits;
        let bits = self.raw_word(table.start.plus_words(bit / 64));
        let first = self.heap_word(index * table.entry_words);
        let raw = bits >> (bit % 64) & ((1 << table.entry_bits) - 1);
        TableEntry { index, words: first..first.plus_words(table.entry_words), raw }
    }

    /// The entries that speak for `view`, in order.
    pub fn table_entries(&self, table: SideTable, view: &Range<Address>) -> Vec<TableEntry> {
        let entry = |word| Some(self.table_entry(table, word)).filter(|_| word < view.end);
        std::iter::successors(entry(view.start), |last| entry(last.words.end)).collect()
    }

    /// Where an entry of the forwarding table leads, unless it is empty.
    pub fn forwarded_by(&self, entry: &TableEntry) -> Option<Address> {
        Some(self.heap_word(entry.raw.checked_sub(1)?))
    }

    /// The table that has a word at `address`, and the heap words that this word speaks for.
    pub fn table_at(&self, address: Address) -> Option<(SideTable, Range<Address>)> {
        self.side_tables().into_iter().find_map(|table| {
            let words = 64 / table.entry_bits * table.entry_words;
            let first = address.words_from(table.start).checked_mul(words)?;
            let end = first.saturating_add(words).min(self.heap_words());
            (first < end).then(|| (table, self.heap_word(first)..self.heap_word(end)))
        })
    }

    /// Of the heap or a table, whose pages are zero until they are touched.
    pub fn raw_word(&self, address: Address) -> u64 {
        self.read(address).unwrap_or(0)
    }

    pub(super) fn mark_table(&self) -> SideTable {
        let start = self.program.runtime.marks;
        SideTable { kind: Table::Marks, start, entry_bits: 1, entry_words: 1 }
    }

    pub(super) fn forward_table(&self) -> SideTable {
        let start = self.program.runtime.forwards;
        SideTable { kind: Table::Forwards, start, entry_bits: 32, entry_words: MIN_OBJECT_WORDS }
    }
}
