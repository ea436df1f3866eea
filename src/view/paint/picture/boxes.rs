//! Chips, tiles and nodes, as a slide has them.

use super::super::Rgb;
use super::{BASELINE, COLUMN, Painter, ROW, Shape, bounds, rounded};
use crate::view::scene::{Area, Chip, Ink, Node, Outline, Shade, Style, Tile, Wash};
use tiny_skia::{Path, PathBuilder, Rect};
use unicode_width::UnicodeWidthStr;

/// Left, top, right and bottom.
pub type Sides = [f32; 4];

const HALO: f32 = 4.5;

impl Painter {
    pub(super) fn chip(&mut self, chip: &Chip) {
        let sides @ [left, top, right, bottom] = chip_sides(chip.area, chip.headroom);
        let (colour, is_live) = (self.theme.ink(chip.ink), chip.outline == Outline::Live);
        let ground = self.body(
            sides,
            |sides| rounded(sides, 5.0),
            chip.outline,
            chip.ink,
            chip.shade,
            chip.wash,
        );
        let tab_end = chip.parts.first().map_or(right, |part| bounds(part.area)[0]).min(right);
        let tab =
            [left, top, tab_end.min(left + (chip.name.width() as f32 + 1.0) * COLUMN), bottom];
        if !chip.name.is_empty() && is_live && chip.shade.is_none() && !chip.open[0] {
            self.fill(rounded(tab, 5.0), colour);
            self.centred(tab, &chip.name, Style { ink: Ink::Text, wash: None, bold: true }, colour);
        } else {
            self.centred(tab, &chip.name, Style { bold: is_live, ..chip.ink.into() }, ground);
        }
        for (index, part) in chip.parts.iter().enumerate() {
            let [start, _, end, _] = bounds(part.area);
            // The column that a terminal needs for the border goes to the last part.
            let end = if index + 1 == chip.parts.len() && chip.outline != Outline::Free {
                right
            } else {
                end
            };
            let start = start.min(end - part.text.width() as f32 * COLUMN);
            if let Some(wash) = part.style.wash {
                self.fill(
                    rounded([start, top + 1.5, end - 1.0, bottom - 1.5], 3.0),
                    self.theme.wash(wash),
                );
            } else if index > 0 && part.area.width > part.text.width() as i32 {
                self.fill(
                    rounded([start, top + 1.0, start + 1.0, bottom - 1.0], 0.0),
                    ground.towards(colour, 0.4),
                );
            }
            self.centred([start, top, end, bottom], &part.text, part.style, ground);
        }
        // Where the object goes on in another row, its side is open.
        for (x, _) in [left, right].into_iter().zip(chip.open).filter(|(_, is_open)| *is_open) {
            let side = rounded([x - 0.1, top + 4.0, x + 0.1, bottom - 4.0], 0.0);
            self.stroke(side, self.theme.paper, 3.0, None);
        }
        if chip.is_marked && chip.shade.is_none() {
            let dot = |radius: f32| {
                oval([left - radius + 2.0, top - radius, left + radius + 2.0, top + radius])
            };
            self.fill(dot(7.5), self.theme.paper);
            self.fill(dot(6.0), self.theme.ink(Ink::Collector));
        }
    }

    pub(super) fn tile(&mut self, tile: &Tile) {
        let [left, top, right, bottom] = bounds(tile.area);
        let sides = [left + 0.5, top + 1.0, right - 0.5, bottom - 1.0];
        let tint = if tile.outline == Outline::Live { 0.2 } else { 0.0 };
        let plain = self.theme.paper.towards(self.theme.ink(tile.style.ink), tint);
        let ground = tile.shade.map_or(plain, |shade| self.theme.shade(shade));
        let ground = tile.style.wash.map_or(ground, |wash| self.theme.wash(wash));
        self.fill(rounded(sides, 2.0), ground);
        self.centred(sides, &tile.name, tile.style, ground);
    }

    pub(super) fn node(&mut self, node: &Node) {
        let sides = node_sides(node.area, node.level_rows);
        let ground = self.body(sides, oval, node.outline, node.ink, node.shade, node.wash);
        let style = Style { bold: node.outline == Outline::Live, ..node.ink.into() };
        self.centred(sides, &node.object.to_string(), style, ground);
    }

    /// A box with its halo, its filling and its border. Returns the colour that it is filled with.
    fn body(
        &mut self,
        sides: Sides,
        form: fn(Sides) -> Option<Path>,
        outline: Outline,
        ink: Ink,
        shade: Option<Shade>,
        wash: Option<Wash>,
    ) -> Rgb {
        let ([left, top, right, bottom], colour) = (sides, self.theme.ink(ink));
        if let Some(wash) = wash {
            let halo = [left - HALO, top - HALO, right + HALO, bottom + HALO];
            self.fill(form(halo), self.theme.wash(wash));
            if wash == Wash::Selected {
                self.stroke(form(halo), self.theme.ink(Ink::Text), 3.5, None);
            }
        }
        let (tint, width, dash) = match outline {
            Outline::Live => (0.1, 2.0, None),
            Outline::Garbage => (0.0, 1.5, Some([4.0, 4.0])),
            Outline::LeftBehind => (0.04, 1.0, None),
            Outline::Free => (0.0, 1.0, None),
        };
        let ground =
            shade.map_or(self.theme.paper.towards(colour, tint), |it| self.theme.shade(it));
        self.fill(form(sides), ground);
        self.stroke(form(sides), colour, width, dash);
        ground
    }

    fn centred(
        &mut self,
        [left, top, right, bottom]: Sides,
        text: &str,
        style: Style,
        ground: Rgb,
    ) {
        let x = left.midpoint(right) - text.width() as f32 * COLUMN / 2.0;
        let y = top.midpoint(bottom) - ROW / 2.0 + BASELINE;
        if !text.is_empty() {
            self.add(
                Shape::Text { x, y, text: text.into(), bold: style.bold },
                self.theme.foreground(style, ground),
            );
        }
    }
}

pub fn chip_sides(area: Area, headroom: i32) -> Sides {
    let [left, top, right, bottom] = bounds(area);
    let rise = match headroom {
        0 => 1.0,
        1 | 2 => 14.0,
        _ => 22.0,
    };
    [left + 1.0, top - rise, right - 3.0, bottom]
}

pub fn node_sides(area: Area, level_rows: i32) -> Sides {
    let [left, top, right, bottom] = bounds(area);
    let down = match level_rows {
        ..3 => 14.5,
        3 => 18.0,
        _ => 23.0,
    };
    let across = f32::max(down, (right - left) / 2.0 - 6.0);
    let (x, y) = (left.midpoint(right), top.midpoint(bottom));
    [x - across, y - down, x + across, y + down]
}

pub fn oval([left, top, right, bottom]: Sides) -> Option<Path> {
    PathBuilder::from_oval(Rect::from_ltrb(left, top, right, bottom)?)
}
