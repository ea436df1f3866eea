//! The items that the heap's diagrams are made of. Each medium draws them in its own way.

use super::{Area, Ink, Outline, Point, Style, Wash};
use garter_tracer::ObjectId;

/// How far a trace has got with an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shade {
    White,
    Grey,
    Black,
}

/// An object as a box of one row, or free words as a box of one or more. Its first column is its border.
#[derive(Clone, Debug)]
pub struct Chip {
    pub area: Area,
    pub name: String,
    pub parts: Vec<Part>,
    pub outline: Outline,
    pub ink: Ink,
    pub shade: Option<Shade>,
    pub is_marked: bool,
    pub wash: Option<Wash>,
    /// Whether the object goes on past the left and the right.
    pub open: [bool; 2],
    /// How many empty rows are above it. A picture may draw into them.
    pub headroom: i32,
    pub object: Option<ObjectId>,
}

/// Its text goes in the middle of its area.
#[derive(Clone, Debug)]
pub struct Part {
    pub area: Area,
    pub text: String,
    pub style: Style,
}

/// An object that is only a letter or two wide.
#[derive(Clone, Debug)]
pub struct Tile {
    pub area: Area,
    pub name: String,
    pub outline: Outline,
    pub style: Style,
    pub shade: Option<Shade>,
    pub object: Option<ObjectId>,
}

/// A curve from a part of one chip to another chip. A terminal has no room for it, and the part says as much.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub from: Area,
    pub to: Area,
    pub ink: Ink,
    pub dotted: bool,
    pub headroom: i32,
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// Its name, and a column on each side.
    pub area: Area,
    pub object: ObjectId,
    pub outline: Outline,
    pub ink: Ink,
    pub shade: Option<Shade>,
    pub wash: Option<Wash>,
    /// From one level of the graph to the next.
    pub level_rows: i32,
}

/// To a node, from another or from a root's name.
#[derive(Clone, Debug)]
pub struct Edge {
    pub from: Area,
    pub to: Area,
    /// For a terminal: horizontal and vertical pieces, which end inside the node.
    pub route: Vec<Point>,
    pub has_head: bool,
    /// For a picture: what its curve must stay in.
    pub within: Area,
    /// From one level of the graph to the next.
    pub level_rows: i32,
    pub is_root: bool,
    /// There is an edge the other way too.
    pub is_mutual: bool,
    pub is_bold: bool,
    pub dotted: bool,
    pub ink: Ink,
}
