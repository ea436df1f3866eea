//! Where the collector keeps its marks and forwarding addresses.

use crate::view::narrate::{self, Notes, Role};
use crate::view::scene::{Ink, Stage, Style, Wash, pen::Pen};

pub fn draw(pen: &mut Pen, stage: &Stage) {
    pen.title("tables", "");
    let (snapshot, area) = (stage.snapshot, pen.area);
    if stage.view.secret().is_some() {
        pen.paragraph(area.x, area.y, narrate::HIDDEN_BY_QUIZ, Ink::Dim);
        return;
    }
    let notes = Notes::read(snapshot, stage.selected_word(), stage.view.focus_word(snapshot));
    let lines = narrate::table_lines(snapshot, &notes, area.width as usize, area.height as usize);
    for (y, line) in (area.y..).zip(lines) {
        line.iter().fold(area.x, |x, (text, role)| pen.text(x, y, text, style(*role)));
    }
}

fn style(role: Role) -> Style {
    match role {
        Role::Heading => Ink::Collector.bold(),
        Role::Plain => Ink::Text.into(),
        Role::Quiet => Ink::Dim.into(),
        Role::Object(id) => Ink::of(id).into(),
        Role::Changed => Ink::Text.bold().on(Wash::Changed),
    }
}
