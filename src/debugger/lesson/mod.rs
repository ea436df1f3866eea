//! A tour: the slides of a lecture, each a position in a run and what is said there.
//!
//! A lesson names its places by line, function and phase, not by step number, so it still fits
//! when the program is edited or recorded again.

mod blocks;
mod cards;
mod follow;
mod part;
mod script;
mod slide;

pub use part::Part;
pub use script::Script;

use crate::debugger::state::Debugger;
use crate::recipe::Recipe;
use crate::system::failure::{Result, refuse};
use garter_tracer::{Grain, Position, Step};
use part::Place;
use slide::{Looks, Slide};

/// No lecture has more, and an endless program must stop somewhere.
pub const MOST_SLIDES: usize = 5000;

#[derive(Default)]
pub struct Tour {
    /// `None` for the program that the debugger was opened on.
    chapters: Vec<Option<Recipe>>,
    slides: Vec<Slide>,
    /// The chapter that the debugger has open.
    open: usize,
    pub current: usize,
    /// There were more than [`MOST_SLIDES`].
    pub is_cut_short: bool,
    script: Option<Script>,
    /// The program that the debugger was opened on, unless that was a recording, and where it was.
    origin: (Option<Recipe>, Position),
    /// What the next slide to be made starts from.
    template: Slide,
    looks: Looks,
}

/// How many slides are made on the way from one place to another.
#[derive(Clone, Copy)]
pub struct Detail {
    pub grain: Grain,
    pub with_quizzes: bool,
}

impl Tour {
    /// From where `debugger` is up to step `last`.
    pub fn of_range(debugger: &mut Debugger, last: Step, detail: Detail) -> Result<Tour> {
        let mut tour = Tour::starting(debugger);
        tour.add_here(debugger, detail.with_quizzes)?;
        tour.walk(debugger, last, detail)?;
        Ok(tour)
    }

    pub fn of_script(
        debugger: &mut Debugger,
        script: &Script,
        part: Part,
        detail: Detail,
    ) -> Result<Tour> {
        let mut tour = Tour::following(debugger, script, part, detail)?;
        if tour.slides.is_empty() {
            refuse!("{} makes no slides: add a line such as `step to end`", script.path);
        }
        tour.slides.retain(|slide| (part.first..=part.last).contains(&slide.place()));
        if tour.slides.is_empty() {
            refuse!("{} has no slide in that range", script.path);
        }
        Ok(tour)
    }

    /// One place in a lesson, whether or not it stops there, with its caption if it has one.
    pub fn of_place(
        debugger: &mut Debugger,
        script: &Script,
        place: &str,
        detail: Detail,
    ) -> Result<Tour> {
        let part = Part::at(debugger, script, place)?;
        let mut tour = Tour::following(debugger, script, part, detail)?;
        let mut there: Vec<_> =
            tour.slides.drain(..).filter(|it| it.place() == part.first).collect();
        there.retain(|slide| slide.shows_the_run() && slide.quiz().is_none());
        there.sort_by_key(|slide| slide.caption.is_none());
        let Place { chapter, position } = part.first;
        tour.turn_to(debugger, chapter)?;
        debugger.seek(position)?;
        tour.add_here(debugger, detail.with_quizzes)?;
        if let Some((last, own)) = tour.slides.last_mut().zip(there.first()) {
            last.clone_from(own);
        }
        Ok(tour)
    }

    pub fn slide_count(&self) -> usize {
        self.slides.len()
    }

    /// A heap never shrinks, so only each program's last slide is looked at.
    pub fn largest_heap_words(&mut self, debugger: &mut Debugger) -> Result<u64> {
        let chapters = self.slides.chunk_by(|a, b| a.chapter == b.chapter);
        let ends = chapters.filter_map(|slides| Some(slides.last()?.place()));
        ends.collect::<Vec<_>>().into_iter().try_fold(0, |largest, Place { chapter, position }| {
            self.turn_to(debugger, chapter)?;
            debugger.seek(position)?;
            Ok(debugger.snapshot().heap_words().max(largest))
        })
    }

    /// Puts `debugger` at that slide.
    pub fn show(&mut self, debugger: &mut Debugger, index: usize) -> Result<()> {
        self.current = index.min(self.slides.len() - 1);
        self.turn_to(debugger, self.slides[self.current].chapter)?;
        let slide = &self.slides[self.current];
        debugger.seek(slide.position)?;
        slide.show(&mut debugger.view, &mut self.looks);
        Ok(())
    }

    /// After the class has answered the question on show, the next click goes on from its answer.
    pub fn note_answered(&mut self, debugger: &Debugger) {
        let asked = self.slides[self.current].quiz().filter(|quiz| !quiz.is_answered);
        let shown = debugger.view.quiz.as_ref();
        if asked.zip(shown).is_some_and(|(asked, shown)| asked.question == shown.question) {
            self.current = (self.current + 1).min(self.slides.len() - 1);
        }
    }

    /// Comes back from another run. The lesson and its programs may have been edited, so it is followed anew.
    pub fn resume(&mut self, debugger: &mut Debugger) -> Result<()> {
        let Some(script) = &self.script else { refuse!("there is no lesson") };
        let script = script
            .file
            .as_deref()
            .map_or(Ok(script.clone()), Script::read)?
            .with_flags(script.flags.clone());
        debugger.view.is_off_lesson = true;
        let (own, start) = &self.origin;
        if let Some(recipe) = script.first_program().or(own.as_ref()) {
            debugger.open(recipe.clone())?;
        }
        debugger.seek(*start)?;
        let mut tour = Tour::of_script(debugger, &script, Part::WHOLE, Detail::EVERY_STEP)?;
        // The same slide of the same line, as nearly as there still is one.
        let line = self.slides[self.current].line;
        let earlier = self.slides[..self.current].iter().filter(|it| it.line == line).count();
        let same = (0..tour.slides.len()).filter(|&index| tour.slides[index].line == line);
        let later = || tour.slides.iter().position(|slide| slide.line > line);
        let index = same.take(earlier + 1).last().or_else(later).unwrap_or(usize::MAX);
        tour.looks = std::mem::take(&mut self.looks);
        *self = tour;
        debugger.view.is_off_lesson = false;
        self.show(debugger, index)
    }

    /// Opens the lesson in the user's editor, at the line of the slide on show.
    pub fn edit(&self, debugger: &Debugger) -> Result<()> {
        match self.script.as_ref().and_then(|script| script.file.as_deref()) {
            Some(file) => debugger.run_editor(file, Some(self.slides[self.current].line as u32)),
            None => {
                refuse!("this lesson is built in: `garter debug FILE` opens one that you can edit")
            }
        }
    }

    fn starting(debugger: &Debugger) -> Tour {
        let origin = (debugger.recipe().ok().cloned(), debugger.snapshot().position());
        Tour { chapters: vec![None], origin, ..Tour::default() }
    }

    fn turn_to(&mut self, debugger: &mut Debugger, chapter: usize) -> Result<()> {
        if let Some(recipe) = self.chapters[chapter].clone().filter(|_| chapter != self.open) {
            debugger.open(recipe)?;
        }
        self.open = chapter;
        Ok(())
    }
}

impl Detail {
    pub const EVERY_STEP: Detail = Detail { grain: Grain::Step, with_quizzes: false };
}
