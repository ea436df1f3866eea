//! Numbers, strings, and characters that have no place in a program.

use crate::Diagnostic;
use garter_runtime::abi::{Span, Value};
use std::num::IntErrorKind;

pub fn number(digits: &str, negative: bool, span: Span) -> Result<Value, Diagnostic> {
    let negative = negative || digits.starts_with('-');
    let digits = digits.trim_start_matches(['-', '+']);
    let parsed = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hex) => u64::from_str_radix(hex, 16),
        None => digits.parse(),
    };
    let magnitude = match parsed {
        Ok(magnitude) => i128::from(magnitude),
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => i128::MAX,
        Err(_) if digits.contains('.') => {
            return Err(Diagnostic::new(span, "invalid number").label("numbers are whole"));
        }
        Err(_) => return Err(Diagnostic::new(span, "invalid number")),
    };
    let number = i64::try_from(if negative { -magnitude } else { magnitude });
    number.ok().and_then(Value::number).ok_or_else(|| {
        let range = format!("numbers run from {} to {}", Value::MIN_NUMBER, Value::MAX_NUMBER);
        Diagnostic::new(span, "this number is too large for 63 bits").help(range)
    })
}

/// `quoted` starts with its quote.
pub fn string(quoted: &str, span: Span) -> Result<String, Diagnostic> {
    let mut text = String::new();
    let mut characters = quoted.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        let here = |bytes| Span::new(span.start as usize + at, span.start as usize + at + bytes);
        text.push(match character {
            '"' => return Ok(text),
            char::REPLACEMENT_CHARACTER => return Err(stray(character, here(3))),
            '\\' => match characters.next().map_or('\\', |(_, escaped)| escaped) {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                escaped @ ('"' | '\\') => escaped,
                other => {
                    return Err(Diagnostic::new(here(1 + other.len_utf8()), "unknown escape")
                        .help(r#"the escapes are \n, \t, \r, \" and \\"#));
                }
            },
            _ => character,
        });
    }
    let unclosed = Diagnostic::new(span, "this string has no closing quote");
    Err(if quoted.contains('”') {
        unclosed.help("`”` is a curly quote; type `\"`")
    } else {
        unclosed
    })
}

/// The name of a character that word processors and slides put in place of a plain one.
pub fn lookalike(character: char) -> Option<(&'static str, &'static str)> {
    Some(match character {
        '“' | '”' | '„' | '‘' | '’' => ("a curly quote", "\""),
        '\'' => ("a single quote", "\""),
        '−' => ("a typographic minus sign", "-"),
        '–' => ("an en dash", "-"),
        '—' => ("an em dash", "-"),
        '‐' | '‑' | '‒' => ("a typographic hyphen", "-"),
        '×' | '∗' => ("a multiplication sign", "*"),
        '÷' => ("a division sign", "/"),
        '≤' => ("a less-or-equal sign", "<="),
        '≥' => ("a greater-or-equal sign", ">="),
        '≠' => ("a not-equal sign", "!="),
        '（' => ("a full-width parenthesis", "("),
        '）' => ("a full-width parenthesis", ")"),
        '，' => ("a full-width comma", ","),
        '：' => ("a full-width colon", ":"),
        '；' => ("a full-width semicolon", ";"),
        '&' => ("a single ampersand", "&&"),
        '|' => ("a single bar", "||"),
        _ => return None,
    })
}

pub fn stray(character: char, span: Span) -> Diagnostic {
    let code = format!("U+{:04X}", u32::from(character));
    match lookalike(character) {
        Some((name, plain)) => Diagnostic::new(span, format!("`{character}` is {name} ({code})"))
            .help(format!("type `{plain}` instead")),
        None if matches!(character, '\0' | char::REPLACEMENT_CHARACTER) => {
            Diagnostic::new(span, "this is not UTF-8 text").help("save the file as UTF-8")
        }
        None => {
            let shown = character.escape_debug();
            Diagnostic::new(span, format!("unexpected character `{shown}` ({code})"))
        }
    }
}
