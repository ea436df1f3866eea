//! Arrows that start at a dot and touch their targets: between chips, and between a graph's nodes.

use super::boxes::{Sides, chip_sides, node_sides, oval};
use super::{COLUMN, Painter, ROW, bounds, cell_at};
use crate::view::scene::{Edge, Ink, Link};
use tiny_skia::{PathBuilder, Point};

const HEAD_LENGTH: f32 = 10.0;
/// Enough points to find each cell that a curve across the whole picture passes.
const SAMPLES: u32 = 200;
const DOT_RADIUS: f32 = 3.5;
/// How far an edge may bow to one side, as a part of its length. The straightest comes first.
const BOWS: [f32; 11] = [0.0, 0.15, -0.15, 0.3, -0.3, 0.5, -0.5, 0.8, -0.8, 1.2, -1.2];

/// A cubic Bézier curve.
#[derive(Clone, Copy)]
struct Curve([Point; 4]);

impl Painter {
    /// It leaves and arrives by the sides that face each other, or else arches over the top.
    pub(super) fn link(&mut self, link: &Link) {
        let [from, to] = [link.from, link.to].map(|area| chip_sides(area, link.headroom));
        let (start_x, rows) = (from[0].midpoint(from[2]), link.to.y - link.from.y);
        // Under a chip's name stands its address.
        let end_x =
            if rows < 0 { (to[0] + 6.5 * COLUMN).min(to[2] - COLUMN) } else { to[0] + COLUMN };
        let (start, end) = (
            at(start_x, if rows > 0 { from[3] } else { from[1] }),
            at(end_x, if rows < 0 { to[3] } else { to[1] }),
        );
        // Longer arrows arch higher, so that they nest. A curve rises three quarters of this.
        let headroom = (link.headroom as f32 * ROW - (bounds(link.from)[1] - from[1])).max(15.0);
        let arch = (12.0 + (end.x - start.x).abs() / 11.0).min(headroom / 0.75 - HEAD_LENGTH);
        let [leave, arrive] = match rows {
            0 => [-arch, -arch - HEAD_LENGTH],
            _ => [0.6, -0.6].map(|part| part * (end.y - start.y)),
        };
        let curve = Curve([start, start + at(0.0, leave), end + at(0.0, arrive), end]);
        self.arrow(curve, link.ink, if link.dotted { 2.4 } else { 1.8 }, link.dotted);
        self.crossed.extend((0..=SAMPLES).map(|it| cell_at(curve.at(it as f32 / SAMPLES as f32))));
        self.dots.push((start, link.ink));
    }

    /// They go on last, so that no chip covers half of one.
    pub(super) fn finish_dots(&mut self) {
        for (Point { x, y }, ink) in std::mem::take(&mut self.dots) {
            self.fill(oval(grown([x, y, x, y], DOT_RADIUS)), self.theme.ink(ink));
        }
    }

    /// Straight if it can be, and otherwise bowed just enough to miss the other nodes.
    pub(super) fn edge(&mut self, edge: &Edge) {
        let to = node_sides(edge.to, edge.level_rows);
        let width = if edge.is_bold { 3.2 } else { 1.6 };
        if edge.from == edge.to {
            let [near, far] = [at(8.0, -52.0), at(56.0, -18.0)].map(|it| middle(to) + it);
            let curve = Curve([rim(to, near, false), near, far, rim(to, far, false)]);
            return self.arrow(curve, edge.ink, width, edge.dotted);
        }
        let from = if edge.is_root {
            grown(bounds(edge.from), 2.0)
        } else {
            node_sides(edge.from, edge.level_rows)
        };
        let others = self.nodes.iter().filter(|&&it| it != edge.from && it != edge.to);
        let others: Vec<_> =
            others.map(|&it| grown(node_sides(it, edge.level_rows), 3.0)).collect();
        let bowed = |bow: &f32| {
            let (a, b) = (middle(from), middle(to));
            let pull = at((a.y - b.y) * bow, (b.x - a.x) * bow);
            let [near, far] =
                [0.25, 0.75].map(|part| mix(a, b, part) + mix(Point::zero(), pull, 0.66));
            Curve([rim(from, near, edge.is_root), near, far, rim(to, far, false)]).tightened()
        };
        let pane = grown(bounds(edge.within), 6.0);
        let is_astray = |at: &Point| !holds(pane, *at) || others.iter().any(|&it| holds(it, *at));
        let strays =
            |curve: &Curve| (1..24).map(|it| curve.at(it as f32 / 24.0)).filter(is_astray).count();
        let bows = BOWS.iter().filter(|&&bow| !edge.is_mutual || bow > 0.0).take(if edge.is_root {
            1
        } else {
            BOWS.len()
        });
        let curve = bows.map(bowed).min_by_key(strays).expect("there are some");
        self.arrow(curve, edge.ink, width, edge.dotted);
    }

    fn arrow(
        &mut self,
        Curve([start, first, second, tip]): Curve,
        ink: Ink,
        width: f32,
        dotted: bool,
    ) {
        let length = HEAD_LENGTH + width - 2.0;
        let base = mix(tip, second, length / tip.distance(second).max(0.1));
        let (mut line, mut head, colour) =
            (PathBuilder::new(), PathBuilder::new(), self.theme.ink(ink));
        let second = if tip.distance(second) < length { base } else { second };
        line.move_to(start.x, start.y);
        line.cubic_to(first.x, first.y, second.x, second.y, base.x, base.y);
        self.stroke(line.finish(), colour, width, dotted.then_some([4.0, 4.5]));
        let side = at((base.y - tip.y) / 2.0, (tip.x - base.x) / 2.0);
        head.move_to(tip.x, tip.y);
        [base + side, base - side].into_iter().for_each(|corner| head.line_to(corner.x, corner.y));
        head.close();
        self.fill(head.finish(), colour);
    }
}

impl Curve {
    fn at(self, part: f32) -> Point {
        let [a, b, c, d] = self.0;
        let [ab, bc, cd] = [mix(a, b, part), mix(b, c, part), mix(c, d, part)];
        mix(mix(ab, bc, part), mix(bc, cd, part), part)
    }

    /// Between close nodes, the control points would lie inside them.
    fn tightened(self) -> Curve {
        let [a, b, c, d] = self.0;
        if b.distance(c) * 1.5 < a.distance(d) {
            self
        } else {
            Curve([a, mix(a, d, 0.33), mix(a, d, 0.66), d])
        }
    }
}

fn at(x: f32, y: f32) -> Point {
    Point::from_xy(x, y)
}

fn mix(from: Point, to: Point, part: f32) -> Point {
    at(from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part)
}

fn middle([left, top, right, bottom]: Sides) -> Point {
    at(left.midpoint(right), top.midpoint(bottom))
}

fn grown([left, top, right, bottom]: Sides, by: f32) -> Sides {
    [left - by, top - by, right + by, bottom + by]
}

fn holds([left, top, right, bottom]: Sides, point: Point) -> bool {
    (left..right).contains(&point.x) && (top..bottom).contains(&point.y)
}

/// Where the way from the middle of `sides` to `target` leaves them, or else the ellipse in them.
fn rim(sides: Sides, target: Point, is_square: bool) -> Point {
    let centre = middle(sides);
    let (x, y) = (
        (target.x - centre.x) / (sides[2] - centre.x),
        (target.y - centre.y) / (sides[3] - centre.y),
    );
    let reach = if is_square { x.abs().max(y.abs()) } else { x.hypot(y) };
    mix(centre, target, 1.0 / reach.max(0.01))
}
