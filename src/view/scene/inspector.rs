//! What is known about the selected cell.

use super::pen::Pen;
use super::{Ink, Stage};
use crate::system::text::counted;
use crate::view::keys::{self, Action};
use crate::view::narrate;

pub fn draw(pen: &mut Pen, stage: &Stage) {
    if pen.area.is_empty() {
        return;
    }
    let (snapshot, names) = (stage.snapshot, stage.names());
    let word = stage.selected_word();
    pen.title("cell", &word.map(|to| stage.names().address(to)).unwrap_or_default());
    let (x, mut y) = (pen.area.x, pen.area.y);
    let Some((word, object)) = word.and_then(|word| Some((word, snapshot.object_around(word)?)))
    else {
        let text = if word.is_some() {
            "No object is here."
        } else {
            "The selected object is not in the heap at this step."
        };
        pen.paragraph(x, y, text, Ink::Dim);
        return;
    };
    let after = pen.text(x, y, &names.object(object), Ink::of(object.id).bold());
    pen.text(
        after,
        y,
        &format!(
            " at {}, {}",
            stage.names().address(object.address),
            counted(object.shape.words(), "word")
        ),
        Ink::Text,
    );
    y = pen.paragraph(
        x,
        y + 1,
        &snapshot.show(
            stage.snapshot.encoding().pointer(object.address, object.shape),
            (pen.area.width * (pen.area.height / 6).max(1) - 2).max(0) as usize,
        ),
        Ink::Text.bold(),
    );
    match stage.inspection {
        Some(inspection) => {
            let ink = if inspection.path.is_empty() { Ink::Register } else { Ink::Good };
            y = pen.paragraph(x, y, &narrate::verdict(names, inspection), ink);
            y = narrate::dependants(names, inspection)
                .iter()
                .fold(y, |y, line| pen.paragraph(x, y, line, Ink::Text));
        }
        None if stage.graph.is_none() || snapshot.phase().is_none() => {
            y = pen.paragraph(x, y, "Working out what reaches it…", Ink::Dim)
        }
        None => {}
    }
    if let Some(line) = snapshot.program.line_at(snapshot.program.site(object.allocated_at).pc()) {
        let hint = format!("; {} shows its history", keys::key_for(Action::Run("history")));
        let hint = if stage.view.is_slide { "" } else { &hint };
        y = pen.paragraph(x, y, &format!("Allocated on line {}{hint}.", line.number), Ink::Dim);
    }
    if let Some((index, value)) = object.field_index(word).zip(snapshot.value_at(word)) {
        pen.paragraph(
            x,
            y,
            &format!("Field {index} holds {}; the word is {:#x}.", names.value(value), value.0),
            Ink::Dim,
        );
    }
}
