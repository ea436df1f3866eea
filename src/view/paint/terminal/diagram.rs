//! Chips, tiles and the graph, in character cells.

use super::super::Colours;
use super::super::glyphs::{Stroke, Weight};
use super::{Canvas, head};
use crate::view::scene::{Area, Chip, Edge, Ink, Node, Outline, Point, Shade, Style, Tile, point};
use unicode_width::UnicodeWidthStr;

impl Canvas<'_> {
    pub(super) fn chip(&mut self, chip: &Chip) {
        let Chip { area, ink, shade, wash, open, .. } = *chip;
        let border = match chip.outline {
            Outline::Live => "┃",
            Outline::Garbage | Outline::LeftBehind => "╎",
            Outline::Free => "│",
        };
        for y in area.y + 1..area.bottom() {
            [area.x, area.right() - 1]
                .into_iter()
                .for_each(|x| self.text(point(x, y), border, ink.into()));
        }
        let left = mark(shade.or(chip.is_marked.then_some(Shade::Black)));
        let style = Style { bold: chip.outline == Outline::Live, ..ink.into() };
        self.shaded(
            point(area.x + 1, area.y),
            &" ".repeat((area.width - 2).max(0) as usize),
            style,
            shade,
        );
        self.text(point(area.right() - 1, area.y), if open[1] { "…" } else { border }, ink.into());
        self.text(
            point(area.x, area.y),
            if open[0] { "…" } else { left.unwrap_or(border) },
            ink.into(),
        );
        self.shaded(point(area.x + 1, area.y), &chip.name, style.on(wash), shade);
        for part in &chip.parts {
            let columns = part.area.width as usize;
            let before = " ".repeat((columns + 1).saturating_sub(part.text.width()) / 2);
            let after = " ".repeat(columns.saturating_sub(before.len() + part.text.width()));
            let style = part.style.on(part.style.wash.or(wash));
            self.shaded(
                point(part.area.x, part.area.y),
                &format!("{before}{}{after}", part.text),
                style,
                shade,
            );
        }
    }

    pub(super) fn tile(&mut self, Tile { area, name, outline, style, shade, .. }: &Tile) {
        let filler = match (shade, outline) {
            (Some(shade), _) if self.terminal.theme().is_none() => {
                mark(Some(*shade)).unwrap_or("━")
            }
            (_, Outline::Live) => "━",
            _ => "╌",
        };
        let text =
            format!("{name}{}", filler.repeat((area.width as usize).saturating_sub(name.width())));
        self.shaded(point(area.x, area.y), &text, *style, *shade);
    }

    pub(super) fn node(&mut self, &Node { area, object, outline, ink, shade, wash, .. }: &Node) {
        let [left, right] = if outline == Outline::Live { ["(", ")"] } else { ["╎", "╎"] };
        let style = Style { bold: outline == Outline::Live, ..ink.into() };
        let text =
            format!("{}{object}{}", mark(shade).unwrap_or(left), mark(shade).unwrap_or(right));
        self.shaded(point(area.x, area.y), &text, style.on(wash), shade);
    }

    pub(super) fn edge(&mut self, edge: &Edge) {
        if let [beside] = edge.route[..] {
            return self.text(beside, "↺", edge.ink.into());
        }
        let stroke = if edge.dotted { Stroke::Dotted } else { Stroke::Round };
        self.path(&edge.route, Weight::Light, stroke, edge.ink);
        if let ([.., from, to], true) = (&edge.route[..], edge.has_head) {
            let before = point(to.x - (to.x - from.x).signum(), to.y - (to.y - from.y).signum());
            self.text(before, head(*from, *to), edge.ink.into());
        }
    }

    /// On white, grey or black, where the terminal has those and the text has no wash.
    fn shaded(&mut self, at: Point, text: &str, style: Style, shade: Option<Shade>) {
        self.text(at, text, style);
        let (colours, theme) = (self.terminal.colours, self.terminal.theme());
        let Some(shade) = shade.filter(|_| style.wash.is_none()) else { return };
        let shown = match theme.filter(|_| colours != Colours::Console16) {
            Some(theme) => {
                let ground = theme.shade(shade);
                let ink = theme.foreground(style, ground);
                ratatui::style::Style::new().fg(colours.code(ink)).bg(colours.code(ground))
            }
            None if shade == Shade::White => return,
            None if shade == Shade::Grey => self.terminal.style(Ink::Text.into()).italic(),
            None => self.terminal.style(Ink::Text.into()).underlined(),
        };
        for at in Area::new(at.x, at.y, text.width() as i32, 1).points() {
            self.cell(at, |cell| _ = cell.set_style(shown));
        }
    }
}

fn mark(shade: Option<Shade>) -> Option<&'static str> {
    match shade? {
        Shade::White => None,
        Shade::Grey => Some("◐"),
        Shade::Black => Some("●"),
    }
}
