//! Paints a scene as a diagram, with real boxes and curved arrows.

use super::theme::{Rgb, Theme};
use crate::scene::{Area, Cells, Item, Outline, Point, Scene, Style, ThemeName};
use std::fmt::{self, Display, Write};
use unicode_width::UnicodeWidthStr;

/// The size of one character cell.
const COLUMN: f32 = 12.0;
const ROW: f32 = 24.0;
const FONT_SIZE: f32 = 19.93;
const CORNER: f32 = 9.0;

pub fn svg(scene: &Scene, theme: ThemeName) -> String {
    let mut picture = Picture { out: String::new(), theme: Theme::named(theme), ruled: Vec::new() };
    picture.scene(scene).expect("a string can always be written to");
    picture.out
}

struct Picture {
    out: String,
    theme: &'static Theme,
    /// Rows that a rule or a border runs along. Text there is set on paper, to break the line.
    ruled: Vec<Area>,
}

impl Picture {
    fn scene(&mut self, scene: &Scene) -> fmt::Result {
        let (width, height) =
            (f32::from(scene.size.columns) * COLUMN, f32::from(scene.size.rows) * ROW + ROW);
        writeln!(
            self.out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 {} {width} {height}" width="{width}" height="{height}" font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace" font-size="{FONT_SIZE}">"#,
            -ROW / 2.0
        )?;
        writeln!(
            self.out,
            r#"<rect y="{}" width="100%" height="100%" fill="{}"/>"#,
            -ROW / 2.0,
            self.theme.paper
        )?;
        scene.items.iter().try_for_each(|item| self.item(item))?;
        writeln!(self.out, "</svg>")
    }

    fn item(&mut self, item: &Item) -> fmt::Result {
        match item {
            Item::Blank(area) => self.fill(*area, self.theme.paper),
            Item::Wash(area, wash) => self.fill(*area, self.theme.wash(*wash)),
            Item::Frame(area) => self.outline(
                *area,
                &format!(r#"fill="none" stroke="{}""#, self.theme.ink(crate::scene::Ink::Title)),
            ),
            Item::Text { at, text, style } => self.text(*at, text, *style),
            Item::Line { points, ink } => {
                self.path(points, self.theme.ink(*ink), r#"stroke-width="1""#)
            }
            Item::Arrow { points, ink, dotted } => {
                let colour = self.theme.ink(*ink);
                self.path(
                    points,
                    colour,
                    if *dotted {
                        r#"stroke-width="2" stroke-dasharray="2 5""#
                    } else {
                        r#"stroke-width="2""#
                    },
                )?;
                let [.., from, to] = points[..] else { return Ok(()) };
                let ((x, y), degrees) = (
                    centre(to),
                    ((to.y - from.y) as f32).atan2((to.x - from.x) as f32).to_degrees(),
                );
                writeln!(
                    self.out,
                    r#"<path d="M12 0L-1 6V-6Z" transform="translate({x} {y})rotate({degrees})" fill="{colour}"/>"#
                )
            }
            Item::Cells(cells) => self.cells(cells),
            Item::Bar { area, eighths, ink } => {
                let (x, height) = (area.x as f32 * COLUMN, *eighths as f32 * ROW / 8.0);
                let (y, colour) = (area.bottom() as f32 * ROW - height, self.theme.ink(*ink));
                writeln!(
                    self.out,
                    r#"<rect x="{x}" y="{y}" width="{}" height="{height}" fill="{colour}"/>"#,
                    COLUMN - 1.0
                )
            }
        }
    }

    fn cells(&mut self, &Cells { area, pitch, outline, ink, .. }: &Cells) -> fmt::Result {
        let colour = self.theme.ink(ink);
        let look = match outline {
            Outline::Live => format!(r#"fill="{colour}" fill-opacity=".12" stroke-width="2.5""#),
            Outline::Garbage => r#"fill="none" stroke-width="1.5" stroke-dasharray="5 4""#.into(),
            Outline::Free => r#"fill="none""#.into(),
        };
        self.outline(area, &format!(r#"stroke="{colour}" {look}"#))?;
        (area.x + pitch..area.right() - 1).step_by(pitch as usize).try_for_each(|x| {
            self.path(
                &[Point { x, y: area.y }, Point { x, y: area.bottom() - 1 }],
                colour,
                r#"stroke-opacity=".5""#,
            )
        })
    }

    fn text(&mut self, at: Point, text: &str, style: Style) -> fmt::Result {
        let area = Area::new(at.x, at.y, text.width() as i32, 1);
        if let Some(wash) = style.wash {
            self.fill(area, self.theme.wash(wash))?;
        } else if self.ruled.iter().any(|rule| rule.contains(at)) {
            self.fill(area, self.theme.paper)?;
        }
        let (x, y) = (at.x as f32 * COLUMN, (at.y as f32 + 0.78) * ROW);
        let (colour, weight) =
            (self.theme.foreground(style), if style.bold { r#" font-weight="bold""# } else { "" });
        let (length, text) = (area.width as f32 * COLUMN, html_escape::encode_text(text));
        writeln!(
            self.out,
            r#"<text x="{x}" y="{y:.1}" textLength="{length}" fill="{colour}"{weight} xml:space="preserve">{text}</text>"#
        )
    }

    fn fill(&mut self, area: Area, colour: Rgb) -> fmt::Result {
        let (x, y, width, height) = (
            area.x as f32 * COLUMN,
            area.y as f32 * ROW,
            area.width as f32 * COLUMN,
            area.height as f32 * ROW,
        );
        writeln!(
            self.out,
            r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{colour}"/>"#
        )
    }

    fn outline(&mut self, area: Area, look: &str) -> fmt::Result {
        self.ruled.extend([area.split_top(1).0, area.split_bottom(1).1]);
        let (x, y) = centre(Point { x: area.x, y: area.y });
        let (width, height) =
            ((area.width - 1) as f32 * COLUMN - 4.0, (area.height - 1) as f32 * ROW);
        writeln!(
            self.out,
            r#"<rect x="{}" y="{y}" width="{width}" height="{height}" rx="5" {look}/>"#,
            x + 2.0
        )
    }

    /// Through the centres of `points`, with the corners rounded.
    fn path(&mut self, points: &[Point], colour: Rgb, look: &str) -> fmt::Result {
        let (Some(&first), Some(&last)) = (points.first(), points.last()) else { return Ok(()) };
        let level = points.windows(2).filter(|piece| piece[0].y == piece[1].y);
        self.ruled.extend(level.map(|piece| {
            Area::new(
                piece[0].x.min(piece[1].x),
                piece[0].y,
                (piece[0].x - piece[1].x).abs() + 1,
                1,
            )
        }));
        let towards = |corner: Point, other: Point| {
            let ((x, y), (to_x, to_y)) = (centre(corner), centre(other));
            (
                x + ((to_x - x) / 2.0).clamp(-CORNER, CORNER),
                y + ((to_y - y) / 2.0).clamp(-CORNER, CORNER),
            )
        };
        write!(self.out, r#"<path d="M{} {}"#, centre(first).0, centre(first).1)?;
        for turn in points.windows(3) {
            let (before, corner, after) =
                (towards(turn[1], turn[0]), centre(turn[1]), towards(turn[1], turn[2]));
            write!(
                self.out,
                "L{} {}Q{} {} {} {}",
                before.0, before.1, corner.0, corner.1, after.0, after.1
            )?;
        }
        writeln!(
            self.out,
            r#"L{} {}" fill="none" stroke="{colour}" stroke-linecap="round" {look}/>"#,
            centre(last).0,
            centre(last).1
        )
    }
}

fn centre(Point { x, y }: Point) -> (f32, f32) {
    ((x as f32 + 0.5) * COLUMN, (y as f32 + 0.5) * ROW)
}

impl Display for Rgb {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "#{:06x}", self.0)
    }
}
