//! Painters: each turns a scene into one medium, and decides nothing about layout.

mod colours;
mod escapes;
mod glyphs;
pub(crate) mod picture;
mod rgb;
mod terminal;
mod theme;

pub use colours::{Colours, colour_is_unwanted, terminal_is_dumb};
pub use escapes::write_changes;
pub use rgb::Rgb;
pub use terminal::{Terminal, plain_text};
pub use theme::palette;

pub fn usual_theme() -> crate::view::scene::ThemeName {
    if colour_is_unwanted() { crate::view::scene::ThemeName::Mono } else { Default::default() }
}
