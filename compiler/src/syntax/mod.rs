//! Readers: text in, a core tree and diagnostics out. A reader always returns a tree.

mod cursor;
mod garter;
pub mod highlight;
mod lexer;
mod literals;
mod operators;

use crate::{Diagnostics, Dialect, tree::Tree};

pub fn parse(text: &str, dialect: Dialect, diagnostics: &mut Diagnostics) -> Tree {
    let cursor = cursor::Cursor::new(text, dialect, diagnostics);
    garter::parse(cursor, dialect)
}
