//! Paints a scene in character cells.

use super::glyphs::{self, Arms, Stroke, Weight};
use super::theme::{Rgb, Theme};
use crate::scene::{Area, Cells, Ink, Item, Outline, Point, Scene, Style, ThemeName, Wash, point};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{self, Color, Modifier};
use std::collections::HashMap;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// What the terminal can show, and what the user wants of it.
#[derive(Clone, Copy)]
pub struct Terminal {
    pub theme: ThemeName,
    pub ascii: bool,
    pub true_colour: bool,
}

/// Without colours or attributes, and without spaces at the ends of lines.
pub fn plain_text(scene: &Scene, ascii: bool) -> String {
    let mut buffer = Buffer::empty(Rect::new(0, 0, scene.size.columns, scene.size.rows));
    Terminal { theme: ThemeName::Mono, ascii, true_colour: false }.paint(scene, &mut buffer);
    let line = |cells: &[ratatui::buffer::Cell]| {
        let (mut text, mut column) = (String::new(), 0);
        while let Some(cell) = cells.get(column) {
            text += cell.symbol();
            column += cell.symbol().width().max(1);
        }
        text.trim_end().to_string()
    };
    buffer.content.chunks(scene.size.columns.max(1).into()).map(line).collect::<Vec<_>>().join("\n")
}

impl Terminal {
    pub fn paint(self, scene: &Scene, buffer: &mut Buffer) {
        let mut canvas = Canvas { terminal: self, buffer, lines: HashMap::new() };
        canvas.blank(Area::new(
            0,
            0,
            canvas.buffer.area.width.into(),
            canvas.buffer.area.height.into(),
        ));
        scene.items.iter().for_each(|item| canvas.item(item));
    }

    fn style(self, style: Style) -> style::Style {
        let base = if style.bold {
            style::Style::new().bold()
        } else {
            style::Style::new().remove_modifier(Modifier::BOLD)
        };
        let base = style.wash.map_or(base, |wash| base.patch(self.wash(wash)));
        match (self.theme, style.ink) {
            (ThemeName::Mono, Ink::Dim | Ink::Faint | Ink::Future) if style.wash.is_none() => {
                base.dim()
            }
            (ThemeName::Mono, _) => base.not_dim(),
            _ => base.fg(self.colour(Theme::named(self.theme).foreground(style))),
        }
    }

    fn wash(self, wash: Wash) -> style::Style {
        match (self.theme, wash) {
            (ThemeName::Mono, Wash::Waiting | Wash::Selected) => style::Style::new().underlined(),
            (ThemeName::Mono, _) => style::Style::new().reversed(),
            _ => style::Style::new().bg(self.colour(Theme::named(self.theme).wash(wash))),
        }
    }

    fn colour(self, rgb: Rgb) -> Color {
        let [red, green, blue] = rgb.channels();
        if self.true_colour {
            Color::Rgb(red, green, blue)
        } else {
            Color::Indexed(anstyle_lossy::rgb_to_xterm(anstyle::RgbColor(red, green, blue)).0)
        }
    }
}

struct Canvas<'a> {
    terminal: Terminal,
    buffer: &'a mut Buffer,
    /// The lines through each cell so far, so that the next can join them.
    lines: HashMap<Point, Arms>,
}

impl Canvas<'_> {
    fn item(&mut self, item: &Item) {
        match item {
            Item::Blank(area) => self.blank(*area),
            Item::Wash(area, wash) => {
                let style = self.terminal.wash(*wash);
                area.points().for_each(|at| self.cell(at, |cell| _ = cell.set_style(style)));
            }
            Item::Frame(area) => {
                self.path(&outline(*area), Weight::Light, Stroke::Round, Ink::Title)
            }
            Item::Text { at, text, style } => self.text(*at, text, *style),
            Item::Heading { at, text } => self.text(*at, text, Ink::Title.bold()),
            Item::Line { points, ink } => self.path(points, Weight::Light, Stroke::Round, *ink),
            Item::Arrow { points, ink, dotted } => {
                self.path(
                    points,
                    Weight::Light,
                    if *dotted { Stroke::Dotted } else { Stroke::Round },
                    *ink,
                );
                if let [.., from, to] = points[..] {
                    let head = match ((to.x - from.x).signum(), (to.y - from.y).signum()) {
                        (1, _) => "▶",
                        (-1, _) => "◀",
                        (_, 1) => "▼",
                        _ => "▲",
                    };
                    self.text(to, head, (*ink).into());
                }
            }
            Item::Cells(cells) => self.cells(cells),
            Item::Bar { area, eighths, ink } => {
                for at in area.points() {
                    let glyph = glyphs::bar(eighths - 8 * (area.bottom() - 1 - at.y));
                    self.text(at, &glyph.to_string(), (*ink).into());
                }
            }
        }
    }

    fn cells(&mut self, &Cells { area, pitch, outline: kind, ink, open, .. }: &Cells) {
        let (weight, stroke) = match kind {
            Outline::Live => (Weight::Heavy, Stroke::Square),
            Outline::Garbage => (Weight::Light, Stroke::Dashed),
            Outline::Free => (Weight::Light, Stroke::Square),
        };
        let corners = outline(area);
        for x in (area.x + pitch..area.right() - 1).step_by(pitch as usize) {
            self.path(&[point(x, area.y), point(x, area.bottom() - 1)], Weight::Light, stroke, ink);
        }
        for (edge, is_open) in corners.windows(2).zip([false, open[1], false, open[0]]) {
            if !is_open {
                self.path(edge, weight, stroke, ink);
            }
        }
    }

    fn path(&mut self, points: &[Point], weight: Weight, stroke: Stroke, ink: Ink) {
        let mut own: HashMap<Point, Arms> = HashMap::new();
        for piece in points.windows(2) {
            let (mut at, to) = (piece[0], piece[1]);
            while at != to {
                let (side, next) = match ((to.x - at.x).signum(), (to.y - at.y).signum()) {
                    (1, _) => (1, point(at.x + 1, at.y)),
                    (-1, _) => (3, point(at.x - 1, at.y)),
                    (_, 1) => (2, point(at.x, at.y + 1)),
                    _ => (0, point(at.x, at.y - 1)),
                };
                own.entry(at).or_default().0[side] = weight;
                own.entry(next).or_default().0[(side + 2) % 4] = weight;
                at = next;
            }
        }
        for (at, arms) in own {
            let under = self.lines.get(&at).copied().unwrap_or_default();
            // Where two lines only cross, the vertical one passes over: a junction would say that they meet.
            let arms = match (arms, under) {
                _ if arms.is_horizontal() && under.is_vertical() => continue,
                _ if arms.is_vertical() && under.is_horizontal() => arms,
                _ => arms.joined(under),
            };
            self.text(at, &arms.glyph(stroke).to_string(), ink.into());
            self.lines.insert(at, arms);
        }
    }

    fn text(&mut self, at: Point, text: &str, style: Style) {
        let screen = self.buffer.area;
        if !Area::new(0, 0, screen.width.into(), screen.height.into()).contains(at) {
            return;
        }
        let plain =
            |glyph: char| std::iter::repeat_n(glyphs::to_ascii(glyph), glyph.width().unwrap_or(0));
        let text = if self.terminal.ascii {
            text.chars().flat_map(plain).collect()
        } else {
            text.to_string()
        };
        let paper = self.buffer[(at.x as u16, at.y as u16)].bg;
        let (end, _) = self.buffer.set_stringn(
            at.x as u16,
            at.y as u16,
            text,
            usize::MAX,
            self.terminal.style(style),
        );
        for x in at.x..end.into() {
            self.lines.remove(&point(x, at.y));
            // ratatui resets the cell that a wide character spills into.
            self.cell(point(x, at.y), |cell| {
                cell.bg = if cell.bg == Color::Reset { paper } else { cell.bg }
            });
        }
    }

    fn blank(&mut self, area: Area) {
        let Terminal { theme, .. } = self.terminal;
        let paper = if theme == ThemeName::Mono {
            Color::Reset
        } else {
            self.terminal.colour(Theme::named(theme).paper)
        };
        self.lines.retain(|&at, _| !area.contains(at));
        for at in area.points() {
            self.cell(at, |cell| {
                cell.reset();
                cell.bg = paper;
            });
        }
    }

    fn cell(&mut self, at: Point, change: impl FnOnce(&mut ratatui::buffer::Cell)) {
        if let (Ok(x), Ok(y)) = (u16::try_from(at.x), u16::try_from(at.y)) {
            self.buffer.cell_mut((x, y)).map(change);
        }
    }
}

/// Clockwise from the top left, and back there.
fn outline(area: Area) -> [Point; 5] {
    let (right, bottom) = (area.right() - 1, area.bottom() - 1);
    [
        point(area.x, area.y),
        point(right, area.y),
        point(right, bottom),
        point(area.x, bottom),
        point(area.x, area.y),
    ]
}
