//! Paints a scene in character cells.

mod diagram;
mod plot;

use super::glyphs::{self, Arms, Stroke, Weight};
use super::{Colours, theme::Theme};
use crate::view::scene::{
    Area, Cells, Ink, Item, Outline, Point, Scene, Style, ThemeName, Wash, point,
};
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
    pub colours: Colours,
}

/// Without colours or attributes, and without spaces at the ends of lines.
pub fn plain_text(scene: &Scene, ascii: bool) -> String {
    let mut buffer = Buffer::empty(Rect::new(0, 0, scene.size.columns, scene.size.rows));
    Terminal { theme: ThemeName::Mono, ascii, colours: Colours::None }.paint(scene, &mut buffer);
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
        let mut canvas = Canvas {
            terminal: self,
            buffer,
            lines: HashMap::new(),
            washes: HashMap::new(),
            styles: Vec::new(),
        };
        canvas.blank(Area::new(
            0,
            0,
            canvas.buffer.area.width.into(),
            canvas.buffer.area.height.into(),
        ));
        scene.items.iter().for_each(|item| canvas.item(item));
    }

    /// `None` in monochrome.
    fn theme(self) -> Option<&'static Theme> {
        let has_colour = self.theme != ThemeName::Mono && self.colours != Colours::None;
        has_colour.then(|| Theme::named(self.theme, self.colours))
    }

    pub(super) fn style(self, style: Style) -> style::Style {
        let Some(theme) = self.theme() else { return self.without_colour(style) };
        let ground = style.wash.map_or(theme.paper, |wash| theme.wash(wash));
        let ink = theme.foreground(style, theme.paper);
        let plain = style::Style::new().fg(self.colours.code(ink)).bg(self.colours.code(ground));
        // The console would show bold as another colour.
        if style.bold && self.colours != Colours::Console16 { plain.bold() } else { plain }
    }

    fn without_colour(self, style: Style) -> style::Style {
        let is_quiet = matches!(style.ink, Ink::Dim | Ink::Faint | Ink::Future);
        let emphasis = match style.wash {
            Some(Wash::Current | Wash::Phase) => Modifier::REVERSED,
            Some(Wash::Changed) => Modifier::REVERSED | Modifier::UNDERLINED,
            Some(Wash::Error) => Modifier::REVERSED | Modifier::ITALIC,
            Some(Wash::Waiting) => Modifier::UNDERLINED,
            Some(Wash::Selected) => Modifier::UNDERLINED | Modifier::ITALIC,
            // The console's dim is a grey too dark to read.
            None if is_quiet && self.colours != Colours::Console16 => Modifier::DIM,
            None => Modifier::empty(),
        };
        let plain = style::Style::new().fg(Color::Reset).bg(Color::Reset).add_modifier(emphasis);
        if style.bold { plain.bold() } else { plain }
    }
}

struct Canvas<'a> {
    terminal: Terminal,
    buffer: &'a mut Buffer,
    /// The lines through each cell so far, so that the next can join them.
    lines: HashMap<Point, Arms>,
    /// Text that has no wash of its own takes the one that it is written on.
    washes: HashMap<Point, Wash>,
    /// Those that have been worked out so far.
    styles: Vec<(Style, style::Style)>,
}

impl Canvas<'_> {
    fn item(&mut self, item: &Item) {
        match item {
            Item::Blank(area) => self.blank(*area),
            Item::Wash(area, wash) => {
                area.points().for_each(|at| self.restyle(at, Style::from(Ink::Text).on(*wash)))
            }
            Item::Frame(area) => {
                self.path(&outline(*area), Weight::Light, Stroke::Round, Ink::Title)
            }
            Item::Text { at, text, style } => self.text(*at, text, *style),
            Item::Prose(prose) => prose.on_grid.iter().for_each(|item| self.item(item)),
            Item::Line { points, ink } => self.path(points, Weight::Light, Stroke::Round, *ink),
            Item::Arrow { points, ink, dotted } => {
                self.path(
                    points,
                    Weight::Light,
                    if *dotted { Stroke::Dotted } else { Stroke::Round },
                    *ink,
                );
                if let [.., from, to] = points[..] {
                    self.text(to, head(from, to), (*ink).into());
                }
            }
            Item::Cells(cells) => self.cells(cells),
            Item::Chip(chip) => self.chip(chip),
            Item::Tile(tile) => self.tile(tile),
            Item::Link(_) => {}
            Item::Node(node) => self.node(node),
            Item::Edge(edge) => self.edge(edge),
            Item::Plot(plot) => self.plot(plot),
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
            Outline::Garbage | Outline::LeftBehind => (Weight::Light, Stroke::Dashed),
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
        let unstyled = style::Style::new();
        let (end, _) =
            self.buffer.set_stringn(at.x as u16, at.y as u16, text, usize::MAX, unstyled);
        for at in (at.x..end.into()).map(|x| point(x, at.y)) {
            self.lines.remove(&at);
            self.restyle(at, Style { wash: style.wash.or(self.washes.get(&at).copied()), ..style });
        }
    }

    fn restyle(&mut self, at: Point, style: Style) {
        self.washes.extend(style.wash.map(|wash| (at, wash)));
        let known = self.styles.iter().find(|(known, _)| *known == style).map(|&(_, shown)| shown);
        let shown = known.unwrap_or_else(|| self.terminal.style(style));
        self.styles.extend(known.is_none().then_some((style, shown)));
        self.cell(at, |cell| {
            cell.modifier = Modifier::empty();
            cell.set_style(shown);
        });
    }

    fn blank(&mut self, area: Area) {
        let empty = self.terminal.style(Ink::Text.into());
        self.lines.retain(|&at, _| !area.contains(at));
        self.washes.retain(|&at, _| !area.contains(at));
        for at in area.points() {
            self.cell(at, |cell| {
                cell.reset();
                cell.set_style(empty);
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

/// Of an arrow that goes that way.
fn head(from: Point, to: Point) -> &'static str {
    match ((to.x - from.x).signum(), (to.y - from.y).signum()) {
        (1, _) => "▶",
        (-1, _) => "◀",
        (_, 1) => "▼",
        _ => "▲",
    }
}
