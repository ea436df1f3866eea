//! A program's text, made uniform, and the lines and columns in it.

use crate::{binary_files, limits};
use garter_runtime::abi::Span;
use std::io::{self, Read};
use std::{fs::File, path::Path};
use unicode_width::UnicodeWidthChar;

#[derive(Clone, Debug)]
pub struct Source {
    path: String,
    text: String,
    line_starts: Vec<u32>,
    /// The offset of each byte that continues a character, so that a column takes no scan.
    continuations: Vec<u32>,
}

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error("cannot read {path}: {cause}")]
    Unreadable { path: String, cause: io::Error },
    #[error("{path} is too large: a program may have up to {} MiB", limits::SOURCE_BYTES >> 20)]
    TooLarge { path: String },
    #[error("{path} is not a text file: {reason}")]
    NotText { path: String, reason: &'static str },
}

/// A piece of one line, for showing a span in it.
pub(crate) struct Excerpt {
    pub text: Span,
    pub indent_cells: u32,
    pub underline_cells: u32,
}

/// How much of a very long line is shown on each side of a span's start.
const EXCERPT_REACH_BYTES: usize = 100;

impl Source {
    pub fn read(path: &Path) -> Result<Source, SourceError> {
        let mut bytes = Vec::new();
        let read = File::open(path)
            .and_then(|file| file.take(limits::SOURCE_BYTES + 1).read_to_end(&mut bytes));
        let path = path.display().to_string();
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        match read {
            Err(cause) => Err(SourceError::Unreadable { path, cause }),
            Ok(_) if let Some(reason) = binary_files::why_not_text(&bytes, &text) => {
                Err(SourceError::NotText { path, reason })
            }
            Ok(length) if length as u64 > limits::SOURCE_BYTES => {
                Err(SourceError::TooLarge { path })
            }
            Ok(_) => Ok(Source::new(path, &text)),
        }
    }

    /// Line ends become `\n`, typographic spaces become plain ones, and invisible ones go.
    pub fn new(path: impl Into<String>, text: &str) -> Source {
        let text: String = text
            .replace("\r\n", "\n")
            .chars()
            .filter_map(|character| match character {
                '\r' | '\u{b}' | '\u{2028}' | '\u{2029}' => Some('\n'),
                '\n' | '\t' => Some(character),
                '\u{feff}' | '\u{200b}' | '\u{2060}' => None,
                _ if character.is_whitespace() => Some(' '),
                _ => Some(character),
            })
            .collect();
        let offsets = |wanted: fn(u8) -> bool| {
            (0u32..).zip(text.bytes()).filter(move |&(_, byte)| wanted(byte)).map(|(at, _)| at)
        };
        let line_starts = [0].into_iter().chain(offsets(|b| b == b'\n').map(|at| at + 1)).collect();
        let continuations = offsets(|byte| byte & 0xc0 == 0x80).collect();
        Source { path: path.into(), text, line_starts, continuations }
    }

    /// The same, as if it came after `offset` bytes of another file, so that a span says which it is in.
    pub fn after(&self, offset: u32) -> Source {
        let mut moved = Source::new(self.path.clone(), &(" ".repeat(offset as usize) + &self.text));
        moved.line_starts[0] = offset;
        moved
    }

    /// Zero, unless it comes [`Source::after`] another.
    pub fn start(&self) -> u32 {
        self.line_starts[0]
    }

    /// As the user gave it.
    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Not counting the empty one after a final newline.
    pub fn line_count(&self) -> u32 {
        self.line_starts.len() as u32 - u32::from(self.text.ends_with('\n'))
    }

    /// From 1.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset).max(1) as u32
    }

    /// From 1, in characters.
    pub fn column_of(&self, offset: u32) -> u32 {
        let characters = |at: u32| at - self.continuations.partition_point(|&c| c < at) as u32;
        characters(offset).saturating_sub(characters(self.line_span(self.line_of(offset)).start))
            + 1
    }

    /// Without its newline. Empty past the last line.
    pub fn line_span(&self, line: u32) -> Span {
        let (line, length) = (line.max(1), self.text.len() as u32);
        let start = self.line_starts.get(line as usize - 1).map_or(length, |&at| at);
        Span { start, end: self.line_starts.get(line as usize).map_or(length, |next| next - 1) }
    }

    pub(crate) fn is_one_line(&self, span: Span) -> bool {
        self.line_of(span.start) == self.line_of(span.end)
    }

    pub(crate) fn excerpt(&self, span: Span) -> Excerpt {
        let (line, at) = (self.line_span(self.line_of(span.start)).range(), span.start as usize);
        let start = line.start.max(at.saturating_sub(EXCERPT_REACH_BYTES));
        let start = self.text.ceil_char_boundary(start);
        let end = self.text.floor_char_boundary(line.end.min(at + EXCERPT_REACH_BYTES));
        let cells = |text: &str| text.chars().map(|c| c.width().unwrap_or(1) as u32).sum::<u32>();
        Excerpt {
            text: Span::new(start, end),
            indent_cells: cells(&self.text[start..at]),
            underline_cells: cells(&self.text[at..end.min(span.end as usize)]).max(1),
        }
    }
}
