//! A tour: the slides of a lecture, each a position in a run and what is said there.
//!
//! A lesson names its places by line, function and phase, not by step number, so it still fits
//! when the program is edited or recorded again.

mod script;

pub use script::Script;

use crate::debugger::{Command, Debugger, Move};
use crate::failure::{Result, refuse};
use crate::recipe::Recipe;
use garter_runtime::abi::Phase;
use garter_tracer::{Direction, Grain, Position, Status, Step};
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
    pub fn of_range(
        debugger: &mut Debugger,
        last: Step,
        grain: Grain,
        with_quizzes: bool,
    ) -> Result<Tour> {
        let mut tour = Tour { chapters: vec![None], ..Tour::default() };
        tour.add_here(debugger, with_quizzes)?;
        tour.walk(debugger, last, grain, with_quizzes)?;
        Ok(tour)
    }

    pub fn of_script(debugger: &mut Debugger, script: &Script) -> Result<Tour> {
        let mut tour = Tour { chapters: vec![None], ..Tour::default() };
        for (line, instruction) in &script.instructions {
            match tour.follow(debugger, instruction) {
                Err(crate::failure::Failure::Usage(message)) => {
                    refuse!("{}:{line}: {message}", script.path)
                }
                followed => followed?,
            }
        }
        if tour.slides.is_empty() {
            refuse!("{} makes no slides: add a line such as `step to end`", script.path);
        }
        Ok(tour)
    }

    pub fn slide_count(&self) -> usize {
        self.slides.len()
    }

    /// Puts `debugger` at that slide.
    pub fn show(&mut self, debugger: &mut Debugger, index: usize) -> Result<()> {
        self.current = index.min(self.slides.len() - 1);
        let slide = &self.slides[self.current];
        if let Some(recipe) =
            self.chapters[slide.chapter].clone().filter(|_| slide.chapter != self.open)
        {
            debugger.open(recipe)?;
        }
        self.open = slide.chapter;
        debugger.seek(slide.position)?;
        if let Some((topic, is_answered)) = &slide.quiz {
            debugger.perform(Command::Quiz(topic.clone()))?;
            debugger.view.quiz.iter_mut().for_each(|quiz| quiz.is_answered = *is_answered);
        }
        (debugger.view.title, debugger.view.caption) = (slide.title.clone(), slide.caption.clone());
        Ok(())
    }

    fn follow(&mut self, debugger: &mut Debugger, instruction: &Instruction) -> Result<()> {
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
                self.ask(debugger, topic)?;
                self.slides.extend(plain);
            }
            Instruction::Skip(place) => {
                debugger.go_to_place(place)?;
                self.add_here(debugger, false)?;
            }
            Instruction::Step(place) => {
                if latest.is_none() {
                    self.add_here(debugger, false)?;
                }
                let last = debugger.step_of_place(place)?;
                self.walk(debugger, last, Grain::Step, false)?;
            }
        }
        Ok(())
    }

    fn walk(
        &mut self,
        debugger: &mut Debugger,
        last: Step,
        grain: Grain,
        with_quizzes: bool,
    ) -> Result<()> {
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
            debugger.travel(movement.clone(), Direction::Forward)?;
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

/// What a lecturer would ask at this step, if anything.
fn natural_topic(debugger: &Debugger) -> Option<String> {
    let snapshot = debugger.snapshot();
    let trace = snapshot.moment.state.trace;
    if snapshot.position() != Position::at(trace.phase_step)
        || !(1..=QUIZZED_COLLECTIONS).contains(&snapshot.collections())
    {
        return None;
    }
    let slots = snapshot.frames().take(2).flat_map(|frame| frame.slots(&snapshot.program));
    let mut pointers = slots.filter(|slot| matches!(slot.holder, garter_tracer::Holder::Variable(variable) if variable.path.is_empty()));
    let root = pointers.find(|slot| {
        snapshot.value_at(slot.address).is_some_and(|value| value.heap_target().is_some())
    });
    match snapshot.phase()? {
        _ if trace.phase_step == trace.collection_step => Some("garbage".into()),
        Phase::Redirect => root.map(|slot| slot.holder.name(&snapshot.program)),
        Phase::Done => root.map(|slot| crate::narrate::Names(&snapshot).word_at(slot.address)),
        _ => None,
    }
}
