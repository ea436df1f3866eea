//! A chart's axes and lines, placed on the grid. Each medium draws them in its own way.

use super::Form;
use crate::view::scene::{Area, Ink, Point};

/// Columns for a sample of a line, which stands before its name.
pub const KEY_COLUMNS: i32 = 4;

/// Everything in it is measured in cells, to the right of `origin` and up from it.
#[derive(Clone, Debug)]
pub struct Plot {
    /// The cell at whose centre the axes meet.
    pub origin: Point,
    pub across: Ruler,
    pub up: Ruler,
    /// Centred under the ticks.
    pub across_title: String,
    /// Where each begins and ends.
    pub collections: Vec<[f32; 2]>,
    pub collections_key: Option<Spot>,
    pub curves: Vec<Curve>,
}

#[derive(Clone, Debug)]
pub struct Ruler {
    pub cells: i32,
    /// Each is at the centre of a cell, so a terminal shows it exactly where it is.
    pub ticks: Vec<(i32, String)>,
}

#[derive(Clone, Debug)]
pub struct Curve {
    pub form: Form,
    pub ink: Ink,
    pub marker: Marker,
    /// Each is an unbroken line.
    pub pieces: Vec<Vec<Spot>>,
    /// The bottom and the top of each.
    pub spreads: Vec<[Spot; 2]>,
    /// The left end of its sample, if the legend has room for it.
    pub key: Option<Spot>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub x: f32,
    pub y: f32,
}

/// A picture gives each its own dashes too, so that lines can be told apart in grey.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    Dot,
    Square,
    Triangle,
    Diamond,
    Cross,
    Plus,
    Wedge,
}

impl Marker {
    pub(super) fn nth(index: usize) -> Marker {
        use Marker::*;
        let all = [Dot, Square, Triangle, Diamond, Cross, Plus, Wedge];
        all[index % all.len()]
    }
}

impl Plot {
    pub fn cell(&self, spot: Spot) -> Point {
        Point { x: self.origin.x + spot.x.round() as i32, y: self.origin.y - spot.y.round() as i32 }
    }

    /// The cells above the horizontal axis.
    pub fn area(&self) -> Area {
        let Point { x, y } = self.origin;
        Area::new(x, y - self.up.cells, self.across.cells + 1, self.up.cells)
    }
}

impl Spot {
    pub fn moved_right(self, columns: f32) -> Spot {
        Spot { x: self.x + columns, ..self }
    }
}

impl Curve {
    /// The ends and the middle of its sample in the legend.
    pub fn sample(&self) -> Option<[Spot; 3]> {
        let last = (KEY_COLUMNS - 1) as f32;
        self.key.map(|key| [key, key.moved_right(last / 2.0), key.moved_right(last)])
    }
}
