//! Adds items to a scene, keeping text inside one pane.

use super::{Area, Ink, Item, Prose, Role, Scene, Style, Target, Wash, point};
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

    /// Words that a picture sets by itself in `area`. `on_grid` draws them for a terminal.
    pub fn prose(
        &mut self,
        area: Area,
        role: Role,
        runs: &[(&str, Style)],
        on_grid: impl FnOnce(&mut Pen),
    ) {
        let first = self.scene.items.len();
        on_grid(self);
        let on_grid = self.scene.items.split_off(first);
        // Narrow letters are a third of a column wide, so no more than this can be shown.
        let most = 4 * area.width * area.height;
        let runs = runs.iter().map(|&(text, style)| {
            let lines = text.split('\n').take(most as usize).map(|line| fit(line, most));
            (lines.collect::<Vec<_>>().join("\n"), style)
        });
        if !on_grid.is_empty() {
            self.add(Item::Prose(Prose { area, runs: runs.collect(), role, on_grid }));
        }
    }

    /// Prose of one style, which fills `area` from the top.
    pub fn wrapped(&mut self, area: Area, role: Role, text: &str, style: Style) {
        Pen::new(self.scene, area).prose(area, role, &[(text, style)], |pen| {
            pen.paragraph(area.x, area.y, text, style);
        });
    }

    /// One row of prose, which starts at `x` and has at most `columns`.
    pub fn label(&mut self, x: i32, y: i32, columns: i32, role: Role, runs: &[(&str, Style)]) {
        let area = Area::new(x, y, columns.min(self.area.right() - x), 1);
        if self.area.contains(point(x, y)) {
            Pen::new(self.scene, area).prose(area, role, runs, |pen| pen.runs(x, y, runs));
        }
    }

    /// Draws the pane's title, and moves the pen's area below it. Returns the title's end.
    ///
    /// Only a terminal has a rule there. In a picture, every label on that row would cut it.
    pub fn title(&mut self, title: &str, detail: &str) -> i32 {
        let Area { x, y, .. } = self.area;
        let title = format!("{title} ");
        let detail = if detail.is_empty() { String::new() } else { format!("{detail} ") };
        let runs = [(&*title, Ink::Title.bold()), (&*detail, Ink::Dim.into())];
        if self.area.is_empty() {
            self.area = self.area.split_top(1).1;
            return x;
        }
        let end = self.area.right().min(x + width(&title) + width(&detail));
        self.prose(Area::new(x, y, end - x, 1), Role::Label, &runs, |pen| {
            let points = vec![point(x, y), point(pen.area.right() - 1, y)];
            pen.add(Item::Line { points, ink: Ink::Faint });
            pen.runs(x, y, &runs);
        });
        self.area = self.area.split_top(1).1;
        end
    }

    fn runs(&mut self, x: i32, y: i32, runs: &[(&str, Style)]) {
        runs.iter().fold(x, |x, &(text, style)| self.text(x, y, text, style));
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
