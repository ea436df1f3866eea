//! What is known about the selected cell.

use super::pen::Pen;
use super::{Ink, Stage};
use crate::narrate::{address, counted};
use garter_runtime::abi::Value;

const SHOWN_BYTES: usize = 160;

pub fn draw(pen: &mut Pen, stage: &Stage) {
    if pen.area.is_empty() {
        return;
    }
    let (snapshot, names) = (stage.snapshot, stage.names());
    let word = stage.selected_word();
    pen.title("cell", &word.map(address).unwrap_or_default());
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
        &format!(" at {}, {}", address(object.address), counted(object.shape.words(), "word")),
        Ink::Text,
    );
    y = pen.paragraph(
        x,
        y + 1,
        &snapshot.show(Value::pointer(object.address, object.shape.tag()), SHOWN_BYTES),
        Ink::Text.bold(),
    );
    if let Some((index, value)) = object.field_index(word).zip(snapshot.value_at(word)) {
        pen.paragraph(
            x,
            y,
            &format!("Field {index} holds {}; the word is {:#x}.", names.value(value), value.0),
            Ink::Dim,
        );
    }
}
