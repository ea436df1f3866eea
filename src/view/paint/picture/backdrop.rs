//! The rounded patch behind a piece of text: its wash, or paper where the text lies on a line.
//! On the border of an object it has an outline, so that it is a tag and not a gap.

use super::{Painter, ROW, Shape, bounds, rounded};
use crate::view::scene::{Area, Point, Style, Wash};
use std::ops::Range;

/// The latest one. Text that follows on directly lengthens it, so that a phrase has no seams.
pub struct Backdrop {
    area: Area,
    wash: Option<Wash>,
    /// Its fill and any outline, among the painter's figures.
    figures: Range<usize>,
}

impl Painter {
    pub(super) fn is_on_a_line(&self, area: Area) -> bool {
        self.ruled.iter().any(|rule| rule.contains(Point { x: area.x, y: area.y }))
            || area.points().any(|at| self.crossed.contains(&at))
    }

    pub(super) fn backdrop(&mut self, mut area: Area, Style { ink, wash, .. }: Style) {
        let start = Point { x: area.x, y: area.y };
        if wash.is_none() && !self.is_on_a_line(area) {
            return;
        }
        let is_tag = wash.is_none() && self.objects.iter().any(|(it, _)| it.contains(start));
        let before = self.backdrop.take().filter(|before| {
            (before.area.right(), before.area.y, before.wash) == (area.x, area.y, wash)
                && self.figures[before.figures.start].owner == self.owner
        });
        if let Some(before) = &before {
            area = Area { width: before.area.width + area.width, ..before.area };
        }
        let [left, top, right, bottom] = bounds(area);
        let path = match wash {
            Some(Wash::Phase) => rounded([left, top, right, bottom], ROW / 2.0),
            Some(_) => rounded([left, top, right, bottom], 5.0),
            None if is_tag => rounded([left - 2.0, top + 1.0, right + 2.0, bottom + 0.5], 6.0),
            None => rounded([left, top + 2.0, right, bottom - 2.0], 0.0),
        };
        let Some(path) = path else { return };
        let figures = if let Some(Backdrop { figures, .. }) = before {
            for figure in &mut self.figures[figures.clone()] {
                if let Shape::Fill(old) | Shape::Stroke(old, ..) = &mut figure.shape {
                    *old = path.clone();
                }
            }
            figures
        } else {
            let (first, theme) = (self.figures.len(), self.theme);
            self.fill(Some(path.clone()), wash.map_or(theme.paper, |wash| theme.wash(wash)));
            self.stroke(is_tag.then_some(path), theme.ink(ink), 1.2, None);
            first..self.figures.len()
        };
        self.backdrop = Some(Backdrop { area, wash, figures });
    }
}
