//! Adds items to a scene, keeping text inside one pane.

use super::{Area, Ink, Item, Scene, Style, Target, Wash, point};
use crate::system::text::harmless;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Coordinates are the screen's, not the pane's, so that an arrow can cross between panes.
pub struct Pen<'a> {
    pub scene: &'a mut Scene,
    pub area: Area,
}

impl<'a> Pen<'a> {
    pub fn new(scene: &'a mut Scene, area: Area) -> Pen<'a> {
        Pen { scene, area }
    }

    /// Returns the column after the text. Text that is cut short ends in an ellipsis.
    pub fn text(&mut self, x: i32, y: i32, text: &str, style: impl Into<Style>) -> i32 {
        if text.is_empty() || !self.area.contains(point(x, y)) {
            return x;
        }
        let text = fit(text, self.area.right() - x);
        let end = x + width(&text);
        self.scene.items.push(Item::Text { at: point(x, y), text, style: style.into() });
        end
    }

    /// Ends at column `end`, and returns where it starts.
    pub fn text_before(&mut self, end: i32, y: i32, text: &str, style: impl Into<Style>) -> i32 {
        self.text(end - width(text), y, text, style);
        end - width(text)
    }

    /// As many lines of `text` as fit from row `y` down. Returns the row after them.
    pub fn paragraph(&mut self, x: i32, y: i32, text: &str, style: impl Into<Style>) -> i32 {
        let (style, columns) = (style.into(), (self.area.right() - x).max(1) as usize);
        let (mut lines, rows) =
            (textwrap::wrap(text, columns), (self.area.bottom() - y).max(1) as usize);
        if lines.len() > rows {
            let rest = lines.split_off(rows - 1).join(" ");
            lines.push(rest.into());
        }
        for (y, line) in (y..).zip(&lines) {
            self.text(x, y, line, style);
        }
        y + lines.len() as i32
    }

    /// Draws the pane's title and its rule, and moves the pen's area below them. Returns the title's end.
    pub fn title(&mut self, title: &str, detail: &str) -> i32 {
        let Area { x, y, .. } = self.area;
        if !self.area.is_empty() {
            self.add(Item::Line {
                points: vec![point(x, y), point(self.area.right() - 1, y)],
                ink: Ink::Faint,
            });
        }
        let end = self.text(x, y, &format!("{title} "), Ink::Title.bold());
        let end = if detail.is_empty() {
            end
        } else {
            self.text(end, y, &format!("{detail} "), Ink::Dim)
        };
        self.area = self.area.split_top(1).1;
        end
    }

    /// A pen for the row that [`Pen::title`] drew.
    pub fn title_row(&mut self) -> Pen<'_> {
        Pen::new(self.scene, Area { y: self.area.y - 1, height: 1, ..self.area })
    }

    pub fn wash(&mut self, x: i32, y: i32, columns: i32, wash: Wash) {
        if self.area.contains(point(x, y)) {
            self.add(Item::Wash(Area::new(x, y, columns.min(self.area.right() - x), 1), wash));
        }
    }

    pub fn add(&mut self, item: Item) {
        self.scene.items.push(item);
    }

    pub fn target(&mut self, area: Area, target: Target) {
        self.scene.targets.push((area, target));
    }
}

pub fn width(text: &str) -> i32 {
    text.width() as i32
}

/// `text` on one line, made harmless, in at most `columns`.
pub fn fit(text: &str, columns: i32) -> String {
    // Enough to overflow, even with marks that take no room.
    let enough = text.floor_char_boundary(16 * columns.max(0) as usize + 16);
    let text = harmless(&text[..enough]).replace(['\n', '\t'], " ");
    if width(&text) <= columns {
        return text;
    }
    let mut used = 1;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0) as i32;
        used <= columns
    };
    text.chars().take_while(fits).chain((columns > 0).then_some('…')).collect()
}
