//! The heap as an exam shows it: words and their addresses, and no hint of which objects are live.

use super::pen::{Pen, width};
use super::{Area, Cells, Ink, Item, Outline, Role, Scene, Size, Style};
use garter_tracer::HeapOffset;

/// Sixteen words of five characters, with the lines between them.
pub const COLUMNS: i32 = 97;
/// A caption, the addresses, and a box.
const ROW_HEIGHT: i32 = 5;
const BOX_HEIGHT: i32 = 3;
/// Of a root's box, and from one root to the next.
const BOX_WIDTH: i32 = 13;
const BOX_PITCH: i32 = 21;

#[derive(Clone)]
pub struct WordGrid {
    /// The roots and the like, each with its name and its value.
    pub boxes: Vec<(String, String)>,
    pub rows: Vec<Row>,
}

#[derive(Clone)]
pub struct Row {
    pub caption: String,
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

    pub fn scene(&self) -> Scene {
        let height = BOX_HEIGHT + ROW_HEIGHT * self.rows.len() as i32;
        let size = Size { columns: COLUMNS as u16, rows: height as u16 };
        let mut scene = Scene::new(size);
        let mut pen = Pen::new(&mut scene, size.area());
        for (index, (name, value)) in (0..).zip(&self.boxes) {
            let x = 3 + index * BOX_PITCH;
            pen.text_before(x, 1, name, Ink::Text.bold());
            let group = Group { letter: None, words: vec![value.clone()] };
            group.draw(&mut pen, x, 0, BOX_WIDTH - 1);
        }
        for (index, row) in (0..).zip(&self.rows) {
            row.draw(&mut pen, BOX_HEIGHT + index * ROW_HEIGHT);
        }
        scene
    }
}

impl Row {
    fn draw(&self, pen: &mut Pen, y: i32) {
        let pitch = (COLUMNS - 1) / self.addresses.len() as i32;
        pen.label(0, y, COLUMNS, Role::Label, &[(&self.caption, Ink::Text.bold())]);
        for (index, address) in (0..).zip(&self.addresses) {
            pen.text(1 + index * pitch, y + 1, &address.to_string(), Ink::Dim);
        }
        let mut x = 0;
        for group in &self.groups {
            group.draw(pen, x, y + 2, pitch);
            x += pitch * group.words.len() as i32;
        }
    }
}

impl Group {
    fn draw(&self, pen: &mut Pen, x: i32, y: i32, pitch: i32) {
        let area = Area::new(x, y, pitch * self.words.len() as i32 + 1, BOX_HEIGHT);
        let outline = if self.letter.is_some() { Outline::Live } else { Outline::Free };
        let ink = Ink::Text;
        pen.add(Item::Cells(Cells { area, pitch, outline, ink, open: [false; 2], object: None }));
        for (index, word) in (0..).zip(&self.words) {
            let indent = 1 + (pitch - 1 - width(word)) / 2;
            pen.text(x + index * pitch + indent, y + 1, word, Style::from(ink));
        }
        if let Some(letter) = &self.letter {
            pen.text(x + 2, y, &format!(" {letter} "), ink.bold());
        }
    }
}
