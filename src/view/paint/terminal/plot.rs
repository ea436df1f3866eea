//! A chart's axes and lines, in character cells. Lines are Braille dots, eight to a cell.

use super::Canvas;
use crate::view::paint::{Colours, glyphs};
use crate::view::scene::{Curve, Form, Ink, KEY_COLUMNS, Marker, Plot, Point, Spot, point};
use std::collections::{HashMap, HashSet};
use unicode_width::UnicodeWidthStr;

const EMPTY_BRAILLE: u32 = 0x2800;
/// The bit for each dot of a Braille character, by row and column.
const DOTS: [[u32; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

impl Canvas<'_> {
    pub(super) fn plot(&mut self, plot: &Plot) {
        self.axes(plot);
        for &[from, to] in &plot.collections {
            let [from, to] = [from, to].map(|x| plot.cell(Spot { x, y: 0.0 }));
            self.text(from, &"━".repeat((to.x - from.x + 1) as usize), Ink::Collector.bold());
        }
        if let Some(key) = plot.collections_key {
            self.text(plot.cell(key), &"━".repeat(KEY_COLUMNS as usize), Ink::Collector.bold());
        }
        for curve in plot.curves.iter().rev() {
            match curve.form {
                Form::Filled => self.filling(plot, curve),
                Form::Line | Form::Points => self.thread(plot, curve),
            }
        }
        let mut taken = HashSet::new();
        for curve in plot.curves.iter().filter(|curve| curve.form == Form::Points) {
            let spots = curve.pieces.iter().flatten().copied();
            for mut at in spots.chain(curve.sample().map(|it| it[1])).map(|it| plot.cell(it)) {
                // Equal readings stand side by side.
                while !taken.insert(at) {
                    at.x -= 1;
                }
                self.text(at, marker(curve.marker, self.is_plain()), curve.ink.bold());
            }
        }
    }

    /// The Linux console's font has no Braille.
    fn is_plain(&self) -> bool {
        self.terminal.ascii || self.terminal.colours == Colours::Console16
    }

    fn axes(&mut self, plot: &Plot) {
        let (Point { x: left, y: bottom }, columns) = (plot.origin, plot.across.cells);
        let width = |text: &str| text.width() as i32;
        for (row, label) in &plot.up.ticks {
            let y = bottom - row;
            self.text(point(left - 1 - width(label), y), label, Ink::Dim.into());
            for x in (left..=left + columns).step_by(2) {
                self.text(point(x, y), "·", Ink::Faint.into());
            }
        }
        self.text(plot.origin, &"─".repeat(columns as usize + 1), Ink::Faint.into());
        for (column, label) in &plot.across.ticks {
            self.text(point(left + column, bottom), "┬", Ink::Faint.into());
            let x = (left + column - width(label) / 2).max(0);
            self.text(point(x, bottom + 1), label, Ink::Dim.into());
        }
        let indent = (columns - width(&plot.across_title)).max(0) / 2;
        self.text(point(left + indent, bottom + 2), &plot.across_title, Ink::Text.into());
    }

    /// A bar for each column, as high as the line is on average there.
    fn filling(&mut self, plot: &Plot, curve: &Curve) {
        let mut heights: HashMap<i32, Vec<f32>> = HashMap::new();
        for (spot, _) in along(curve) {
            heights.entry(plot.cell(spot).x).or_default().push(spot.y);
        }
        for (x, heights) in heights {
            let height = heights.iter().sum::<f32>() / heights.len() as f32;
            // Zero is at the middle of the axis's row, which hides the first half of a row.
            let eighths = ((height * 8.0).round() as i32 - 4).max(i32::from(height > 0.0));
            for row in 0..(eighths + 7) / 8 {
                let bar = glyphs::bar(eighths - 8 * row).to_string();
                self.text(point(x, plot.origin.y - 1 - row), &bar, curve.ink.into());
            }
        }
        if let Some(key) = curve.key {
            self.text(plot.cell(key), &"▇".repeat(KEY_COLUMNS as usize), curve.ink.into());
        }
    }

    fn thread(&mut self, plot: &Plot, curve: &Curve) {
        let mut cells: HashMap<Point, (u32, f32)> = HashMap::new();
        for (spot, slope) in along(curve).filter(|it| plot.area().contains(plot.cell(it.0))) {
            let part = |offset: f32, parts: f32| ((offset + 0.5) * parts).min(parts - 1.0) as usize;
            let dot = DOTS[part(spot.y.round() - spot.y, 4.0)][part(spot.x - spot.x.round(), 2.0)];
            cells.entry(plot.cell(spot)).or_insert((0, slope)).0 |= dot;
        }
        for (at, (dots, slope)) in cells {
            let braille = char::from_u32(EMPTY_BRAILLE + dots).filter(|_| !self.is_plain());
            self.text(at, &braille.unwrap_or(stroke(slope)).to_string(), curve.ink.into());
        }
        for [low, high] in curve.spreads.iter().map(|ends| ends.map(|end| plot.cell(end))) {
            (high.y..=low.y).for_each(|y| self.text(point(low.x, y), "│", curve.ink.into()));
        }
        if let Some(key) = curve.key {
            let level = if self.is_plain() { "-" } else { "⠒" };
            self.text(plot.cell(key), &level.repeat(KEY_COLUMNS as usize), curve.ink.into());
        }
    }
}

/// Spots on the line that are no more than a dot apart, each with the line's rows to a column there.
fn along(curve: &Curve) -> impl Iterator<Item = (Spot, f32)> {
    curve.pieces.iter().flat_map(|piece| piece.windows(2)).flat_map(|pair| {
        let (from, right, up) = (pair[0], pair[1].x - pair[0].x, pair[1].y - pair[0].y);
        let dots = (2.0 * right).max(4.0 * up.abs()).ceil().max(1.0);
        let parts = (0..=dots as u32).map(move |dot| dot as f32 / dots);
        parts
            .map(move |part| (Spot { x: from.x + part * right, y: from.y + part * up }, up / right))
    })
}

fn stroke(slope: f32) -> char {
    match slope {
        _ if slope.abs() > 3.0 => '|',
        0.3.. => '/',
        ..-0.3 => '\\',
        _ => '-',
    }
}

fn marker(marker: Marker, is_plain: bool) -> &'static str {
    let [usual, plain] = match marker {
        Marker::Dot => ["●", "o"],
        Marker::Square => ["□", "#"],
        Marker::Triangle => ["△", "^"],
        Marker::Diamond => ["◇", "*"],
        Marker::Cross => ["×", "x"],
        Marker::Plus => ["+", "+"],
        Marker::Wedge => ["▽", "v"],
    };
    if is_plain { plain } else { usual }
}
