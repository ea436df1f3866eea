//! The words under the picture: the step's sentence, a lecturer's caption, a quiz, or notes.

use super::pen::Pen;
use super::quiz::Print;
use super::{Ink, Role, Stage};
use garter_tracer::Status;

pub fn draw(pen: &mut Pen, stage: &Stage) {
    if let Some(quiz) = &stage.view.quiz {
        return quiz.draw(pen, Print::Small);
    }
    let (area, caption, sentence) = (pen.area, stage.view.caption.as_deref(), stage.sentence());
    let style = match (stage.snapshot.status(), caption) {
        (Status::Failed, _) => Ink::Bad.bold(),
        (_, Some(_)) if !stage.view.tells_why => Ink::Dim.into(),
        _ => Ink::Text.bold(),
    };
    let runs = [(caption.unwrap_or(""), Ink::Title.bold()), ("\n", style), (&sentence, style)];
    pen.prose(area, Role::Sentence, &runs, |pen| {
        let y = caption.map_or(area.y, |it| pen.paragraph(area.x, area.y, it, Ink::Title.bold()));
        pen.paragraph(area.x, y, &sentence, style);
    });
}

/// The lecturer's notes, under a rule.
pub fn notes(pen: &mut Pen, notes: Option<&str>) {
    if let Some(notes) = notes {
        pen.title("notes", "");
        pen.wrapped(pen.area, Role::Label, notes, Ink::Text.into());
    }
}
