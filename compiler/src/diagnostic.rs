//! Mistakes in a program, as data, and how they are shown.

use crate::{Source, limits};
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use garter_runtime::abi::Span;

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub message: String,
    pub span: Span,
    label: String,
    related: Option<(Span, String)>,
    help: Vec<String>,
}

/// Keeps the first [`limits::DIAGNOSTICS`] that are reported, and counts the rest.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    kept: Vec<Diagnostic>,
    count: usize,
    /// Whether the tree rests on guesses that were made to recover from a syntax error.
    pub(crate) reader_was_lost: bool,
}

impl Diagnostic {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Diagnostic {
        let message = message.into();
        Diagnostic { message, span, label: String::new(), related: None, help: Vec::new() }
    }

    pub(crate) fn label(self, label: impl Into<String>) -> Diagnostic {
        Diagnostic { label: label.into(), ..self }
    }

    pub(crate) fn related(self, span: Span, label: impl Into<String>) -> Diagnostic {
        Diagnostic { related: Some((span, label.into())), ..self }
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Diagnostic {
        self.help.push(help.into());
        self
    }

    /// Suggests whichever of `candidates` is nearest to `name`, if any is near.
    pub(crate) fn suggest<'a>(
        self,
        name: &str,
        candidates: impl Iterator<Item = &'a str>,
    ) -> Diagnostic {
        match nearest(name, candidates) {
            Some(meant) => self.help(format!("did you mean `{meant}`?")),
            None => self,
        }
    }

    fn render(&self, level: Level, source: &Source, renderer: &Renderer) -> String {
        // The renderer reads all the text that it is given, so give it only the lines concerned.
        let spans = || [self.span].into_iter().chain(self.related.iter().map(|(span, _)| *span));
        let first_line = spans().map(|span| source.line_of(span.start)).min().unwrap_or(1);
        let last_line = spans().map(|span| source.line_of(span.end)).max().unwrap_or(1);
        let lines = source.line_span(first_line).to(source.line_span(last_line));
        let within =
            |span: Span| (span.start - lines.start) as usize..(span.end - lines.start) as usize;

        let primary = AnnotationKind::Primary.span(within(self.span));
        let primary = if self.label.is_empty() { primary } else { primary.label(&self.label) };
        let related = self.related.iter();
        let snippet = Snippet::source(&source.text()[lines.range()])
            .path(source.path())
            .line_start(first_line as usize)
            .annotation(primary)
            .annotations(
                related
                    .map(|(span, label)| AnnotationKind::Context.span(within(*span)).label(label)),
            );
        let help = self.help.iter().map(|help| Level::HELP.message(help));
        renderer.render(&[level.primary_title(&self.message).element(snippet).elements(help)])
    }
}

/// A message with a labelled piece of the source, as plain text. If it is not an error, it is a note.
pub fn quote(is_error: bool, message: &str, source: &Source, span: Span, label: &str) -> String {
    let level = if is_error { Level::ERROR } else { Level::NOTE };
    Diagnostic::new(span, message).label(label).render(level, source, &Renderer::plain())
}

/// The candidate that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 64;
    let allowed = if name.len() > LONGEST_NAME { return None } else { (name.len() + 1) / 3 };
    let name = name.to_lowercase();
    candidates
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// Advice for a word or a bracket from another language, where it is a mistake in this one.
pub(crate) fn habit(word: &str) -> Option<&'static str> {
    Some(match word {
        "return" => "there is no `return` here: a function's body is its result",
        "elif" => "write `else: if …`",
        "then" => "write `if condition: a else: b`",
        "while" => "loops here are `for (; condition; ) { … }` in Tucan, and `(loop …)` in Snek",
        "None" | "null" => "the empty value is `nil`; Tucan has none",
        "and" | "or" | "not" => "the boolean operators are `&&`, `||` and `!`; in Snek, use `if`",
        "[" => "a tuple is written `(1, 2)`; brackets only index one",
        _ => return None,
    })
}

/// "1 argument", "2 arguments".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Diagnostics {
    /// `make` is only called while there is room, since a suggestion takes a search.
    pub(crate) fn report(&mut self, make: impl FnOnce() -> Diagnostic) {
        self.count += 1;
        if self.kept.len() < limits::DIAGNOSTICS {
            self.kept.push(make());
        }
    }

    pub(crate) fn into_result(mut self) -> Result<(), Diagnostics> {
        self.kept.sort_by_key(|diagnostic| diagnostic.span.start);
        if self.count == 0 { Ok(()) } else { Err(self) }
    }

    /// In the order of the source.
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.kept.iter()
    }

    pub fn render(&self, source: &Source, colour: bool) -> String {
        /// Past this, errors on very long lines would take longer to draw than to find.
        const LONG_LINE_BYTES: usize = 4 << 20;
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let (mut shown, mut bytes) = (Vec::new(), 0);
        for diagnostic in &self.kept {
            shown.push(diagnostic.render(Level::ERROR, source, &renderer));
            bytes += source.line_span(source.line_of(diagnostic.span.start)).range().len();
            if bytes > LONG_LINE_BYTES {
                break;
            }
        }
        if self.count > shown.len() {
            shown.push(format!("… and {}", counted(self.count - shown.len(), "more error")));
        }
        shown.join("\n\n")
    }
}
