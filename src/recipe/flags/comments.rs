//! Finds the comments that give a program its flags, such as `// garter: --heap 12`.
//!
//! A flag that is ignored changes a run without a word. So any comment counts, wherever it is, if it
//! has something like the label and then something like a flag. The rest is prose.

use super::Flags;
use crate::system::failure::{Result, refuse};
use garter_compiler::{Dialect, Highlight, Source, highlight, nearest};
use std::path::Path;

/// In lower case, and without punctuation.
const LABELS: [&str; 4] = ["garter", "garterflags", "garteroptions", "garterargs"];

/// One line of a comment, without the marks that make it one.
struct Line<'a> {
    number: u32,
    text: &'a str,
    is_before_code: bool,
}

impl Flags {
    /// Where two comments disagree, the later one wins.
    pub(in crate::recipe) fn from_comment(
        source: &Source,
        dialect: Option<Dialect>,
    ) -> Result<Flags> {
        let (mut flags, mut is_under_label) = (Flags::default(), false);
        for line in comment_lines(source, dialect.unwrap_or_else(|| comment_dialect(source))) {
            // A label on a line of its own is for the lines of flags below it.
            is_under_label &= Flags::is_start_of_flag(line.text);
            let found = if is_under_label { Some(line.text) } else { after_label(&line) };
            is_under_label |= is_label(line.text);
            match found.map(Flags::parse_line) {
                None => {}
                Some(Ok(more)) => flags = more.or(flags),
                Some(Err(error)) => refuse!(
                    "{}:{}: in the `garter:` comment: {}",
                    source.path(),
                    line.number,
                    error.message()
                ),
            }
        }
        Ok(flags)
    }
}

/// What is meant as flags, if anything is.
fn after_label<'a>(line: &Line<'a>) -> Option<&'a str> {
    // The exact label in the usual place is never prose, so whatever follows it must be flags.
    if let Some(rest) = line.text.strip_prefix("garter:").filter(|_| line.is_before_code) {
        return Some(rest);
    }
    // A label has at most two words, each with some punctuation.
    const MOST_GAPS: usize = 16;
    let gaps = line.text.match_indices(|c: char| !c.is_alphanumeric()).take(MOST_GAPS);
    gaps.map(|(at, _)| line.text.split_at(at)).find_map(|(label, rest)| {
        // "Garter-style" is one word.
        let is_apart = label.ends_with([' ', '\t', ':', '=']) || rest.starts_with("--");
        let is_flags = is_apart && Flags::is_start_of_flag(rest)
            || label.trim_end().ends_with(':') && lacks_only_dashes(rest);
        // Other words are near it too, as in "Garter's -O is quick", so a slip needs valid flags.
        let is_slip = || is_near_label(label) && Flags::parse_line(rest).is_ok();
        (is_flags && (is_label(label) || is_slip())).then_some(rest)
    })
}

fn is_label(text: &str) -> bool {
    LABELS.contains(&letters_of(text).as_str())
}

fn is_near_label(text: &str) -> bool {
    let letters = letters_of(text);
    letters.starts_with('g') && nearest(&letters, LABELS.into_iter()).is_some()
}

/// The marks of a second comment stay, since flags behind those were turned off on purpose.
fn letters_of(text: &str) -> String {
    text.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !"/#;".contains(c), "")
}

/// As in `heap 4`. One word alone, such as `optimise`, may well be prose.
fn lacks_only_dashes(text: &str) -> bool {
    let text = text.trim();
    text.contains([' ', '=']) && Flags::parse_line(&format!("--{text}")).is_ok()
}

fn comment_lines(source: &Source, dialect: Dialect) -> Vec<Line<'_>> {
    let (text, mut lines) = (source.text(), Vec::new());
    let (mut previous_end, mut is_before_code) = (0, true);
    let spans = highlight(text, dialect).into_iter();
    for (span, _) in spans.filter(|&(_, kind)| kind == Highlight::Comment) {
        is_before_code &= text[previous_end..span.start as usize].trim().is_empty();
        previous_end = span.end as usize;
        for (number, line) in (source.line_of(span.start)..).zip(text[span.range()].lines()) {
            let line = line.trim().trim_start_matches(['/', '#', ';', '*', '!']);
            let line = line.strip_suffix("*/").map_or(line, |line| line.trim_end_matches('*'));
            lines.push(Line { number, text: line.trim(), is_before_code });
        }
    }
    lines
}

/// A comment may itself give the dialect, so its own marks say more than the file's extension does.
fn comment_dialect(source: &Source) -> Dialect {
    match source.text().trim_start().chars().next() {
        Some(';') => Dialect::Snek,
        Some('/' | '#') => Dialect::Garter,
        _ => Dialect::of_path(Path::new(source.path())),
    }
}
