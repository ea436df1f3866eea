//! `.html`: one file that plays the slides offline. `player.html` is the page around them.

use super::{Exporter, Settings, Slide};
use crate::system::failure::Result;
use crate::view::paint::picture::svg;
use crate::view::scene::ThemeName;
use rustc_hash::FxHashMap;
use serde_json::json;

const PLAYER: &str = include_str!("player.html");

struct Html {
    settings: Settings,
    /// Each distinct element once, with its number. Most of a slide is in the one before it too.
    elements: FxHashMap<String, usize>,
    slides: Vec<serde_json::Value>,
    size: (f32, f32),
}

pub fn start(settings: Settings) -> Box<dyn Exporter> {
    Box::new(Html {
        settings,

        elements: FxHashMap::default(),
        slides: Vec::new(),
        size: (1.0, 1.0),
    })
}

impl Exporter for Html {
    fn add(&mut self, slide: &Slide) -> Result<()> {
        let picture = slide.picture(&self.settings);
        self.size = (picture.width, picture.height);
        let number = |element| {
            let next = self.elements.len();
            *self.elements.entry(element).or_insert(next)
        };
        let parts: Vec<_> = svg::elements(&picture).map(number).collect();
        let (step, waits) = (slide.snapshot.position().step, slide.is_question);
        self.slides.push(json!({ "step": step, "parts": parts, "words": slide.words, "marker": slide.marker, "waits": waits }));
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let mut elements: Vec<_> = self.elements.iter().collect();
        elements.sort_by_key(|(_, number)| **number);
        let elements: Vec<_> = elements.into_iter().map(|(element, _)| element).collect();
        // A browser's timer takes a longer delay than this for none at all.
        let pace = self.settings.milliseconds.min(i32::MAX as u32);
        let deck = json!({ "width": self.size.0, "height": self.size.1, "pace": pace, "elements": elements, "slides": self.slides });
        let scheme = if self.settings.theme == ThemeName::Dark { "dark" } else { "light" };
        // The template alternates text and names. What is put in is never looked at again.
        let fill = |(index, piece): (usize, &str)| match piece {
            _ if index % 2 == 0 => piece.into(),
            "title" => html_escape::encode_text(&self.settings.title).into(),
            "scheme" => scheme.into(),
            "lettering" => svg::style(),
            // With no `<` left in it, nothing in the data can end the script that holds it.
            _ => deck.to_string().replace('<', "\\u003c"),
        };
        self.settings.write(PLAYER.split("@@").enumerate().map(fill).collect::<String>().as_bytes())
    }
}
