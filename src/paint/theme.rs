//! A colour for each meaning. Dark and light paint their own paper, so they read the same anywhere.

use crate::scene::{Hue, Ink, Style, ThemeName, Wash};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rgb(pub u32);

pub struct Theme {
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
    on_changed: Rgb,
    selected: Rgb,
}

const DARK: Theme = Theme {
    paper: Rgb(0x14161d),
    text: Rgb(0xe8eaf2),
    dim: Rgb(0x959cb0),
    faint: Rgb(0x626a80),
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
    past: Rgb(0x46608f),
    future: Rgb(0x323848),
    current: Rgb(0x4b4218),
    waiting: Rgb(0x262b3b),
    changed: Rgb(0xffd866),
    on_changed: Rgb(0x14161d),
    selected: Rgb(0x2c4a82),
};

const LIGHT: Theme = Theme {
    paper: Rgb(0xffffff),
    text: Rgb(0x16181f),
    dim: Rgb(0x5b6272),
    faint: Rgb(0x8b92a1),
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
    past: Rgb(0x9db6e8),
    future: Rgb(0xdadee7),
    current: Rgb(0xfff2b0),
    waiting: Rgb(0xe9edf6),
    changed: Rgb(0xffd43b),
    on_changed: Rgb(0x16181f),
    selected: Rgb(0xc8dcff),
};

/// For pictures. A monochrome terminal uses attributes and its own colours instead.
const GREY: Theme = {
    let black = Rgb(0x000000);
    Theme {
        paper: Rgb(0xffffff),
        text: black,
        dim: Rgb(0x606060),
        faint: Rgb(0x909090),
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
        on_changed: Rgb(0xffffff),
        selected: Rgb(0xc0c0c0),
    }
};

/// At most 255 colours that come close to all that a picture in this theme has: each ink, fading into
/// the paper as the edges of its letters do, and the washes with text on them.
pub fn palette(name: ThemeName) -> Vec<Rgb> {
    let theme = Theme::named(name);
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
    let on_paper = inks.flat_map(|ink| {
        [0.1, 0.2, 0.33, 0.45, 0.55, 0.66, 0.78, 0.9, 1.0]
            .map(|part| theme.paper.towards(ink, part))
    });
    let washes = [theme.current, theme.waiting, theme.selected, theme.past, theme.future]
        .map(|wash| (wash, text));
    let on_washes = washes
        .into_iter()
        .chain([(changed, theme.on_changed)])
        .flat_map(|(wash, ink)| [0.0, 0.2, 0.4, 0.6, 0.8, 1.0].map(|part| wash.towards(ink, part)));
    [theme.paper].into_iter().chain(on_paper).chain(on_washes).collect()
}

impl Theme {
    pub fn named(name: ThemeName) -> &'static Theme {
        match name {
            ThemeName::Dark => &DARK,
            ThemeName::Light => &LIGHT,
            ThemeName::Mono => &GREY,
        }
    }

    pub fn ink(&self, ink: Ink) -> Rgb {
        match ink {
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
        }
    }

    pub fn wash(&self, wash: Wash) -> Rgb {
        match wash {
            Wash::Current => self.current,
            Wash::Waiting => self.waiting,
            Wash::Changed => self.changed,
            Wash::Selected => self.selected,
            Wash::Phase => self.collector,
            Wash::Error => self.bad,
        }
    }

    /// A strong wash overrides the ink, to keep the text legible.
    pub fn foreground(&self, style: Style) -> Rgb {
        match style.wash {
            Some(Wash::Changed) => self.on_changed,
            Some(Wash::Phase | Wash::Error) => self.paper,
            _ => self.ink(style.ink),
        }
    }
}

impl Rgb {
    /// This colour with `part` of `other` mixed in.
    pub fn towards(self, other: Rgb, part: f32) -> Rgb {
        let mixed = self
            .channels()
            .into_iter()
            .zip(other.channels())
            .map(|(own, other)| f32::from(own) * (1.0 - part) + f32::from(other) * part);
        Rgb(mixed.fold(0, |rgb, channel| rgb << 8 | channel.round() as u32))
    }

    pub fn channels(self) -> [u8; 3] {
        let [_, red, green, blue] = self.0.to_be_bytes();
        [red, green, blue]
    }
}

impl std::fmt::Display for Rgb {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "#{:06x}", self.0)
    }
}
