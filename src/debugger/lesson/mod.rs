//! A tour: the slides of a lecture, each a position in a run and what is said there.
//!
//! A lesson names its places by line, function and phase, not by step number, so it still fits
//! when the program is edited or recorded again.

mod part;
mod script;

pub use part::Part;
pub use script::Script;

use crate::debugger::command::Command;
use crate::debugger::state::Debugger;
use crate::engine::Move;
use crate::recipe::Recipe;
use crate::system::failure::{Result, refuse};
use garter_runtime::abi::Phase;
use garter_tracer::{Direction, Grain, Position, Status, Step};
use part::Place;
use script::Instruction;

/// No lecture has more, and an endless program must stop somewhere.
pub const MOST_SLIDES: usize = 5000;
/// How many collections get questions of their own accord.
const QUIZZED_COLLECTIONS: u64 = 3;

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
}

/// How many slides are made on the way from one place to another.
#[derive(Clone, Copy)]
pub struct Detail {
    pub grain: Grain,
    pub with_quizzes: bool,
}

#[derive(Clone, Default)]
struct Slide {
    chapter: usize,
    position: Position,
    title: Option<String>,
    caption: Option<String>,
    /// A quiz's topic, and whether this is its answer.
    quiz: Option<(String, bool)>,
}

impl Tour {
    /// From where `debugger` is up to step `last`.
    pub fn of_range(debugger: &mut Debugger, last: Step, detail: Detail) -> Result<Tour> {
        let mut tour = Tour { chapters: vec![None], ..Tour::default() };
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
        let there = tour.slides.drain(..).filter(|slide| slide.place() == part.first);
        let caption = there.filter_map(|slide| slide.caption).next();
        let Place { chapter, position } = part.first;
        tour.turn_to(debugger, chapter)?;
        debugger.seek(position)?;
        tour.add_here(debugger, detail.with_quizzes)?;
        tour.slides.last_mut().into_iter().for_each(|slide| slide.caption = caption.clone());
        Ok(tour)
    }

    pub fn slide_count(&self) -> usize {
        self.slides.len()
    }

    /// Puts `debugger` at that slide.
    pub fn show(&mut self, debugger: &mut Debugger, index: usize) -> Result<()> {
        self.current = index.min(self.slides.len() - 1);
        self.turn_to(debugger, self.slides[self.current].chapter)?;
        let slide = &self.slides[self.current];
        debugger.seek(slide.position)?;
        if let Some((topic, is_answered)) = &slide.quiz {
            debugger.perform(Command::Quiz(topic.clone()))?;
            debugger.view.quiz.iter_mut().for_each(|quiz| quiz.is_answered = *is_answered);
        }
        (debugger.view.title, debugger.view.caption) = (slide.title.clone(), slide.caption.clone());
        Ok(())
    }

    fn turn_to(&mut self, debugger: &mut Debugger, chapter: usize) -> Result<()> {
        if let Some(recipe) = self.chapters[chapter].clone().filter(|_| chapter != self.open) {
            debugger.open(recipe)?;
        }
        self.open = chapter;
        Ok(())
    }

    /// Follows `script` as far as the end of `part`. Some slides may lie outside that.
    fn following(
        debugger: &mut Debugger,
        script: &Script,
        part: Part,
        detail: Detail,
    ) -> Result<Tour> {
        let mut tour = Tour { chapters: vec![None], ..Tour::default() };
        for (line, instruction) in &script.instructions {
            if tour.is_cut_short || tour.slide(debugger).place() > part.last {
                break;
            }
            match tour.follow(debugger, instruction, part, detail) {
                Err(crate::system::failure::Failure::Usage(message)) => {
                    refuse!("{}:{line}: {message}", script.path)
                }
                followed => followed?,
            }
        }
        Ok(tour)
    }

    fn follow(
        &mut self,
        debugger: &mut Debugger,
        instruction: &Instruction,
        part: Part,
        detail: Detail,
    ) -> Result<()> {
        let is_on_show = |slide: &Slide| {
            slide.chapter == self.open
                && slide.position == debugger.snapshot().position()
                && slide.title.is_none()
        };
        let latest = self.slides.last().filter(|slide| is_on_show(slide)).cloned();
        match instruction {
            Instruction::Open(_)
                if self.open == 0 && self.slides.iter().any(|slide| slide.title.is_none()) =>
            {
                refuse!(
                    "a lesson that names its programs must name the first before its first slide"
                )
            }
            Instruction::Open(recipe) => {
                debugger.open(recipe.clone())?;
                self.chapters.push(Some(recipe.clone()));
                self.open = self.chapters.len() - 1;
                // A title that came first belongs to the first program.
                self.slides
                    .iter_mut()
                    .filter(|slide| slide.chapter == 0)
                    .for_each(|slide| slide.chapter = 1);
            }
            Instruction::Title(text) => {
                self.slides.push(Slide { title: Some(text.clone()), ..self.slide(debugger) })
            }
            Instruction::Say(text) => {
                if latest.is_some_and(|slide| slide.caption.is_none() && slide.quiz.is_none()) {
                    self.slides.pop();
                }
                self.slides.push(Slide { caption: Some(text.clone()), ..self.slide(debugger) });
            }
            Instruction::Ask(topic) => {
                // This step's own sentence might give the answer away, so it comes afterwards.
                let is_plain =
                    latest.is_some_and(|slide| slide.caption.is_none() && slide.quiz.is_none());
                let plain = self.slides.pop_if(|_| is_plain);
                // It may have been asked here already, of the tour's own accord.
                let here = self.slide(debugger).place();
                let is_it = |slide: &mut Slide| {
                    slide.place() == here
                        && slide.quiz.as_ref().is_some_and(|(asked, _)| asked == topic)
                };
                while detail.with_quizzes && self.slides.pop_if(is_it).is_some() {}
                self.ask(debugger, topic)?;
                self.slides.extend(plain);
            }
            Instruction::Skip(place) => {
                debugger.go_to_place(place)?;
                self.add_here(debugger, detail.with_quizzes)?;
            }
            Instruction::Step(place) => {
                if latest.is_none() {
                    self.add_here(debugger, detail.with_quizzes)?;
                }
                let goal = debugger.step_of_place(place)?;
                // Steps outside the part get no slides, so that they do not count towards the limit.
                let (first, last) = part.steps_of(self.open);
                if debugger.snapshot().position().step < first.min(goal) {
                    debugger.seek(Position::at(first.min(goal)))?;
                    self.add_here(debugger, detail.with_quizzes)?;
                }
                self.walk(debugger, last.min(goal), detail)?;
                if last < goal {
                    // Leaving the part ends the lesson, before it says anything meant for `goal`.
                    debugger.engine.travel(Move::Steps(1), Direction::Forward)?;
                }
            }
        }
        Ok(())
    }

    fn walk(&mut self, debugger: &mut Debugger, last: Step, detail: Detail) -> Result<()> {
        let Detail { grain, with_quizzes } = detail;
        let movement = match grain {
            Grain::Step => Move::Steps(1),
            Grain::Phase => Move::Phase(1),
            Grain::Instruction => Move::Instructions(1),
        };
        let mut before = debugger.snapshot().position();
        while before < Position::at(last) && debugger.snapshot().status() == Status::Stopped {
            self.is_cut_short = self.slides.len() >= MOST_SLIDES;
            if self.is_cut_short {
                break;
            }
            debugger.engine.travel(movement.clone(), Direction::Forward)?;
            if debugger.snapshot().position() > Position::at(last) {
                debugger.seek(Position::at(last))?;
            }
            if std::mem::replace(&mut before, debugger.snapshot().position()) == before {
                break;
            }
            self.add_here(debugger, with_quizzes)?;
        }
        Ok(())
    }

    fn add_here(&mut self, debugger: &mut Debugger, with_quizzes: bool) -> Result<()> {
        let topic = if with_quizzes { natural_topic(debugger) } else { None };
        // A heap too large for the question just goes without it.
        if topic.is_some_and(|topic| self.ask(debugger, &topic).is_err())
            && debugger.interrupt().is_raised()
        {
            return Err(garter_tracer::Error::Interrupted.into());
        }
        self.slides.push(self.slide(debugger));
        Ok(())
    }

    fn ask(&mut self, debugger: &mut Debugger, topic: &str) -> Result<()> {
        debugger.perform(Command::Quiz(topic.into()))?;
        let asked = [false, true].map(|is_answered| Slide {
            quiz: Some((topic.into(), is_answered)),
            ..self.slide(debugger)
        });
        self.slides.extend(asked);
        Ok(())
    }

    fn slide(&self, debugger: &Debugger) -> Slide {
        Slide { chapter: self.open, position: debugger.snapshot().position(), ..Slide::default() }
    }
}

impl Detail {
    pub const EVERY_STEP: Detail = Detail { grain: Grain::Step, with_quizzes: false };
}

impl Slide {
    fn place(&self) -> Place {
        Place { chapter: self.chapter, position: self.position }
    }
}

/// What a lecturer would ask at this step, if anything.
fn natural_topic(debugger: &Debugger) -> Option<String> {
    let snapshot = debugger.snapshot();
    if snapshot.position() != Position::at(snapshot.phase_step())
        || !(1..=QUIZZED_COLLECTIONS).contains(&snapshot.collections())
    {
        return None;
    }
    let slots = snapshot.frames().take(2).flat_map(|frame| frame.slots(&snapshot.program));
    let mut pointers = slots.filter(|slot| matches!(slot.holder, garter_tracer::Holder::Variable(variable) if variable.path.is_empty()));
    let root = pointers.find(|slot| {
        snapshot.value_at(slot.address).and_then(|value| snapshot.heap_target(value)).is_some()
    });
    match snapshot.phase()? {
        _ if snapshot.phase_step() == snapshot.collection_step() => Some("garbage".into()),
        Phase::Redirect => root.map(|slot| slot.holder.name(&snapshot.program)),
        Phase::Done => {
            root.map(|slot| crate::view::narrate::Names(&snapshot).word_at(slot.address))
        }
        _ => None,
    }
}
