//! Spells the difference between two frames in a terminal's escape codes.

use anstyle::{Ansi256Color, Effects, Reset, RgbColor};
use crossterm::{cursor::MoveTo, queue};
use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};
use std::io::{self, Write};

const EFFECTS: [(Modifier, Effects); 5] = [
    (Modifier::BOLD, Effects::BOLD),
    (Modifier::DIM, Effects::DIMMED),
    (Modifier::ITALIC, Effects::ITALIC),
    (Modifier::UNDERLINED, Effects::UNDERLINE),
    (Modifier::REVERSED, Effects::INVERT),
];

/// The frames must be of one size.
pub fn write_changes(before: &Buffer, after: &Buffer, out: &mut impl Write) -> io::Result<()> {
    let (mut cursor, mut current) = (None, None);
    for (x, y, cell) in before.diff(after) {
        if cursor.replace((x + 1, y)) != Some((x, y)) {
            queue!(out, MoveTo(x, y))?;
        }
        // From a reset each time: on the Linux console, brightness outlasts a change of colour.
        let style = style_of(cell);
        if current.replace(style) != Some(style) {
            write!(out, "{Reset}{style}")?;
        }
        out.write_all(cell.symbol().as_bytes())?;
    }
    write!(out, "{Reset}")
}

fn style_of(cell: &Cell) -> anstyle::Style {
    let effects = EFFECTS.iter().filter(|(modifier, _)| cell.modifier.contains(*modifier));
    let coloured = anstyle::Style::new().fg_color(colour(cell.fg)).bg_color(colour(cell.bg));
    effects.fold(coloured, |style, &(_, effect)| style | effect)
}

/// The first sixteen get their own codes, which are all that a terminal with so few understands.
fn colour(colour: Color) -> Option<anstyle::Color> {
    match colour {
        Color::Rgb(red, green, blue) => Some(RgbColor(red, green, blue).into()),
        Color::Indexed(index) => {
            Some(Ansi256Color(index).into_ansi().map_or(Ansi256Color(index).into(), Into::into))
        }
        _ => None,
    }
}
