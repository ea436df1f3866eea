//! The words under the picture: the step's sentence, a lecturer's caption, or a quiz. Also title cards.

use super::pen::{Pen, fit, width};
use super::{Ink, Item, Role, Scene, Stage, point};
use garter_tracer::Status;

pub fn draw(pen: &mut Pen, stage: &Stage) {
    if let Some(quiz) = &stage.view.quiz {
        return quiz.draw(pen);
    }
    let (area, caption, sentence) = (pen.area, stage.view.caption.as_deref(), stage.sentence());
    let style = match (stage.snapshot.status(), caption) {
        (Status::Failed, _) => Ink::Bad.bold(),
        (_, Some(_)) => Ink::Dim.into(),
        _ => Ink::Text.bold(),
    };
    let runs = [(caption.unwrap_or(""), Ink::Title.bold()), ("\n", style), (&sentence, style)];
    pen.prose(area, Role::Sentence, &runs, |pen| {
        let y = caption.map_or(area.y, |it| pen.paragraph(area.x, area.y, it, Ink::Title.bold()));
        pen.paragraph(area.x, y, &sentence, style);
    });
}

pub fn title_card(scene: &mut Scene, title: &str) {
    let area = scene.size.area().inset(2, 0);
    let (mut pen, y, style) = (Pen::new(scene, area), area.height / 2 - 1, Ink::Title.bold());
    let above_rule = area.inset(area.width / 16, 0).split_top(y + 1).0;
    pen.prose(above_rule, Role::Title, &[(title, style)], |pen| {
        let title = fit(title, area.width);
        pen.text(area.x + (area.width - width(&title)) / 2, y, &title, style);
    });
    let rule =
        vec![point(area.x + area.width / 4, y + 2), point(area.right() - area.width / 4, y + 2)];
    pen.add(Item::Line { points: rule, ink: Ink::Collector });
}
