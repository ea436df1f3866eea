//! Every role of every theme, on every kind of terminal.

use super::*;
use crate::view::paint::Terminal;
use ratatui::style::Color;
use {Ink::*, Wash::*};

const WASHES: [Wash; 6] = [Current, Waiting, Changed, Selected, Phase, Error];

fn themes() -> Vec<(String, &'static Theme)> {
    let kinds = [Colours::Millions, Colours::Xterm256, Colours::Console16];
    let each = |name| kinds.map(|it| (format!("{name:?} in {it:?}"), Theme::named(name, it)));
    [ThemeName::Dark, ThemeName::Light, ThemeName::Mono].into_iter().flat_map(each).collect()
}

fn objects() -> Vec<Ink> {
    (0..Hue::COUNT).map(|hue| Object(Hue(hue))).collect()
}

fn pairs<T>(all: &[T]) -> impl Iterator<Item = (&T, &T)> {
    (0..all.len()).flat_map(move |first| all[..first].iter().map(move |other| (&all[first], other)))
}

#[track_caller]
fn assert_distinct(place: &str, colours: &[Rgb]) {
    for (a, b) in pairs(colours) {
        let gaps = a.channels().into_iter().zip(b.channels()).map(|(a, b)| a.abs_diff(b));
        let squared: u32 = gaps.map(|gap| u32::from(gap).pow(2)).sum();
        assert!(squared >= 25 * 25, "{place}: {a} is too like {b}");
    }
}

#[test]
fn all_text_is_legible_on_paper_and_on_every_wash() {
    let inks =
        [Text, Dim, Faint, Title, Keyword, Literal, Function, Good, Bad, Register, Collector];
    for (place, theme) in themes() {
        for ink in [&inks[..], &objects()].concat() {
            assert!(theme.ink(ink).contrast(theme.paper) >= 4.5, "{place}: {ink:?}");
            for wash in WASHES {
                let text = theme.foreground(Style::from(ink).on(wash), theme.paper);
                assert!(text.contrast(theme.wash(wash)) >= 4.5, "{place}: {ink:?} on {wash:?}");
            }
        }
        assert!(theme.ink(Past).contrast(theme.paper) >= 3.0, "{place}");
    }
}

#[test]
fn roles_that_are_seen_together_differ() {
    for (place, theme) in themes() {
        let inks = |inks: &[Ink]| inks.iter().map(|&ink| theme.ink(ink)).collect::<Vec<_>>();
        assert_eq!(theme.colours.nearest(theme.paper), theme.paper, "{place}");
        assert_distinct(&place, &[&WASHES.map(|it| theme.wash(it))[..], &[theme.paper]].concat());
        assert_distinct(&place, &[theme.ink(Past), theme.ink(Future), theme.paper]);
        if theme.colours != Colours::Console16 {
            assert_distinct(&place, &inks(&[Text, Dim, Faint]));
        }
        for quiet in [Dim, Faint] {
            assert_distinct(&place, &inks(&[Text, quiet]));
            if !place.starts_with("Mono") {
                assert_distinct(&place, &inks(&[Text, quiet, Keyword, Literal, Function, Bad]));
                assert_distinct(
                    &place,
                    &inks(&[Text, quiet, Title, Good, Bad, Register, Collector]),
                );
                assert_distinct(&place, &inks(&[&objects()[..], &[Text, quiet, Bad]].concat()));
            }
        }
    }
}

#[test]
fn the_console_is_asked_for_no_bright_background() {
    let console = Terminal { theme: ThemeName::Dark, ascii: false, colours: Colours::Console16 };
    for wash in WASHES {
        assert!(matches!(console.style(Text.bold().on(wash)).bg, Some(Color::Indexed(1..8))));
    }
}

#[test]
fn washes_differ_without_colour() {
    let mono = Terminal { theme: ThemeName::Dark, ascii: false, colours: Colours::None };
    // The phase is alone in its bar.
    let washes = [Current, Waiting, Changed, Selected, Error].map(Some);
    let styles: Vec<_> = [&washes[..], &[None]].concat();
    for (&a, &b) in pairs(&styles) {
        assert_ne!(mono.style(Text.bold().on(a)), mono.style(Text.bold().on(b)));
    }
}

#[test]
fn a_palette_leaves_an_animation_one_spare_colour() {
    assert!(palette(ThemeName::Dark).len() < 256);
}
