//! Says which parts of a program to colour, and as what.

use super::lexer::{self, Kind};
use crate::Dialect;
use garter_runtime::abi::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlight {
    Keyword,
    Literal,
    Function,
    Comment,
}

/// In order, and not overlapping.
pub fn highlight(text: &str, dialect: Dialect) -> Vec<(Span, Highlight)> {
    let is_called = |name: Span| match dialect {
        Dialect::Snek => {
            text[..name.start as usize].ends_with('(')
                && !text[..name.start as usize].ends_with("((")
        }
        _ => text[name.end as usize..].starts_with('('),
    };
    let classify = |token: lexer::Token| match token.kind {
        Kind::Keyword if ["true", "false", "nil"].contains(&&text[token.span.range()]) => {
            Some(Highlight::Literal)
        }
        Kind::Keyword => Some(Highlight::Keyword),
        Kind::Number | Kind::String => Some(Highlight::Literal),
        Kind::Comment => Some(Highlight::Comment),
        Kind::Name if is_called(token.span) => Some(Highlight::Function),
        _ => None,
    };
    let tokens = lexer::tokens(text, dialect).into_iter();
    tokens.filter_map(|token| Some((token.span, classify(token)?))).collect()
}
