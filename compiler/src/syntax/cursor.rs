//! A reader's place in the tokens, the tree so far, and recovery after a syntax error.
//!
//! A missing token is reported and then imagined, or found a little further on. Errors that follow
//! too closely on another are its echoes, and are dropped.

use super::lexer::{self, Kind, Token};
use super::literals;
use crate::diagnostic::habit;
use crate::tree::{Binder, BinderId, ExprId, ExprKind, Name, Nodes, Role};
use crate::{Diagnostic, Diagnostics, Dialect, limits};
use garter_runtime::abi::{Span, Value};

/// Tokens that must be read after one syntax error before another is believed.
const QUIET_TOKENS: usize = 3;
const RECOVERY_LOOKAHEAD: usize = 32;

pub struct Cursor<'a> {
    pub nodes: Nodes,
    text: &'a str,
    keywords: &'static [&'static str],
    /// Each with its text, as it was meant. The last is [`Kind::End`].
    tokens: Vec<(Token, &'a str)>,
    /// The last opening bracket that the text never closes.
    unclosed: Option<Span>,
    next: usize,
    quiet_until: usize,
    depth: usize,
    diagnostics: &'a mut Diagnostics,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, dialect: Dialect, diagnostics: &'a mut Diagnostics) -> Cursor<'a> {
        let mut tokens = Vec::new();
        let mut stray_quote = None;
        for token in lexer::tokens(text, dialect) {
            let written = &text[token.span.range()];
            match token.kind {
                Kind::Comment if written.starts_with("/*") && !written[2..].ends_with("*/") => {
                    let opening = Span { end: token.span.start + 2, ..token.span };
                    diagnostics
                        .report(|| Diagnostic::new(opening, "this comment has no closing `*/`"));
                }
                Kind::Comment => {}
                Kind::Stray => {
                    let character = written.chars().next().unwrap_or_default();
                    let plain = literals::lookalike(character).map(|(_, plain)| plain);
                    let opening = stray_quote.take_if(|_| plain == Some("\""));
                    if let Some(opening) = opening {
                        // Read what lay between the two as the string that was meant.
                        tokens.truncate(opening + 1);
                        continue;
                    }
                    diagnostics.report(|| literals::stray(character, token.span));
                    match plain {
                        Some("\"") => {
                            stray_quote = Some(tokens.len());
                            tokens.push((Token { kind: Kind::String, ..token }, "\"\""));
                        }
                        Some(plain) => tokens.push((Token { kind: Kind::Symbol, ..token }, plain)),
                        None => {}
                    }
                }
                _ => tokens.push((token, written)),
            }
        }
        let end = tokens.last().map_or(0, |(token, _)| token.span.end);
        tokens.push((Token { kind: Kind::End, span: Span { start: end, end } }, ""));
        let (nodes, keywords) = (Nodes::default(), lexer::keywords(dialect));
        Cursor {
            nodes,
            text,
            keywords,
            unclosed: last_unclosed(&tokens),
            tokens,
            next: 0,
            quiet_until: 0,
            depth: 0,
            diagnostics,
        }
    }

    pub fn kind(&self) -> Kind {
        self.ahead(0).0.kind
    }

    pub fn span(&self) -> Span {
        self.ahead(0).0.span
    }

    pub fn peek(&self) -> &'a str {
        self.ahead(0).1
    }

    pub fn ahead(&self, distance: usize) -> (Token, &'a str) {
        self.tokens[(self.next + distance).min(self.tokens.len() - 1)]
    }

    pub fn source(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    /// From `start` to the last token read.
    pub fn since(&self, start: Span) -> Span {
        Span { start: start.start, end: self.previous().end.max(start.start) }
    }

    /// The white space and comments before the next token.
    pub fn gap(&self) -> &'a str {
        self.source(Span { start: self.previous().end, end: self.span().start })
    }

    pub fn advance(&mut self) -> Span {
        let span = self.span();
        self.next = (self.next + 1).min(self.tokens.len() - 1);
        span
    }

    pub fn eat(&mut self, wanted: &str) -> bool {
        let found = self.peek() == wanted;
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, wanted: &str) {
        self.expect_with(wanted, |error| error);
    }

    /// Expects the token that ends what began at `opening`.
    pub fn close(&mut self, wanted: &str, opening: Span) {
        self.expect_with(wanted, |error| {
            error.related(opening, format!("this needs its `{wanted}`"))
        });
    }

    pub fn expect_with(&mut self, wanted: &str, explain: impl FnOnce(Diagnostic) -> Diagnostic) {
        if !self.eat(wanted) {
            let error = explain(self.unexpected(&format!("`{wanted}`")));
            self.syntax_error(error);
            self.skip_past(wanted);
        }
    }

    /// An error that says what was due and what is there.
    pub fn unexpected(&self, due: &str) -> Diagnostic {
        let found = match self.kind() {
            Kind::End => "the end of the program".into(),
            Kind::Keyword => format!("the keyword `{}`", self.peek()),
            Kind::String => "a string".into(),
            _ => format!("`{:.40}`", self.peek()),
        };
        let error = Diagnostic::new(self.span(), format!("expected {due}, found {found}"));
        let error = match self.unclosed.filter(|bracket| bracket.start < self.span().start) {
            Some(bracket) => error.related(bracket, "this is never closed"),
            None => error,
        };
        let recent = (0..3).filter_map(|back| self.tokens.get(self.next.checked_sub(back)?));
        let mut foreign = recent.filter(|(token, text)| {
            token.kind == Kind::Name || (*text == "[" && token.span == self.span())
        });
        if let Some(advice) = foreign.find_map(|(_, text)| habit(text)) {
            return error.help(advice);
        }
        if self.peek() == "("
            && self.gap().starts_with(' ')
            && !self.gap().contains('\n')
            && self.keywords.contains(&"def")
        {
            return error.help("in Northeastern's syntax, a space before `(` ends a call");
        }
        // A misspelt keyword reads as a name, and the trouble shows at or just after it.
        let suspects = [self.next, self.next.saturating_sub(1)].map(|at| self.tokens[at]);
        let slip = suspects.into_iter().filter(|(token, _)| token.kind == Kind::Name).find_map(
            |(_, name)| {
                Some((
                    name,
                    crate::nearest(name, self.keywords.iter().copied())
                        .filter(|_| name.len() > 2)?,
                ))
            },
        );
        match slip {
            Some((name, keyword)) => error.help(format!("for `{name}`, did you mean `{keyword}`?")),
            None => error,
        }
    }

    pub fn syntax_error(&mut self, error: Diagnostic) {
        self.diagnostics.reader_was_lost = true;
        if self.next >= self.quiet_until {
            self.diagnostics.report(|| error);
        }
        self.quiet_until = self.quiet_until.max(self.next + QUIET_TOKENS);
    }

    /// Reports an error that leaves the reader in no doubt about where it is.
    pub fn error(&mut self, error: Diagnostic) {
        if self.quiet_until != usize::MAX {
            self.diagnostics.report(|| error);
        }
    }

    /// Reports that `due` is missing, and gives an expression to stand for it.
    pub fn missing(&mut self, due: &str) -> ExprId {
        self.syntax_error(self.unexpected(due));
        self.nodes.add(ExprKind::Error, self.since(self.span()))
    }

    /// Reads one level further in, as a reader's recursion must.
    pub fn nested<P, T>(
        parser: &mut P,
        cursor: fn(&mut P) -> &mut Self,
        read: impl FnOnce(&mut P) -> T,
    ) -> T {
        cursor(parser).descend();
        let result = limits::deeper(|| read(parser));
        cursor(parser).depth -= 1;
        result
    }

    /// Counts one level of nesting. Past the limit, the rest of the text is given up.
    fn descend(&mut self) {
        self.depth += 1;
        if self.depth > limits::NESTING {
            let limit = format!("the limit is {} levels", limits::NESTING);
            self.error(Diagnostic::new(self.span(), "this is nested too deeply").help(limit));
            (self.next, self.quiet_until) = (self.tokens.len() - 1, usize::MAX);
        }
    }

    /// An expression that runs from `start` to the last token read.
    pub fn add(&mut self, kind: ExprKind, start: Span) -> ExprId {
        self.nodes.add(kind, self.since(start))
    }

    /// Reads a number, a string, `true`, `false` or `nil`, if one is next.
    pub fn literal(&mut self) -> Option<ExprId> {
        let (start, negative) = (self.span(), self.peek() == "-");
        let (token, text) = self.ahead(negative.into());
        let span = start.to(token.span);
        let kind = match (token.kind, text) {
            (Kind::Number, _) => literals::number(text, negative, span).map(ExprKind::Constant),
            _ if negative => return None,
            (Kind::String, _) => literals::string(text, span).map(ExprKind::String),
            (Kind::Keyword, "true") => Ok(ExprKind::Constant(Value::TRUE)),
            (Kind::Keyword, "false") => Ok(ExprKind::Constant(Value::FALSE)),
            (Kind::Keyword, "nil") => Ok(ExprKind::Constant(Value::NIL)),
            _ => return None,
        };
        self.next += 1 + usize::from(negative);
        let kind = kind.unwrap_or_else(|error| {
            self.error(error);
            if token.kind == Kind::String {
                self.quiet_until = self.quiet_until.max(self.next + QUIET_TOKENS);
            }
            ExprKind::Error
        });
        Some(self.nodes.add(kind, span))
    }

    /// Reads a name that is being introduced.
    pub fn binder(&mut self, name: fn(&str) -> Name, role: Role) -> Option<BinderId> {
        if self.kind() != Kind::Name {
            self.syntax_error(self.unexpected("a name"));
            if self.kind() != Kind::Symbol {
                self.advance();
            }
            return None;
        }
        let name = name(self.peek());
        let span = self.advance();
        Some(self.nodes.binders.alloc(Binder { name, span, role }))
    }

    fn previous(&self) -> Span {
        self.next.checked_sub(1).map_or(Span::default(), |at| self.tokens[at].0.span)
    }

    /// Moves past `wanted` if it comes later on this line, outside any brackets opened on the way.
    fn skip_past(&mut self, wanted: &str) {
        let (start, mut depth) = (self.previous().end, 0);
        for distance in 0..RECOVERY_LOOKAHEAD {
            let (token, text) = self.ahead(distance);
            if self.source(Span { start, end: token.span.start.max(start) }).contains('\n') {
                return;
            }
            match text {
                _ if text == wanted && depth == 0 => {
                    self.next += distance + 1;
                    self.quiet_until = self.quiet_until.max(self.next);
                    return;
                }
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" if depth == 0 => return,
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
        }
    }
}

fn last_unclosed(tokens: &[(Token, &str)]) -> Option<Span> {
    let mut open = Vec::new();
    for (token, text) in tokens {
        match *text {
            "(" | "[" | "{" => open.push(token.span),
            ")" | "]" | "}" => _ = open.pop(),
            _ => {}
        }
    }
    open.pop()
}
