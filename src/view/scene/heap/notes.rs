//! Puts short labels where they cover no other. Those that matter most must come first.

use super::super::pen::{Pen, width};
use super::super::{Area, Point, Style, point};
use std::collections::HashSet;

pub struct Notes<'a, 'b> {
    pen: &'a mut Pen<'b>,
    taken: HashSet<Point>,
}

impl<'a, 'b> Notes<'a, 'b> {
    pub fn new(pen: &'a mut Pen<'b>) -> Notes<'a, 'b> {
        Notes { pen, taken: HashSet::new() }
    }

    /// False if it would not fit there.
    pub fn put(&mut self, at: Point, text: &str, style: Style) -> bool {
        let area = Area::new(at.x, at.y, width(text), 1);
        let is_clear =
            area.points().all(|it| self.pen.area.contains(it) && !self.taken.contains(&it));
        if is_clear {
            self.pen.text(at.x, at.y, text, style);
            // A cursor keeps a space after it.
            self.taken.extend(
                Area { width: area.width + i32::from(text.starts_with('▲')), ..area }.points(),
            );
        }
        is_clear
    }

    /// As far left in `row` as there is room.
    pub fn put_within(&mut self, row: Area, text: &str, style: Style) -> bool {
        (row.x..=row.right() - width(text)).any(|x| self.put(point(x, row.y), text, style))
    }
}
