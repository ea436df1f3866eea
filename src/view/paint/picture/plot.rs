//! A chart's axes and lines, as curves.

use super::font::{Face, Font};
use super::{COLUMN, Painter, ROW, Shape, centre, rounded};
use crate::view::scene::{Curve, Form, Ink, KEY_COLUMNS, Marker, Plot, Spot};
use tiny_skia::{Path, PathBuilder};

const LABEL: Font = Font { face: Face::Sans, size: 19.0 };
const TITLE: Font = Font { face: Face::Sans, size: 21.0 };
/// From the middle of a line of digits down to its baseline.
const DROP: f32 = 7.0;
const TICK: f32 = 6.0;

type Place = (f32, f32);

impl Painter {
    pub(super) fn plot(&mut self, plot: &Plot) {
        let top = Spot { x: 0.0, y: plot.up.cells as f32 };
        for &[from, to] in &plot.collections {
            let (left, top) = place(plot, top.moved_right(from));
            self.collection([left, top, left + (to - from) * COLUMN, centre(plot.origin).1]);
        }
        if let Some(key) = plot.collections_key {
            let (x, y) = place(plot, key.moved_right((KEY_COLUMNS - 1) as f32 / 2.0));
            self.collection([x - 8.0, y - 9.0, x + 8.0, y + 5.0]);
        }
        let filled = plot.curves.iter().filter(|curve| curve.form == Form::Filled);
        filled.for_each(|curve| self.filling(plot, curve));
        self.axes(plot);
        // The first is drawn last, so that it is in front.
        plot.curves.iter().rev().for_each(|curve| self.series(plot, curve));
    }

    /// A pale band, which stands on a strong mark.
    fn collection(&mut self, [left, top, right, bottom]: [f32; 4]) {
        let (ink, right) = (self.theme.ink(Ink::Collector), right.max(left + 2.0));
        self.fill(rounded([left, top, right, bottom], 0.0), self.theme.paper.towards(ink, 0.1));
        self.fill(rounded([left, bottom, right, bottom + 5.0], 0.0), ink);
    }

    fn filling(&mut self, plot: &Plot, curve: &Curve) {
        let colour = self.theme.paper.towards(self.theme.ink(curve.ink), 0.22);
        let under = |spots: &[Spot]| {
            let feet = [*spots.last()?, spots[0]].map(|end| Spot { y: 0.0, ..end });
            polygon(spots.iter().chain(&feet).map(|&it| place(plot, it)))
        };
        for piece in &curve.pieces {
            self.fill(under(piece), colour);
            // A picture has no transparency, so the bands are drawn again where this hides them.
            for &[from, to] in &plot.collections {
                let within =
                    piece.partition_point(|it| it.x < from)..piece.partition_point(|it| it.x <= to);
                self.fill(
                    under(&piece[within]),
                    colour.towards(self.theme.ink(Ink::Collector), 0.1),
                );
            }
        }
        if let Some([left, _, right]) = curve.sample() {
            let [(left, y), (right, _)] = [left, right].map(|end| place(plot, end));
            self.fill(rounded([left, y, right, y + 10.0], 0.0), colour);
        }
    }

    fn axes(&mut self, plot: &Plot) {
        let (left, bottom) = centre(plot.origin);
        let right = left + plot.across.cells as f32 * COLUMN;
        let (strong, faint) = (self.theme.ink(Ink::Dim), self.theme.ink(Ink::Faint));
        for (row, label) in &plot.up.ticks {
            let y = bottom - *row as f32 * ROW;
            self.stroke(
                line([(left, y), (right, y)]),
                self.theme.paper.towards(faint, 0.33),
                1.0,
                None,
            );
            self.lettering((left - 10.0 - LABEL.width(label), y), label, LABEL, Ink::Dim);
        }
        self.stroke(line([(left, bottom), (right, bottom)]), strong, 1.5, None);
        for (column, label) in &plot.across.ticks {
            let x = left + *column as f32 * COLUMN;
            self.stroke(line([(x, bottom), (x, bottom + TICK)]), strong, 1.5, None);
            self.lettering(
                (x - LABEL.width(label) / 2.0, bottom + ROW - 2.0),
                label,
                LABEL,
                Ink::Dim,
            );
        }
        let x = (left.midpoint(right) - TITLE.width(&plot.across_title) / 2.0).max(left);
        self.lettering((x, bottom + 2.0 * ROW), &plot.across_title, TITLE, Ink::Text);
    }

    fn series(&mut self, plot: &Plot, curve: &Curve) {
        let colour = self.theme.ink(curve.ink);
        let (width, dash) = match curve.form {
            Form::Points => (2.2, dashes(curve.marker)),
            Form::Line => (1.6, None),
            Form::Filled => (3.0, None),
        };
        for ends in &curve.spreads {
            let [(x, low), (_, high)] = ends.map(|end| place(plot, end));
            let cap = |y| [(x, y), (x - 4.0, y), (x + 4.0, y), (x, y)];
            let whisker = line(cap(low).into_iter().chain(cap(high)));
            self.stroke(whisker, self.theme.paper.towards(colour, 0.66), 1.2, None);
        }
        let sample = curve.sample();
        for piece in curve.pieces.iter().map(Vec::as_slice).chain(sample.as_ref().map(|it| &it[..]))
        {
            self.stroke(line(piece.iter().map(|&it| place(plot, it))), colour, width, dash);
        }
        if curve.form == Form::Points {
            for spot in curve.pieces.iter().flatten().copied().chain(sample.map(|it| it[1])) {
                let path = marker(curve.marker, place(plot, spot));
                match curve.marker {
                    Marker::Dot => self.fill(path, colour),
                    // The others are hollow, so that equal readings do not hide each other.
                    _ => self.stroke(path, colour, 2.0, None),
                }
            }
        }
    }

    /// From the middle of its left end.
    fn lettering(&mut self, (x, y): Place, text: &str, font: Font, ink: Ink) {
        self.add(Shape::Prose { x, y: y + DROP, text: text.into(), font }, self.theme.ink(ink));
    }
}

fn place(plot: &Plot, spot: Spot) -> Place {
    let (x, y) = centre(plot.origin);
    (x + spot.x * COLUMN, y - spot.y * ROW)
}

fn dashes(marker: Marker) -> Option<[f32; 2]> {
    match marker {
        Marker::Dot => None,
        Marker::Square => Some([9.0, 6.0]),
        Marker::Triangle => Some([0.5, 5.0]),
        Marker::Diamond => Some([20.0, 6.0]),
        Marker::Cross => Some([4.0, 5.0]),
        Marker::Plus => Some([6.0, 11.0]),
        Marker::Wedge => Some([0.5, 9.0]),
    }
}

fn marker(marker: Marker, (x, y): Place) -> Option<Path> {
    let around = |corners: &'static [Place]| corners.iter().map(move |it| (x + it.0, y + it.1));
    match marker {
        Marker::Dot => PathBuilder::from_circle(x, y, 5.0),
        Marker::Square => polygon(around(&[(-6.0, -6.0), (6.0, -6.0), (6.0, 6.0), (-6.0, 6.0)])),
        Marker::Triangle => polygon(around(&[(0.0, -8.0), (7.0, 5.0), (-7.0, 5.0)])),
        Marker::Wedge => polygon(around(&[(0.0, 8.0), (7.0, -5.0), (-7.0, -5.0)])),
        Marker::Diamond => polygon(around(&[(0.0, -8.0), (7.0, 0.0), (0.0, 8.0), (-7.0, 0.0)])),
        Marker::Cross => strokes(around(&[(-6.0, -6.0), (6.0, 6.0), (-6.0, 6.0), (6.0, -6.0)])),
        Marker::Plus => strokes(around(&[(0.0, -8.0), (0.0, 8.0), (-8.0, 0.0), (8.0, 0.0)])),
    }
}

fn through(places: impl IntoIterator<Item = Place>) -> PathBuilder {
    let mut path = PathBuilder::new();
    for (x, y) in places {
        if path.is_empty() { path.move_to(x, y) } else { path.line_to(x, y) }
    }
    path
}

fn line(places: impl IntoIterator<Item = Place>) -> Option<Path> {
    through(places).finish()
}

fn polygon(corners: impl IntoIterator<Item = Place>) -> Option<Path> {
    let mut path = through(corners);
    path.close();
    path.finish()
}

/// A straight stroke for each two of `ends`.
fn strokes(ends: impl Iterator<Item = Place>) -> Option<Path> {
    let mut path = PathBuilder::new();
    for (index, (x, y)) in ends.enumerate() {
        if index % 2 == 0 { path.move_to(x, y) } else { path.line_to(x, y) }
    }
    path.finish()
}
