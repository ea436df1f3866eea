//! One slide of a tour, and how it sets the view.

use super::part::Place;
use crate::view::scene::{Card, PaneName, Quiz, Selection, View, Zoom};
use garter_tracer::{ObjectId, Position};

#[derive(Clone, Default)]
pub struct Slide {
    pub chapter: usize,
    pub position: Position,
    /// Of the lesson.
    pub line: usize,
    pub content: Content,
    pub caption: Option<String>,
    pub notes: Option<String>,
    pub look: Look,
}

#[derive(Clone, Default)]
pub enum Content {
    #[default]
    Step,
    Card(Card),
    /// Under a card, or else under the picture.
    Quiz(Quiz, Option<Card>),
    /// Why this object is live.
    Why(Selection),
}

/// What a lesson has chosen. It holds from one slide to the next.
#[derive(Clone, Default)]
pub struct Look {
    pub highlighted: Vec<ObjectId>,
    pub panes: Option<Vec<PaneName>>,
    pub zoom: Option<Zoom>,
    pub shows_garbage: Option<bool>,
}

/// Changes the view only where the lesson does, so that what the lecturer chooses by hand stays.
#[derive(Default)]
pub struct Looks {
    shown: Look,
    /// From before the first slide.
    usual: Option<View>,
}

impl Slide {
    pub(super) fn place(&self) -> Place {
        Place { chapter: self.chapter, position: self.position }
    }

    pub fn card(&self) -> Option<&Card> {
        match &self.content {
            Content::Card(card) | Content::Quiz(_, Some(card)) => Some(card),
            _ => None,
        }
    }

    pub fn shows_the_run(&self) -> bool {
        self.card().is_none()
    }

    /// It has only its step's own sentence.
    pub fn is_plain(&self) -> bool {
        self.caption.is_none() && matches!(self.content, Content::Step)
    }

    pub fn quiz(&self) -> Option<&Quiz> {
        if let Content::Quiz(quiz, _) = &self.content { Some(quiz) } else { None }
    }

    /// `view` must have followed the move to this slide.
    pub fn show(&self, view: &mut View, looks: &mut Looks) {
        match &self.content {
            Content::Step | Content::Card(_) => {}
            Content::Quiz(quiz, _) => (view.quiz, view.selected) = (Some(quiz.clone()), None),
            Content::Why(selection) => (view.selected, view.tells_why) = (Some(*selection), true),
        }
        view.card = self.card().cloned();
        (view.caption, view.notes) = (self.caption.clone(), self.notes.clone());
        looks.change_to(&self.look, view);
    }
}

impl Looks {
    fn change_to(&mut self, look: &Look, view: &mut View) {
        let usual = self.usual.get_or_insert_with(|| view.clone());
        let before = std::mem::replace(&mut self.shown, look.clone());
        match &look.panes {
            same if *same == before.panes => {}
            Some(panes) => view.show_only(Some(panes)),
            None => (view.panes, view.graph) = (usual.panes.clone(), usual.graph),
        }
        if look.zoom != before.zoom {
            view.zoom = look.zoom;
        }
        if look.shows_garbage != before.shows_garbage {
            view.conceal_garbage = look.shows_garbage.map_or(usual.conceal_garbage, |it| !it);
        }
        view.highlighted = look.highlighted.clone();
    }
}
