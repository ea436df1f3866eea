//! Readers: text in, a core tree and diagnostics out. A reader always returns a tree.

mod cursor;
mod garter;
mod heap;
pub mod highlight;
mod lexer;
mod literals;
mod operators;
mod snek;
mod tucan;

use crate::{Diagnostics, Dialect, tree::Tree};
use cursor::Cursor;

pub fn parse(text: &str, dialect: Dialect, diagnostics: &mut Diagnostics) -> Tree {
    match dialect {
        Dialect::Snek => snek::parse(Cursor::new(text, dialect, diagnostics)),
        Dialect::Tucan => tucan::parse(text, diagnostics),
        Dialect::Heap => heap::parse(Cursor::new(text, dialect, diagnostics)),
        _ => garter::parse(Cursor::new(text, dialect, diagnostics), dialect),
    }
}

pub fn parse_collector(text: &str, diagnostics: &mut Diagnostics) -> Tree {
    garter::parse_collector(Cursor::new(text, Dialect::Garter, diagnostics))
}
