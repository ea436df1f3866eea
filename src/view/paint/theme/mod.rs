//! A colour for each meaning. Dark and light paint their own paper, so they read the same anywhere.

use super::{Colours, Rgb};
use crate::view::scene::{Hue, Ink, Shade, Style, ThemeName, Wash};

/// The least contrast that text may have with what is behind it, from WCAG 2.
const LEGIBLE: f32 = 4.5;

pub struct Theme {
    /// What it is made for. Each colour is shown as the nearest of these.
    colours: Colours,
    pub paper: Rgb,
    text: Rgb,
    dim: Rgb,
    faint: Rgb,
    title: Rgb,
    keyword: Rgb,
    literal: Rgb,
    function: Rgb,
    good: Rgb,
    bad: Rgb,
    register: Rgb,
    collector: Rgb,
    objects: [Rgb; Hue::COUNT],
    past: Rgb,
    future: Rgb,
    current: Rgb,
    waiting: Rgb,
    changed: Rgb,
    selected: Rgb,
    phase: Rgb,
    error: Rgb,
}

const DARK: Theme = Theme {
    colours: Colours::Millions,
    paper: Rgb(0x14161d),
    text: Rgb(0xe8eaf2),
    dim: Rgb(0xa6adc0),
    faint: Rgb(0x7a8298),
    title: Rgb(0x7fa7ff),
    keyword: Rgb(0xc9a0ff),
    literal: Rgb(0xf5b971),
    function: Rgb(0x7fd0f5),
    good: Rgb(0x7fd88f),
    bad: Rgb(0xff6b78),
    register: Rgb(0xffd866),
    collector: Rgb(0xff8fd0),
    objects: [
        Rgb(0x62b3ff),
        Rgb(0xffa95e),
        Rgb(0x74dd8c),
        Rgb(0xc39bff),
        Rgb(0x4fd8d0),
        Rgb(0xf2a5a0),
    ],
    past: Rgb(0x4f6ca3),
    future: Rgb(0x323848),
    current: Rgb(0x4b4218),
    waiting: Rgb(0x262b3b),
    changed: Rgb(0xffd866),
    selected: Rgb(0x2c4a82),
    phase: Rgb(0xff8fd0),
    error: Rgb(0xff6b78),
};

const LIGHT: Theme = Theme {
    colours: Colours::Millions,
    paper: Rgb(0xffffff),
    text: Rgb(0x16181f),
    dim: Rgb(0x4c5362),
    faint: Rgb(0x6e7584),
    title: Rgb(0x1f4fc4),
    keyword: Rgb(0x7428c4),
    literal: Rgb(0x9c4a00),
    function: Rgb(0x006494),
    good: Rgb(0x14763a),
    bad: Rgb(0xcc1426),
    register: Rgb(0x9a5b00),
    collector: Rgb(0xb8127a),
    objects: [
        Rgb(0x0b62d6),
        Rgb(0xc25200),
        Rgb(0x13803c),
        Rgb(0x7a34d1),
        Rgb(0x007c85),
        Rgb(0x8c4a3c),
    ],
    past: Rgb(0x6f8fd0),
    future: Rgb(0xdadee7),
    current: Rgb(0xfff2b0),
    waiting: Rgb(0xe9edf6),
    changed: Rgb(0xffd43b),
    selected: Rgb(0xc8dcff),
    phase: Rgb(0xb8127a),
    error: Rgb(0xcc1426),
};

/// Among 256 colours, a muted one's nearest is a grey. Those are chosen again here.
const DARK_256: Theme = Theme {
    colours: Colours::Xterm256,
    paper: Rgb(0x121212),
    dim: Rgb(0xb2b2b2),
    faint: Rgb(0x808080),
    past: Rgb(0x5f87af),
    current: Rgb(0x5f5f00),
    waiting: Rgb(0x303030),
    selected: Rgb(0x005f87),
    ..DARK
};

const LIGHT_256: Theme = Theme {
    colours: Colours::Xterm256,
    dim: Rgb(0x4e4e4e),
    faint: Rgb(0x767676),
    literal: Rgb(0x875f00),
    register: Rgb(0xaf5f00),
    objects: [
        Rgb(0x005fd7),
        Rgb(0xaf5f00),
        Rgb(0x008700),
        Rgb(0x8700d7),
        Rgb(0x005f5f),
        Rgb(0x875f5f),
    ],
    current: Rgb(0xffffaf),
    waiting: Rgb(0xe4e4e4),
    selected: Rgb(0xafd7ff),
    ..LIGHT
};

/// Only the eight dark colours can be backgrounds, so there can be no white paper. Nine colours are
/// legible on black, and just one of them is a grey.
const CONSOLE: Theme = {
    let [grey, white] = [Rgb(0xaaaaaa), Rgb(0xffffff)];
    let [green, cyan, yellow] = [Rgb(0x00aa00), Rgb(0x00aaaa), Rgb(0xffff55)];
    let [bright_green, bright_cyan, pink] = [Rgb(0x55ff55), Rgb(0x55ffff), Rgb(0xff55ff)];
    Theme {
        colours: Colours::Console16,
        paper: Rgb(0x000000),
        text: white,
        dim: grey,
        faint: grey,
        title: cyan,
        keyword: pink,
        literal: yellow,
        function: bright_cyan,
        good: bright_green,
        bad: Rgb(0xff5555),
        register: yellow,
        collector: pink,
        objects: [bright_cyan, yellow, bright_green, pink, cyan, green],
        past: cyan,
        future: Rgb(0x555555),
        current: Rgb(0xaa5500),
        waiting: Rgb(0x0000aa),
        changed: grey,
        selected: cyan,
        phase: Rgb(0xaa00aa),
        error: Rgb(0xaa0000),
    }
};

/// For pictures. A monochrome terminal uses attributes and its own colours instead.
const GREY: Theme = {
    let black = Rgb(0x000000);
    Theme {
        colours: Colours::Millions,
        paper: Rgb(0xffffff),
        text: black,
        dim: Rgb(0x505050),
        faint: Rgb(0x747474),
        title: black,
        keyword: black,
        literal: black,
        function: black,
        good: black,
        bad: black,
        register: black,
        collector: black,
        objects: [black; Hue::COUNT],
        past: Rgb(0x909090),
        future: Rgb(0xd4d4d4),
        current: Rgb(0xd4d4d4),
        waiting: Rgb(0xf0f0f0),
        changed: black,
        selected: Rgb(0xb4b4b4),
        phase: Rgb(0x303030),
        error: Rgb(0x585858),
    }
};

/// At most 255 colours that come close to all that a picture in this theme has: each ink, fading into
/// the paper as the edges of its letters do, and the washes with text on them.
pub fn palette(name: ThemeName) -> Vec<Rgb> {
    let theme = Theme::named(name, Colours::Millions);
    let Theme {
        text,
        dim,
        faint,
        title,
        keyword,
        literal,
        function,
        good,
        bad,
        register,
        collector,
        changed,
        ..
    } = *theme;
    let inks = [
        text, dim, faint, title, keyword, literal, function, good, bad, register, collector,
        changed,
    ]
    .into_iter()
    .chain(theme.objects);
    let made_legible = [theme.current, theme.waiting, theme.selected]
        .into_iter()
        .flat_map(|wash| inks.clone().map(move |ink| theme.legible(ink, wash)));
    let on_paper = inks.clone().flat_map(|ink| {
        [0.1, 0.2, 0.33, 0.45, 0.55, 0.66, 0.78, 0.9, 1.0]
            .map(|part| theme.paper.towards(ink, part))
    });
    let washes = [theme.current, theme.waiting, theme.selected, theme.past, theme.future]
        .map(|wash| (wash, text));
    let on_washes = washes
        .into_iter()
        .chain([(changed, theme.clearest_on(changed))])
        .flat_map(|(wash, ink)| [0.0, 0.2, 0.4, 0.6, 0.8, 1.0].map(|part| wash.towards(ink, part)));
    [theme.paper]
        .into_iter()
        .chain(on_paper)
        .chain(on_washes)
        .chain(made_legible)
        .chain([theme.shade(Shade::Grey)])
        .collect()
}

impl Theme {
    pub fn named(name: ThemeName, colours: Colours) -> &'static Theme {
        match (name, colours) {
            (ThemeName::Mono, _) => &GREY,
            (_, Colours::Console16) => &CONSOLE,
            (ThemeName::Dark, Colours::Xterm256) => &DARK_256,
            (ThemeName::Light, Colours::Xterm256) => &LIGHT_256,
            (ThemeName::Dark, _) => &DARK,
            (ThemeName::Light, _) => &LIGHT,
        }
    }

    pub fn ink(&self, ink: Ink) -> Rgb {
        self.colours.nearest(match ink {
            Ink::Text => self.text,
            Ink::Dim => self.dim,
            Ink::Faint => self.faint,
            Ink::Title => self.title,
            Ink::Keyword => self.keyword,
            Ink::Literal => self.literal,
            Ink::Function => self.function,
            Ink::Good => self.good,
            Ink::Bad => self.bad,
            Ink::Register => self.register,
            Ink::Collector => self.collector,
            Ink::Past => self.past,
            Ink::Future => self.future,
            Ink::Object(hue) => self.objects[hue.0],
        })
    }

    pub fn wash(&self, wash: Wash) -> Rgb {
        self.colours.nearest(match wash {
            Wash::Current => self.current,
            Wash::Waiting => self.waiting,
            Wash::Changed => self.changed,
            Wash::Selected => self.selected,
            Wash::Phase => self.phase,
            Wash::Error => self.error,
        })
    }

    /// They are the same in every theme, since the sentences call them by name.
    pub fn shade(&self, shade: Shade) -> Rgb {
        self.colours.nearest(match shade {
            Shade::White => Rgb(0xffffff),
            Shade::Grey => Rgb(0xc0c5d0),
            Shade::Black => Rgb(0x000000),
        })
    }

    /// For text that lies on its own wash, or else on `ground`. A strong wash overrides the ink.
    pub fn foreground(&self, style: Style, ground: Rgb) -> Rgb {
        let ground = style.wash.map_or(ground, |wash| self.wash(wash));
        match (style.wash, style.ink) {
            (Some(Wash::Changed | Wash::Phase | Wash::Error), _) => self.clearest_on(ground),
            (None, _) if ground == self.shade(Shade::Black) && ground != self.paper => {
                self.clearest_on(ground)
            }
            // These draw bars, never words.
            (None, Ink::Past | Ink::Future) => self.ink(style.ink),
            _ => self.legible(self.ink(style.ink), ground),
        }
    }

    /// `ink`, changed no more than it must be to be read on `ground`.
    fn legible(&self, ink: Rgb, ground: Rgb) -> Rgb {
        let clearest = self.clearest_on(ground);
        let mixed = |tenths| self.colours.nearest(ink.towards(clearest, tenths as f32 / 10.0));
        (0..10).map(mixed).find(|ink| ink.contrast(ground) >= LEGIBLE).unwrap_or(clearest)
    }

    fn clearest_on(&self, ground: Rgb) -> Rgb {
        let is_text = self.text.contrast(ground) >= self.paper.contrast(ground);
        self.colours.nearest(if is_text { self.text } else { self.paper })
    }
}

#[cfg(test)]
mod tests;
