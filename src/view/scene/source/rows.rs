//! The source as a slide shows it: without the comment that gives flags, and with long lines wrapped.

use super::{Ink, Listing, TAB_COLUMNS, ink_at};
use garter_runtime::abi::Span;
use std::ops::RangeInclusive;
use unicode_width::UnicodeWidthChar;

/// How much further in than its line a continuation starts.
const HANGING_COLUMNS: i32 = 2;

/// A line, or a part of one.
#[derive(Clone, Copy)]
pub struct Row {
    pub line: u32,
    pub span: Span,
    /// Columns that are left empty before it.
    pub indent: i32,
}

pub fn wrapped(listing: &Listing, lines: RangeInclusive<u32>, columns: i32) -> Vec<Row> {
    let mut rows = Vec::new();
    for line in lines.filter(|&line| !is_left_out(listing, line)) {
        let span = listing.source.line_span(line);
        let mut rest = listing.source.text()[span.range()].trim_end();
        let end = span.start + rest.len() as u32;
        let margin: i32 = rest.chars().take_while(|it| it.is_whitespace()).map(columns_of).sum();
        let mut indent = 0;
        loop {
            let (start, piece) = (end - rest.len() as u32, first_piece(rest, columns - indent));
            rows.push(Row { line, span: Span { start, end: start + piece.len() as u32 }, indent });
            rest = rest[piece.len()..].trim_start();
            indent = (margin + HANGING_COLUMNS).min(columns / 3);
            if rest.is_empty() {
                break;
            }
        }
    }
    rows
}

/// A `garter:` comment, and the lines of flags or of nothing that follow it.
fn is_left_out(listing: &Listing, line: u32) -> bool {
    const MOST_LINES: usize = 8;
    let follows = |words: &str| words.is_empty() || words.starts_with("--");
    let mut upwards = (1..=line).rev().take(MOST_LINES).map(|line| comment(listing, line));
    let head = upwards.find(|words| !words.is_some_and(follows)).flatten();
    head.is_some_and(|words| words.starts_with("garter:"))
}

/// The words of a line that has no code.
fn comment(listing: &Listing, line: u32) -> Option<&str> {
    let span = listing.source.line_span(line);
    let text = listing.source.text()[span.range()].trim_end();
    let ends = [text.len() - text.trim_start().len(), text.len().saturating_sub(1)];
    let is_comment = ends.iter().all(|&at| ink_at(listing, span.start + at as u32) == Ink::Dim);
    (text.is_empty() || is_comment)
        .then(|| text.trim_start_matches([' ', '\t', '/', '#', ';', '*']))
}

/// As much as fits. In the later half of that, it breaks after a comma for choice, or else at a space.
fn first_piece(text: &str, mut columns: i32) -> &str {
    let overflows = |&(at, character): &(usize, char)| {
        columns -= columns_of(character);
        columns < 0 && at > 0
    };
    let Some((most, next)) = text.char_indices().find(overflows) else { return text };
    let over = &text[..most + next.len_utf8()];
    let after = |gap: &str| over.rfind(gap).map(|at| at + 1).filter(|&at| at > most / 2);
    let end = [", ", " ", "("].into_iter().find_map(after).map_or(most, |at| at.min(most));
    let piece = &text[..end];
    if piece.trim().is_empty() { piece } else { piece.trim_end() }
}

/// At most, since a tab may be narrower.
fn columns_of(character: char) -> i32 {
    if character == '\t' { TAB_COLUMNS } else { character.width().unwrap_or(1) as i32 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use garter_compiler::{Dialect, Source};

    fn shown(text: &str, columns: i32) -> Vec<String> {
        let listing = Listing::new(Source::new("a.gtr", text), Dialect::Garter);
        let rows = wrapped(&listing, 1..=listing.source.line_count(), columns);
        let show = |Row { line, span, indent }| {
            format!("{line} {}{}", " ".repeat(indent as usize), &text[span.range()])
        };
        rows.into_iter().map(show).collect()
    }

    #[test]
    fn only_the_comment_with_flags_is_left_out() {
        let text = "// garter:\n// --heap 8\n\n// A pair.\n\n(1, 2) // garter: -O\n";
        assert_eq!(shown(text, 40), ["4 // A pair.", "5 ", "6 (1, 2) // garter: -O"]);
    }

    #[test]
    fn a_long_line_breaks_after_a_comma_and_loses_nothing() {
        let text = "node(node(nil, 1 + 2, nil), \"漢字\", nil)";
        assert_eq!(shown(text, 30), ["1 node(node(nil, 1 + 2, nil),", "1   \"漢字\", nil)"]);
        for columns in 0..40 {
            let rows: String = shown(text, columns).iter().map(|row| &row[2..]).collect();
            assert_eq!(rows.replace(' ', ""), text.replace(' ', ""));
        }
    }
}
