//! Which colours a terminal has.

use super::Rgb;
use anstyle::{Ansi256Color, RgbColor};
use anstyle_lossy::palette::VGA;
use ratatui::style::Color;
use std::env;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colours {
    None,
    /// As on the Linux console: eight for backgrounds, and eight brighter ones for text alone.
    Console16,
    Xterm256,
    Millions,
}

/// See <https://no-color.org>.
pub fn colour_is_unwanted() -> bool {
    env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) || terminal_is_dumb()
}

/// Such a terminal, as in an editor's shell window, shows escape codes instead of obeying them.
pub fn terminal_is_dumb() -> bool {
    env::var("TERM").is_ok_and(|name| name == "dumb" || name == "unknown")
}

impl Colours {
    /// SSH passes on `TERM` but not `COLORTERM`, and nearly every terminal has 256 colours whatever
    /// it calls itself. So only those that are known to have fewer get fewer.
    pub fn of_terminal() -> Colours {
        let [name, claim] = ["TERM", "COLORTERM"].map(|it| env::var(it).unwrap_or_default());
        let says = |words: &[&str]| name.split(['-', '.']).any(|word| words.contains(&word));
        let is_console = name.is_empty() && crate::system::platform::HAS_OWN_CONSOLE;
        if says(&["vt100", "vt102", "vt220", "vt320", "mono", "m"]) {
            Colours::None
        } else if says(&["linux", "ansi", "cons25", "color", "8color", "16color", "88color"]) {
            Colours::Console16
        } else if says(&["direct"]) || claim == "truecolor" || claim == "24bit" || is_console {
            Colours::Millions
        } else {
            Colours::Xterm256
        }
    }

    /// What `wanted` looks like when it is shown.
    pub(super) fn nearest(self, wanted: Rgb) -> Rgb {
        self.index(wanted).map_or(wanted, |index| {
            let RgbColor(red, green, blue) = anstyle_lossy::xterm_to_rgb(index, VGA);
            Rgb(u32::from_be_bytes([0, red, green, blue]))
        })
    }

    pub(super) fn code(self, wanted: Rgb) -> Color {
        let [red, green, blue] = wanted.channels();
        self.index(wanted).map_or(Color::Rgb(red, green, blue), |index| Color::Indexed(index.0))
    }

    fn index(self, wanted: Rgb) -> Option<Ansi256Color> {
        let wanted = RgbColor::from(<(u8, u8, u8)>::from(wanted.channels()));
        match self {
            Colours::Console16 => Some(anstyle_lossy::rgb_to_ansi(wanted, VGA).into()),
            Colours::Xterm256 => Some(anstyle_lossy::rgb_to_xterm(wanted)),
            Colours::None | Colours::Millions => None,
        }
    }
}
