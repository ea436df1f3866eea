//! One printed page, as text and figures from top to bottom.

use garter_tracer::HeapOffset;

pub struct Sheet {
    pub title: String,
    /// Whether it has a line for a student's name.
    pub asks_name: bool,
    pub blocks: Vec<Block>,
}

/// The text is Garter's own, never a user's. It is ASCII, with code between backquotes.
pub enum Block {
    Heading(String),
    Paragraph(String),
    List(Vec<String>),
    Figure(WordGrid),
}

/// The heap as words and their addresses, with no hint of which objects are live.
#[derive(Clone)]
pub struct WordGrid {
    /// The roots and the like, each with its name and its value.
    pub boxes: Vec<(String, String)>,
    pub rows: Vec<Row>,
}

#[derive(Clone)]
pub struct Row {
    pub caption: Option<String>,
    pub addresses: Vec<HeapOffset>,
    pub groups: Vec<Group>,
}

/// An object, or neighbouring words that are in none.
#[derive(Clone)]
pub struct Group {
    pub letter: Option<String>,
    pub words: Vec<String>,
}

impl WordGrid {
    /// The same names and addresses, for a student to fill in.
    pub fn blank(&self) -> WordGrid {
        let mut grid = self.clone();
        grid.boxes.iter_mut().for_each(|(_, value)| value.clear());
        for row in &mut grid.rows {
            let words = vec![String::new(); row.addresses.len()];
            row.groups = vec![Group { letter: None, words }];
        }
        grid
    }
}

/// The pieces of `text`, each with whether it is code.
pub fn pieces(text: &str) -> impl Iterator<Item = (&str, bool)> {
    text.split('`').zip([false, true].into_iter().cycle())
}
