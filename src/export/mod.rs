//! Writes a tour's slides to a file. A format is one file here, and one row of [`FORMATS`].

mod beamer;
mod cast;
pub mod charts;
mod gif;
mod html;
pub mod passes;
mod pdf;
pub(crate) mod sheets;
mod stills;
mod strips;
mod transcript;
mod worker;

use crate::debugger::Debugger;
use crate::debugger::lesson::Tour;
use crate::system::failure::{Result, refuse};
use crate::system::files::{self, Kind};
use crate::view::paint::picture::Picture;
use crate::view::scene::{NotesPlace, Quiz, Scene, ThemeName, describe_memory};
use garter_tracer::{Position, Snapshot};
use std::path::{Path, PathBuf};

pub struct Format {
    pub extension: &'static str,
    /// Whether it holds one slide to a file.
    pub is_still: bool,
    start: fn(Settings) -> Box<dyn Exporter>,
}

pub const FORMATS: &[Format] = &[
    Format { extension: "html", is_still: false, start: html::start },
    Format { extension: "pdf", is_still: false, start: pdf::start },
    Format { extension: "svg", is_still: true, start: stills::start_svg },
    Format { extension: "png", is_still: true, start: stills::start_png },
    Format { extension: "gif", is_still: false, start: gif::start },
    Format { extension: "tex", is_still: false, start: beamer::start },
    Format { extension: "cast", is_still: false, start: cast::start },
    Format { extension: "txt", is_still: false, start: transcript::start },
];

pub struct Settings {
    pub output: PathBuf,
    pub title: String,
    pub theme: ThemeName,
    pub ascii: bool,
    pub is_handout: bool,
    pub slide_count: usize,
    /// How long a slide lasts, where slides play by themselves.
    pub milliseconds: u32,
}

pub struct Slide {
    pub scene: Scene,
    /// The same for a phone, if the format has a use for that.
    pub upright: Option<Scene>,
    /// The stack and the heap in sentences, if the format has a use for those.
    pub memory: Vec<String>,
    pub snapshot: Snapshot,
    /// Everything that it says in words.
    pub words: String,
    /// What it begins, if anything: a part of the lesson, or a phase.
    pub marker: Option<String>,
    pub is_title: bool,
    /// A quiz that is not answered yet.
    pub is_question: bool,
    pub quiz: Option<Quiz>,
    /// For the lecturer alone, and only if they were asked for.
    pub notes: Option<String>,
}

trait Exporter {
    fn add(&mut self, slide: &Slide) -> Result<()>;
    /// Writes whatever is not written yet.
    fn finish(self: Box<Self>) -> Result<()>;
}

impl Format {
    pub fn of(output: &Path) -> Result<&'static Format> {
        let extension = output.extension().unwrap_or_default();
        match FORMATS.iter().find(|format| extension.eq_ignore_ascii_case(format.extension)) {
            Some(format) => Ok(format),
            None => refuse!("the output's extension chooses the format: {}", Format::extensions()),
        }
    }

    pub fn extensions() -> String {
        FORMATS.iter().map(|format| format!(".{}", format.extension)).collect::<Vec<_>>().join(", ")
    }

    /// `progress` is called after each slide.
    pub fn export(
        &self,
        debugger: &mut Debugger,
        tour: &mut Tour,
        settings: Settings,
        progress: impl Fn(),
    ) -> Result<()> {
        if !self.is_still {
            files::ensure_writable(&settings.output, Kind::Document)?;
        }
        let (mut exporter, mut marked) = ((self.start)(settings), None);
        for index in 0..tour.slide_count() {
            if debugger.interrupt().is_raised() {
                return Err(garter_tracer::Error::Interrupted.into());
            }
            tour.show(debugger, index)?;
            let mut slide = Slide::of(debugger, self)?;
            // Several slides of one step share one marker.
            let place = Some((slide.snapshot.position(), slide.marker.clone()));
            slide.marker.take_if(|_| marked == place);
            marked = place;
            exporter.add(&slide)?;
            progress();
        }
        exporter.finish()
    }

    /// Just what `debugger` shows now.
    pub fn export_one(&self, debugger: &mut Debugger, output: &Path) -> Result<()> {
        let (theme, ascii, title) =
            (debugger.view.theme, debugger.view.ascii, debugger.source().path().into());
        let mut exporter = (self.start)(Settings {
            output: output.into(),
            title,
            theme,
            ascii,
            is_handout: false,
            slide_count: 1,
            milliseconds: 1000,
        });
        exporter.add(&Slide::of(debugger, self)?)?;
        exporter.finish()
    }
}

impl Slide {
    fn of(debugger: &mut Debugger, format: &Format) -> Result<Slide> {
        let scene = debugger.finished_scene()?;
        let is_described = ["html", "txt"].contains(&format.extension);
        // What is drawn may know of a move that the collector's own tables do not.
        let (memory, snapshot) = if is_described {
            debugger.with_stage(|stage| (describe_memory(stage), stage.snapshot.clone()))
        } else {
            (Vec::new(), debugger.snapshot())
        };
        let upright =
            (format.extension == "html").then(|| debugger.with_stage(html::upright_scene));
        let view = &debugger.view;
        let begins_phase = snapshot.position() == Position::at(snapshot.phase_step());
        let marker = view
            .card
            .as_ref()
            .map(|card| card.heading.clone())
            .or(snapshot.phase_name().filter(|_| begins_phase));
        let (is_title, is_question) =
            (view.card.is_some(), view.quiz.as_ref().is_some_and(|quiz| !quiz.is_answered));
        Ok(Slide {
            words: crate::system::text::harmless(&scene.words),
            scene,
            upright,
            memory,
            snapshot,
            marker,
            is_title,
            is_question,
            quiz: view.quiz.clone(),
            notes: view.notes.clone().filter(|_| view.notes_place == NotesPlace::Attached),
        })
    }

    fn picture(&self, settings: &Settings) -> Picture {
        Picture::of(&self.scene, settings.theme)
    }
}

impl Settings {
    fn write(&self, bytes: &[u8]) -> Result<()> {
        files::write(&self.output, Kind::Document, bytes)
    }
}
