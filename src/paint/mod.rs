//! Painters: each turns a scene into one medium, and decides nothing about layout.

mod glyphs;
pub mod picture;
mod terminal;
mod theme;

pub use terminal::{Terminal, plain_text};
pub use theme::{Rgb, palette};

/// See <https://no-color.org>.
pub fn colour_is_unwanted() -> bool {
    std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
}

pub fn usual_theme() -> crate::scene::ThemeName {
    if colour_is_unwanted() { crate::scene::ThemeName::Mono } else { Default::default() }
}
