//! One printed page, as text and figures from top to bottom.

use super::scene::Scene;

pub struct Sheet {
    pub title: String,
    pub blocks: Vec<Block>,
}

/// The text is Garter's own, never a user's. It is ASCII, with code between backquotes.
pub enum Block {
    Heading(String),
    Paragraph(String),
    List(Vec<String>),
    Figure(Scene),
}

/// The pieces of `text`, each with whether it is code.
pub fn pieces(text: &str) -> impl Iterator<Item = (&str, bool)> {
    text.split('`').zip([false, true].into_iter().cycle())
}
