//! `.html`: one file that plays the slides offline. The page and its player are in `web/`, and
//! `web/export/deck.js` reads the data that is written here.

use super::{Exporter, Settings, Slide};
use crate::system::failure::Result;
use crate::system::text::harmless;
use crate::view::paint::picture::{Picture, svg};
use crate::view::scene::{self, Quiz, Scene, Size, Stage, Target, ThemeName, View};
use garter_tracer::Program;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::sync::Arc;

const PAGE: &str = include_str!("../../web/export/page.html");
const STYLE: &str = include_str!("../../web/player/player.css");
/// Each imports only from those before it.
const MODULES: [&str; 9] = [
    include_str!("../../web/player/dom.js"),
    include_str!("../../web/player/picture.js"),
    include_str!("../../web/player/quiz.js"),
    include_str!("../../web/player/viewer.js"),
    include_str!("../../web/player/notes.js"),
    include_str!("../../web/player/player.js"),
    include_str!("../../web/player/controls.js"),
    include_str!("../../web/export/deck.js"),
    include_str!("../../web/export/main.js"),
];

/// On a phone 390 pixels wide, the smallest text is then just over 12 pixels, and a screen 844 pixels
/// high has room for five lines of words beneath.
const UPRIGHT_SIZE: Size = Size { columns: 46, rows: 40 };
/// A card has no words beneath it.
const UPRIGHT_CARD_SIZE: Size = Size { columns: 46, rows: 47 };

struct Html {
    settings: Settings,
    /// Each distinct element or sentence once, with its number. Most of a slide is in the one before it too.
    pieces: FxHashMap<String, usize>,
    slides: Vec<Value>,
    /// The latest slide's, and how many there have been. An object's name means nothing in another run.
    program: Option<Arc<Program>>,
    runs: usize,
}

pub fn start(settings: Settings) -> Box<dyn Exporter> {
    Box::new(Html {
        settings,
        pieces: FxHashMap::default(),
        slides: Vec::new(),
        program: None,
        runs: 0,
    })
}

/// The page sets the sentence or the quiz itself, beneath this, so that neither is ever cut short.
pub fn upright_scene(stage: &Stage) -> Scene {
    let has_no_words = stage.view.card.is_some() && stage.view.quiz.is_none();
    let size = if has_no_words { UPRIGHT_CARD_SIZE } else { UPRIGHT_SIZE };
    let mut view = View { size, has_words_apart: true, ..stage.view.clone() };
    // A screenshot of the debugger has every pane, and a phone has room for those of a slide.
    view.panes.get_or_insert(scene::PaneName::OF_A_SLIDE.into());
    view.is_slide = true;
    scene::compose(&Stage { view: &view, ..*stage })
}

impl Exporter for Html {
    fn add(&mut self, slide: &Slide) -> Result<()> {
        let program = &slide.snapshot.program;
        let last = self.program.replace(program.clone());
        self.runs += usize::from(!last.is_some_and(|last| Arc::ptr_eq(&last, program)));
        let mut data = json!({
            "run": self.runs,
            "step": slide.snapshot.position().step,
            "wide": self.picture(&slide.scene),
            "upright": self.picture(slide.upright.as_ref().unwrap_or(&slide.scene)),
            "words": slide.words,
            "memory": self.share(slide.memory.iter().cloned()),
            "addresses": addresses(slide),
            "isCard": slide.is_title,
        });
        let optional = [
            ("marker", slide.marker.as_deref().map(|it| harmless(it).into())),
            ("notes", slide.notes.as_deref().map(|it| harmless(it).into())),
            ("quiz", slide.quiz.as_ref().map(|it| quiz(it, &slide.scene))),
        ];
        for (name, value) in optional {
            value.into_iter().for_each(|value| data[name] = value);
        }
        self.slides.push(data);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let mut pieces: Vec<_> = self.pieces.iter().collect();
        pieces.sort_by_key(|(_, number)| **number);
        let pieces: Vec<_> = pieces.into_iter().map(|(piece, _)| piece).collect();
        // A browser's timer takes a longer delay than this for none at all.
        let pace = self.settings.milliseconds.min(i32::MAX as u32);
        let deck = json!({ "pace": pace, "pieces": pieces, "slides": self.slides });
        let scheme = if self.settings.theme == ThemeName::Dark { "dark" } else { "light" };
        // The template alternates text and names. What is put in is never looked at again.
        let fill = |(index, piece): (usize, &str)| match piece {
            _ if index % 2 == 0 => piece.into(),
            "title" => html_escape::encode_text(&self.settings.title).into(),
            "scheme" => scheme.into(),
            "lettering" => svg::style(),
            "style" => STYLE.into(),
            "script" => script(),
            // Only these two can end the script element that holds the data, or keep it from ending.
            _ => deck.to_string().replace("</", "<\\/").replace("<!", "\\u003c!"),
        };
        self.settings.write(PAGE.split("@@").enumerate().map(fill).collect::<String>().as_bytes())
    }
}

impl Html {
    fn picture(&mut self, scene: &Scene) -> Value {
        let picture = Picture::of(scene, self.settings.theme);
        json!([picture.width as u32, picture.height as u32, self.share(svg::elements(&picture))])
    }

    /// Numbers `pieces`, and gives each stretch of consecutive numbers as its first and its length.
    fn share(&mut self, pieces: impl Iterator<Item = String>) -> Vec<usize> {
        let number = |piece| {
            let next = self.pieces.len();
            *self.pieces.entry(piece).or_insert(next)
        };
        let numbers: Vec<_> = pieces.map(number).collect();
        numbers.chunk_by(|a, b| a + 1 == *b).flat_map(|it| [it[0], it.len()]).collect()
    }
}

/// The modules as one. A page that is a single file has nowhere to import them from.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}

/// Where in the heap each object that is drawn lies, by its name.
fn addresses(slide: &Slide) -> BTreeMap<String, u64> {
    let snapshot = &slide.snapshot;
    let targets = [&slide.scene].into_iter().chain(&slide.upright).flat_map(|it| &it.targets);
    let objects = targets.filter_map(|(_, target)| match target {
        Target::Cell(word) => snapshot.object_around(*word).filter(|object| !object.has_moved),
        _ => None,
    });
    objects.map(|it| (it.id.to_string(), snapshot.encoding().offset(it.address).0)).collect()
}

fn quiz(quiz: &Quiz, scene: &Scene) -> Value {
    let choice = |(index, choice): (usize, &scene::Choice)| {
        let drawn = scene.targets.iter().find(|(_, target)| *target == Target::Choice(index));
        // The row beneath the last choice is where the page gives its verdict.
        let area = drawn.map(|(area, _)| *area);
        let area = area.filter(|it| !it.is_empty() && it.bottom() < scene.size.rows.into());
        json!({
            "label": harmless(&quiz.label(index)),
            "reason": harmless(&choice.reason),
            "place": area.map(svg::rectangle),
        })
    };
    json!({
        "question": harmless(&quiz.question),
        "choices": quiz.choices.iter().enumerate().map(choice).collect::<Vec<_>>(),
        "correct": quiz.correct,
        "isAnswered": quiz.is_answered,
    })
}
