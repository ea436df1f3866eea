//! The words under the picture: the step's sentence, a lecturer's caption, or a quiz. Also title cards.

use super::pen::{Pen, fit, width};
use super::{Area, Ink, Item, Quiz, Scene, Stage, Wash, point};
use garter_tracer::Status;

pub fn draw(pen: &mut Pen, stage: &Stage) {
    let Area { x, mut y, .. } = pen.area;
    if let Some(quiz) = &stage.view.quiz {
        return draw_quiz(pen, quiz);
    }
    if let Some(caption) = &stage.view.caption {
        y = pen.paragraph(x, y, caption, Ink::Title.bold());
    }
    let style = match (stage.snapshot.status(), &stage.view.caption) {
        (Status::Failed, _) => Ink::Bad.bold(),
        (_, Some(_)) => Ink::Dim.into(),
        _ => Ink::Text.bold(),
    };
    pen.paragraph(x, y, &stage.sentence(), style);
}

pub fn title_card(scene: &mut Scene, title: &str) {
    let area = scene.size.area().inset(2, 0);
    let (title, y) = (fit(title, area.width), area.height / 2 - 1);
    scene.items.push(Item::Heading {
        at: point(area.x + (area.width - width(&title)) / 2, y),
        text: title,
    });
    let rule =
        vec![point(area.x + area.width / 4, y + 2), point(area.right() - area.width / 4, y + 2)];
    scene.items.push(Item::Line { points: rule, ink: Ink::Collector });
}

fn draw_quiz(pen: &mut Pen, quiz: &Quiz) {
    let area = pen.area;
    pen.text(area.x, area.y, &quiz.question, Ink::Title.bold());
    for (index, choice) in quiz.choices.iter().enumerate() {
        let (x, y) = (
            area.x + 2 + (index % 2) as i32 * (area.width / 2).min(48),
            area.y + 1 + index as i32 / 2,
        );
        let (mark, style) = match (quiz.is_answered, index == quiz.correct) {
            (false, _) => ("", Ink::Text.bold()),
            (true, true) => ("✓", Ink::Good.bold().on(Wash::Changed)),
            (true, false) => ("", Ink::Faint.into()),
        };
        pen.text(x - 2, y, mark, Ink::Good.bold());
        pen.text(
            x,
            y,
            &fit(&format!("{} {choice}", Quiz::label(index)), area.width / 2 - 3),
            style,
        );
    }
    if quiz.is_answered {
        pen.paragraph(area.x, area.y + 3, &quiz.explanation, Ink::Text);
    }
}
