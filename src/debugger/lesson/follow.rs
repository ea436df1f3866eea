//! Makes a tour's slides, by doing what each line of a lesson says.

use super::part::Part;
use super::script::{Instruction, Script};
use super::slide::{Content, Slide};
use super::{Detail, MOST_SLIDES, Tour, cards};
use crate::debugger::command::Command;
use crate::debugger::state::Debugger;
use crate::engine::Move;
use crate::system::failure::{Failure, Result, refuse};
use crate::view::scene::{Card, Quiz};
use garter_runtime::abi::Phase;
use garter_tracer::{Direction, Grain, Position, Status, Step};

/// How many collections get questions of their own accord.
const QUIZZED_COLLECTIONS: u64 = 3;

impl Tour {
    /// Follows `script` as far as the end of `part`. Some slides may lie outside that.
    pub(super) fn following(
        debugger: &mut Debugger,
        script: &Script,
        part: Part,
        detail: Detail,
    ) -> Result<Tour> {
        let mut tour = Tour::starting(debugger);
        for (index, (line, instruction)) in script.instructions.iter().enumerate() {
            if tour.is_cut_short || tour.slide(debugger).place() > part.last {
                break;
            }
            tour.template.line = *line;
            let mut rest = script.instructions[index + 1..].iter().map(|(_, it)| it);
            let next = rest.find(|it| !it.is_a_look() && !matches!(it, Instruction::Note(_)));
            let is_said_next = matches!(next, Some(Instruction::Say(_) | Instruction::Why(_)));
            match tour.follow(debugger, instruction, is_said_next, part, detail) {
                Err(Failure::Usage(message)) => refuse!("{}:{line}: {message}", script.path),
                followed => followed?,
            }
        }
        tour.script = Some(script.clone());
        Ok(tour)
    }

    fn follow(
        &mut self,
        debugger: &mut Debugger,
        instruction: &Instruction,
        is_said_next: bool,
        part: Part,
        detail: Detail,
    ) -> Result<()> {
        let here = self.slide(debugger).place();
        let latest = self.slides.last().filter(|it| it.place() == here && it.shows_the_run());
        let (is_on_show, is_plain) = (latest.is_some(), latest.is_some_and(Slide::is_plain));
        let look = &mut self.template.look;
        match instruction {
            Instruction::Open(_)
                if self.open == 0 && self.slides.iter().any(Slide::shows_the_run) =>
            {
                refuse!(
                    "a lesson that names its programs must name the first before its first slide"
                )
            }
            Instruction::Open(recipe) => {
                look.highlighted.clear();
                debugger.open(recipe.clone())?;
                self.chapters.push(Some(recipe.clone()));
                self.open = self.chapters.len() - 1;
                // A card that came first belongs to the first program.
                self.slides.iter_mut().for_each(|slide| slide.chapter = slide.chapter.max(1));
            }
            Instruction::Card(card) => self.add(debugger, Content::Card(card.clone())),
            Instruction::Profile(heading) => {
                let card = cards::profile(debugger, heading)?;
                self.add(debugger, Content::Card(card));
            }
            Instruction::Chart(heading) => {
                let card = cards::chart(debugger, heading)?;
                self.add(debugger, Content::Card(card));
            }
            Instruction::Say(text) => {
                let can_take_it = |it: &mut Slide| {
                    is_plain
                        || is_on_show
                            && it.caption.is_none()
                            && matches!(it.content, Content::Why(_))
                };
                let slide = self.slides.pop_if(can_take_it).unwrap_or(self.slide(debugger));
                self.slides.push(Slide {
                    caption: Some(text.clone()),
                    line: self.template.line,
                    ..slide
                });
            }
            Instruction::Note(text) => self.add_note(text)?,
            Instruction::Why(object) => {
                debugger.perform(Command::Why(Some(object.clone())))?;
                let selection = debugger.view.selected.take().expect("`why` selects its object");
                self.slides.pop_if(|it| is_plain && it.notes.is_none());
                self.add(debugger, Content::Why(selection));
            }
            Instruction::Ask(topic) => {
                let quiz = quiz(debugger, topic)?;
                self.ask(debugger, quiz, is_plain, detail);
            }
            Instruction::Question(quiz) => {
                match self.slides.last().and_then(Slide::card).cloned() {
                    Some(card) => self.add_quiz(debugger, quiz, Some(card)),
                    None => self.ask(debugger, quiz.clone(), is_plain, detail),
                }
            }
            Instruction::Highlight(names) => {
                let objects = names.iter().map(|name| Ok(debugger.engine.find_object(name)?.id));
                look.highlighted = objects.collect::<Result<_>>()?;
                // After a caption, it is for that slide, unless another caption follows.
                let is_captioned =
                    is_on_show && self.slides.last().is_some_and(|it| it.caption.is_some());
                self.restyle(is_plain || (is_captioned && !is_said_next && !names.is_empty()));
            }
            Instruction::Panes(panes) => {
                look.panes = panes.clone();
                self.restyle(is_plain);
            }
            Instruction::Zoom(zoom) => {
                look.zoom = *zoom;
                self.restyle(is_plain);
            }
            Instruction::ShowGarbage(is_shown) => {
                look.shows_garbage = Some(*is_shown);
                self.restyle(is_plain);
            }
            Instruction::Skip(place) => {
                debugger.go_to_place(place)?;
                self.add_here(debugger, detail.with_quizzes)?;
            }
            Instruction::Step(place) => {
                if !is_on_show {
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

    pub(super) fn walk(
        &mut self,
        debugger: &mut Debugger,
        last: Step,
        detail: Detail,
    ) -> Result<()> {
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

    pub(super) fn add_here(&mut self, debugger: &mut Debugger, with_quizzes: bool) -> Result<()> {
        let topic = if with_quizzes { natural_topic(debugger) } else { None };
        // A heap too large for the question just goes without it.
        match topic.map(|topic| quiz(debugger, &topic)) {
            Some(Ok(quiz)) => self.add_quiz(debugger, &quiz, None),
            Some(Err(failure)) if failure.is_interruption() => return Err(failure),
            _ => {}
        }
        self.slides.push(self.slide(debugger));
        Ok(())
    }

    /// If this step has a plain slide, its sentence might give the answer away, so it comes afterwards.
    fn ask(&mut self, debugger: &Debugger, quiz: Quiz, is_plain: bool, detail: Detail) {
        let (plain, here) = (self.slides.pop_if(|_| is_plain), self.slide(debugger).place());
        // It may have been asked here already, of the tour's own accord.
        let is_it = |slide: &mut Slide| {
            slide.place() == here && slide.quiz().is_some_and(|it| it.question == quiz.question)
        };
        while detail.with_quizzes && self.slides.pop_if(is_it).is_some() {}
        self.add_quiz(debugger, &quiz, None);
        self.slides.extend(plain);
    }

    fn add_quiz(&mut self, debugger: &Debugger, quiz: &Quiz, card: Option<Card>) {
        for is_answered in [false, true] {
            self.add(debugger, Content::Quiz(Quiz { is_answered, ..quiz.clone() }, card.clone()));
        }
    }

    /// To the slides that the latest line made, or of a line that steps, to the last of them.
    fn add_note(&mut self, text: &str) -> Result<()> {
        let Some(noted) = self.slides.iter().max_by_key(|slide| slide.line).cloned() else {
            refuse!("a note goes after the slide that it is for")
        };
        let is_noted = |it: &&mut Slide| it.line == noted.line && it.place() == noted.place();
        for Slide { notes, .. } in self.slides.iter_mut().filter(is_noted) {
            *notes = Some(notes.take().map_or(text.into(), |earlier| format!("{earlier}\n{text}")));
        }
        Ok(())
    }

    /// A change of look holds for the slides that follow, and may hold for the one on show.
    fn restyle(&mut self, holds_now: bool) {
        if let Some(slide) = self.slides.last_mut().filter(|_| holds_now) {
            slide.look = self.template.look.clone();
        }
    }

    fn add(&mut self, debugger: &Debugger, content: Content) {
        self.slides.push(Slide { content, ..self.slide(debugger) });
    }

    fn slide(&self, debugger: &Debugger) -> Slide {
        Slide {
            chapter: self.open,
            position: debugger.snapshot().position(),
            ..self.template.clone()
        }
    }
}

fn quiz(debugger: &mut Debugger, topic: &str) -> Result<Quiz> {
    debugger.perform(Command::Quiz(topic.into()))?;
    Ok(debugger.view.quiz.take().expect("`quiz` asks one"))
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
