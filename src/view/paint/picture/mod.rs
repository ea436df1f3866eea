//! Turns a scene into a diagram of real boxes and curved arrows, which each format only has to spell.

mod backdrop;
mod boxes;
mod curves;
mod font;
mod masks;
pub mod pdf;
mod plot;
mod prose;
pub mod raster;
pub mod sheet;
pub mod svg;
pub mod tikz;

use super::{Colours, Rgb, theme::Theme};
use crate::view::scene::{
    Area, Cells, Chip, Ink, Item, Outline, Point, Scene, Style, ThemeName, Tile,
};
use garter_tracer::ObjectId;
use std::collections::HashSet;
use tiny_skia::{Path, PathBuilder, Rect, Transform};
use unicode_width::UnicodeWidthStr;

/// The size of one character cell, in the picture's units.
const COLUMN: f32 = 12.0;
const ROW: f32 = 24.0;
/// At which a character of the font is one column wide.
const FONT_SIZE: f32 = 19.93;
/// From the top of a row.
const BASELINE: f32 = 18.7;
const CORNER: f32 = 9.0;
/// Around the scene. With it, the default 94×26 cells make a picture of exactly 16:9.
const MARGIN: (f32, f32) = (12.0, 12.0);

pub struct Picture {
    pub width: f32,
    pub height: f32,
    paper: Rgb,
    /// Back to front.
    figures: Vec<Figure>,
}

struct Figure {
    shape: Shape,
    colour: Rgb,
    /// The object that it is part of, and where that object is. When that changes, it can glide.
    owner: Option<(ObjectId, Point)>,
}

enum Shape {
    Fill(Path),
    /// With the lengths of a dash and a gap, if it is dashed.
    Stroke(Path, f32, Option<[f32; 2]>),
    /// At the left end of its baseline.
    Text {
        x: f32,
        y: f32,
        text: String,
        bold: bool,
    },
    /// The same, off the grid.
    Prose {
        x: f32,
        y: f32,
        text: String,
        font: font::Font,
    },
}

impl Picture {
    pub fn of(scene: &Scene, theme: ThemeName) -> Picture {
        let mut painter = Painter {
            theme: Theme::named(theme, Colours::Millions),
            figures: Vec::new(),
            ruled: Vec::new(),
            crossed: HashSet::new(),
            backdrop: None,
            objects: Vec::new(),
            grounds: Vec::new(),
            owner: None,
            dots: Vec::new(),
            nodes: scene
                .items
                .iter()
                .filter_map(|it| match it {
                    Item::Node(node) => Some(node.area),
                    Item::Edge(edge) => edge.is_root.then_some(edge.from),
                    _ => None,
                })
                .collect(),
        };
        scene.items.iter().for_each(|item| painter.item(item));
        painter.finish_dots();
        let (width, height) = (
            f32::from(scene.size.columns) * COLUMN + 2.0 * MARGIN.0,
            f32::from(scene.size.rows) * ROW + 2.0 * MARGIN.1,
        );
        Picture { width, height, paper: painter.theme.paper, figures: painter.figures }
    }
}

struct Painter {
    theme: &'static Theme,
    figures: Vec<Figure>,
    /// Rows that a line runs along. Text there breaks the line.
    ruled: Vec<Area>,
    /// Cells that a curve passes. It goes behind any text there.
    crossed: HashSet<Point>,
    backdrop: Option<backdrop::Backdrop>,
    objects: Vec<(Area, ObjectId)>,
    /// What has been filled, back to front. Text must be legible on the colour that is behind it.
    grounds: Vec<(Area, Rgb)>,
    owner: Option<(ObjectId, Point)>,
    /// The graph's nodes and labels, which its edges must go round.
    nodes: Vec<Area>,
    /// Where links start.
    dots: Vec<(tiny_skia::Point, Ink)>,
}

/// How much of its cell a shading character covers.
fn tint_of(character: char) -> Option<f32> {
    match character {
        '░' => Some(0.2),
        '▒' => Some(0.5),
        '▓' => Some(0.75),
        '█' => Some(1.0),
        _ => None,
    }
}

impl Painter {
    fn item(&mut self, item: &Item) {
        self.owner = match item {
            Item::Cells(Cells { area, object, .. })
            | Item::Chip(Chip { area, object, .. })
            | Item::Tile(Tile { area, object, .. }) => {
                object.map(|id| (id, Point { x: area.x, y: area.y }))
            }
            Item::Text { at: Point { x, y }, .. } | Item::Wash(Area { x, y, .. }, _) => {
                let around =
                    self.objects.iter().find(|(area, _)| area.contains(Point { x: *x, y: *y }));
                around.map(|&(area, id)| (id, Point { x: area.x, y: area.y }))
            }
            _ => None,
        };
        match item {
            Item::Blank(area) => self.ground(*area, rounded(bounds(*area), 0.0), self.theme.paper),
            Item::Wash(area, wash) => {
                self.ground(*area, rounded(bounds(*area), 5.0), self.theme.wash(*wash))
            }
            Item::Frame(area) => {
                let border = self.border(*area);
                self.stroke(border, self.theme.ink(Ink::Title), 1.0, None);
            }
            Item::Text { at, text, style } if text.contains(|it| tint_of(it).is_some()) => {
                self.shaded_text(*at, text, *style)
            }
            Item::Text { at, text, style } => self.text(*at, text, *style),
            Item::Prose(prose) => self.prose(prose),
            Item::Line { points, ink } => self.line(points, *ink, 1.0, None),
            Item::Arrow { points, ink, dotted } => {
                self.line(points, *ink, 2.0, dotted.then_some([2.0, 5.0]));
                if let [.., from, to] = points[..] {
                    let degrees =
                        ((to.y - from.y) as f32).atan2((to.x - from.x) as f32).to_degrees();
                    let mut head = PathBuilder::new();
                    head.move_to(12.0, 0.0);
                    [6.0, -6.0].into_iter().for_each(|side| head.line_to(-1.0, side));
                    head.close();
                    let place =
                        Transform::from_rotate(degrees).post_translate(centre(to).0, centre(to).1);
                    self.fill(
                        head.finish().and_then(|head| head.transform(place)),
                        self.theme.ink(*ink),
                    );
                }
            }
            Item::Cells(cells) => self.cells(cells),
            Item::Chip(chip) => self.chip(chip),
            Item::Tile(tile) => self.tile(tile),
            Item::Link(link) => self.link(link),
            Item::Node(node) => self.node(node),
            Item::Edge(edge) => self.edge(edge),
            Item::Plot(plot) => self.plot(plot),
            Item::Bar { area, eighths, ink } => {
                let [left, _, right, bottom] = bounds(*area);
                self.fill(
                    rounded([left, bottom - *eighths as f32 * ROW / 8.0, right - 1.0, bottom], 0.0),
                    self.theme.ink(*ink),
                );
            }
        }
    }

    fn cells(&mut self, &Cells { area, pitch, outline, ink, object, .. }: &Cells) {
        self.objects.extend(object.map(|id| (area, id)));
        let (border, colour, paper) = (self.border(area), self.theme.ink(ink), self.theme.paper);
        let (width, dash) = match outline {
            Outline::Live => (2.5, None),
            Outline::Garbage | Outline::LeftBehind => (1.5, Some([5.0, 4.0])),
            Outline::Free => (1.0, None),
        };
        if outline == Outline::Live {
            self.ground(area, border.clone(), paper.towards(colour, 0.1));
        }
        for x in (area.x + pitch..area.right() - 1).step_by(pitch as usize) {
            let divider = curve(&[Point { x, y: area.y }, Point { x, y: area.bottom() - 1 }]);
            self.stroke(divider, paper.towards(colour, 0.55), 1.0, None);
        }
        self.stroke(border, colour, width, dash);
    }

    fn text(&mut self, at: Point, text: &str, style: Style) {
        let area = Area::new(at.x, at.y, text.width() as i32, 1);
        let [left, top, ..] = bounds(area);
        self.backdrop(area, style);
        let indent = (text.len() - text.trim_start_matches(' ').len()) as f32 * COLUMN;
        if !text.trim().is_empty() {
            let ground = self.grounds.iter().rfind(|(area, _)| area.contains(at));
            let ground = ground.map_or(self.theme.paper, |&(_, colour)| colour);
            self.add(
                Shape::Text {
                    x: left + indent,
                    y: top + BASELINE,
                    text: text.trim_matches(' ').into(),
                    bold: style.bold,
                },
                self.theme.foreground(style, ground),
            );
        }
    }

    /// A terminal shades a cell with dots. Here a flat tint is clearer, and far smaller in a file.
    fn shaded_text(&mut self, mut at: Point, text: &str, style: Style) {
        let characters: Vec<_> = text.chars().collect();
        for run in characters.chunk_by(|&a, &b| tint_of(a) == tint_of(b)) {
            let piece = String::from_iter(run);
            let area = Area::new(at.x, at.y, piece.width() as i32, 1);
            if let Some(tint) = tint_of(run[0]) {
                let [left, top, right, bottom] = bounds(area);
                let ground = style.wash.map_or(self.theme.paper, |wash| self.theme.wash(wash));
                let colour = ground.towards(self.theme.ink(style.ink), tint);
                self.fill(rounded([left, top + 1.0, right, bottom - 1.0], 0.0), colour);
            } else {
                self.text(at, &piece, style);
            }
            at.x = area.right();
        }
    }

    /// A rounded box through the centres of the cells at `area`'s edge.
    fn border(&mut self, area: Area) -> Option<Path> {
        self.ruled.extend([area.split_top(1).0, area.split_bottom(1).1]);
        let ((left, top), (right, bottom)) = (
            centre(Point { x: area.x, y: area.y }),
            centre(Point { x: area.right() - 1, y: area.bottom() - 1 }),
        );
        rounded([left + 2.0, top, right - 2.0, bottom], 6.0)
    }

    fn line(&mut self, points: &[Point], ink: Ink, width: f32, dash: Option<[f32; 2]>) {
        let level = points.windows(2).filter(|piece| piece[0].y == piece[1].y);
        self.ruled.extend(level.map(|piece| {
            Area::new(
                piece[0].x.min(piece[1].x),
                piece[0].y,
                (piece[0].x - piece[1].x).abs() + 1,
                1,
            )
        }));
        self.stroke(curve(points), self.theme.ink(ink), width, dash);
    }

    fn ground(&mut self, area: Area, path: Option<Path>, colour: Rgb) {
        self.grounds.push((area, colour));
        self.fill(path, colour);
    }

    fn fill(&mut self, path: Option<Path>, colour: Rgb) {
        path.into_iter().for_each(|path| self.add(Shape::Fill(path), colour));
    }

    fn stroke(&mut self, path: Option<Path>, colour: Rgb, width: f32, dash: Option<[f32; 2]>) {
        path.into_iter().for_each(|path| self.add(Shape::Stroke(path, width, dash), colour));
    }

    fn add(&mut self, shape: Shape, colour: Rgb) {
        self.figures.push(Figure { shape, colour, owner: self.owner });
    }
}

/// Left, top, right and bottom.
fn bounds(area: Area) -> [f32; 4] {
    let (x, y) =
        (|column: i32| MARGIN.0 + column as f32 * COLUMN, |row: i32| MARGIN.1 + row as f32 * ROW);
    [x(area.x), y(area.y), x(area.right()), y(area.bottom())]
}

fn cell_at(at: tiny_skia::Point) -> Point {
    Point { x: ((at.x - MARGIN.0) / COLUMN) as i32, y: ((at.y - MARGIN.1) / ROW) as i32 }
}

fn centre(Point { x, y }: Point) -> (f32, f32) {
    let [left, top, right, bottom] = bounds(Area::new(x, y, 1, 1));
    (left.midpoint(right), top.midpoint(bottom))
}

fn rounded([left, top, right, bottom]: [f32; 4], radius: f32) -> Option<Path> {
    if radius == 0.0 {
        return Rect::from_ltrb(left, top, right, bottom).map(PathBuilder::from_rect);
    }
    let start = (left.midpoint(right), top);
    let mut path = with_corners(
        &[start, (right, top), (right, bottom), (left, bottom), (left, top), start],
        radius,
    )?;
    path.close();
    path.finish()
}

fn curve(points: &[Point]) -> Option<Path> {
    with_corners(&points.iter().copied().map(centre).collect::<Vec<_>>(), CORNER)?.finish()
}

/// Straight pieces through `points`, with each corner rounded off.
fn with_corners(points: &[(f32, f32)], radius: f32) -> Option<PathBuilder> {
    let towards = |(x, y): (f32, f32), (to_x, to_y): (f32, f32)| {
        (
            x + ((to_x - x) / 2.0).clamp(-radius, radius),
            y + ((to_y - y) / 2.0).clamp(-radius, radius),
        )
    };
    let (mut path, first, last) = (PathBuilder::new(), points.first()?, points.last()?);
    path.move_to(first.0, first.1);
    for turn in points.windows(3) {
        let (before, after) = (towards(turn[1], turn[0]), towards(turn[1], turn[2]));
        path.line_to(before.0, before.1);
        path.quad_to(turn[1].0, turn[1].1, after.0, after.1);
    }
    path.line_to(last.0, last.1);
    Some(path)
}
