//! The rounded patch behind a piece of text: its wash, or paper where the text lies on a line.

use super::{Painter, ROW, Shape, bounds, rounded};
use crate::view::scene::{Area, Point, Wash};

/// The latest one. Text that follows on directly lengthens it, so that a phrase has no seams.
#[derive(Clone, Copy)]
pub struct Backdrop {
    area: Area,
    wash: Option<Wash>,
    /// Its place among the painter's figures.
    figure: usize,
}

impl Painter {
    pub(super) fn backdrop(&mut self, area: Area, wash: Option<Wash>) {
        let start = Point { x: area.x, y: area.y };
        if wash.is_none() && !self.ruled.iter().any(|rule| rule.contains(start)) {
            return;
        }
        let before = self.backdrop.take().filter(|before| {
            (before.area.right(), before.area.y, before.wash) == (area.x, area.y, wash)
                && self.figures[before.figure].owner == self.owner
        });
        let area = before.map_or(area, |it| Area { width: it.area.width + area.width, ..it.area });
        let [left, top, right, bottom] = bounds(area);
        let (inset, radius) = match wash {
            Some(Wash::Phase) => (0.0, ROW / 2.0),
            Some(_) => (0.0, 5.0),
            None => (2.0, ROW / 2.0),
        };
        let Some(path) = rounded([left, top + inset, right, bottom - inset], radius) else {
            return;
        };
        let figure = before.map_or(self.figures.len(), |before| before.figure);
        match self.figures.get_mut(figure) {
            Some(figure) => figure.shape = Shape::Fill(path),
            None => self.fill(Some(path), wash.map_or(self.theme.paper, |it| self.theme.wash(it))),
        }
        self.backdrop = Some(Backdrop { area, wash, figure });
    }
}
