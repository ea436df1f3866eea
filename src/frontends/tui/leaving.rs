//! Asks before a presentation ends, since one stray key must not lose the lecturer's place.

use crate::view::scene::Footer;
use crossterm::event::{KeyCode, KeyEvent};

pub fn question() -> Footer {
    Footer::Error("End the presentation? y ends it; any other key goes on.".into())
}

/// The answer is not the key that asked, which may have been held down.
pub fn is_confirmed(on_show: &Footer, key: KeyEvent) -> bool {
    *on_show == question() && matches!(key.code, KeyCode::Char('y' | 'Y'))
}
