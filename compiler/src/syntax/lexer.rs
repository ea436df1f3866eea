//! Splits text into tokens. Every byte ends up in a token or is white space.

use crate::Dialect;
use garter_runtime::abi::Span;
use logos::{Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\n]+")]
pub enum Kind {
    #[regex(r"[A-Za-z_]|[^\x00-\x7f]", |lexer| take_name(lexer, "_"))]
    Name,
    /// A name that the dialect reserves.
    Keyword,
    #[regex(r"[0-9][0-9A-Za-z_]*(\.[0-9]+)?")]
    Number,
    /// Possibly without its closing quote.
    #[regex(r#""([^"\\\n]|\\[^\n])*"?"#, allow_greedy = true)]
    String,
    #[regex(r"(//|#)[^\n]*", allow_greedy = true)]
    #[token("/*", block_comment)]
    Comment,
    #[regex(r"[-+*/%<>=!(){}\[\],;:]|[<>=!:]=|&&|\|\||->")]
    Symbol,
    /// A character that no token starts with.
    Stray,
    End,
}

/// Snek's tokens, which are separated only by spaces and parentheses.
#[derive(Logos, Clone, Copy)]
#[logos(skip r"[ \t\n]+")]
enum Atom {
    #[regex(r"[A-Za-z_]|[^\x00-\x7f]", |lexer| take_name(lexer, "_-!?"))]
    Name,
    #[regex(r"[-+]?[0-9][0-9A-Za-z_.]*")]
    Number,
    #[regex(r";[^\n]*", allow_greedy = true)]
    Comment,
    #[regex(r"[-+*/<>=()]|[<>]=")]
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

pub fn keywords(dialect: Dialect) -> &'static [&'static str] {
    match dialect {
        Dialect::Garter | Dialect::Northeastern | Dialect::Undecided => &[
            "let", "in", "if", "else", "def", "lambda", "λ", "while", "begin", "end", "true",
            "false", "nil",
        ],
        Dialect::Heap => &["roots", "expect", "at", "true", "false", "nil"],
        Dialect::Snek => &[
            "fun",
            "let",
            "set!",
            "if",
            "block",
            "loop",
            "break",
            "true",
            "false",
            "nil",
            "input",
            "add1",
            "sub1",
            "isnum",
            "isbool",
            "isvec",
            "print",
            "vec",
            "make-vec",
            "vec-get",
            "vec-set!",
            "vec-len",
            "gc",
            "snek-printstack",
        ],
        Dialect::Tucan => &[
            "funk", "let", "if", "else", "for", "return", "true", "false", "int", "bool", "string",
        ],
    }
}

/// Comments included, and no [`Kind::End`].
pub fn tokens(text: &str, dialect: Dialect) -> Vec<Token> {
    let keywords = keywords(dialect);
    let token = |(kind, range): (Result<Kind, ()>, std::ops::Range<usize>)| {
        let span = Span::new(range.start, range.end);
        match kind.unwrap_or(Kind::Stray) {
            Kind::Name if keywords.contains(&&text[range]) => Token { kind: Kind::Keyword, span },
            kind => Token { kind, span },
        }
    };
    if dialect != Dialect::Snek {
        return Kind::lexer(text).spanned().map(token).collect();
    }
    let kind_of = |atom| match atom {
        Atom::Name => Kind::Name,
        Atom::Number => Kind::Number,
        Atom::Comment => Kind::Comment,
        Atom::Symbol => Kind::Symbol,
    };
    Atom::lexer(text).spanned().map(|(atom, range)| token((atom.map(kind_of), range))).collect()
}

/// Takes the rest of a name: letters of any script, digits and `others`.
fn take_name<'a, T: Logos<'a, Source = str>>(lexer: &mut Lexer<'a, T>, others: &str) -> bool {
    let is_name = lexer.slice().starts_with(|first: char| first == '_' || first.is_alphabetic());
    if is_name {
        let rest = lexer.remainder();
        lexer.bump(
            rest.find(|c: char| !others.contains(c) && !c.is_alphanumeric()).unwrap_or(rest.len()),
        );
    }
    is_name
}

fn block_comment(lexer: &mut Lexer<Kind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find("*/").map_or(rest.len(), |at| at + 2));
}
