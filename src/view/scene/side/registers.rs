//! The registers.

use crate::view::narrate;
use crate::view::scene::pen::{Pen, fit};
use crate::view::scene::{Ink, Stage};

pub fn draw(pen: &mut Pen, stage: &Stage) {
    let snapshot = stage.snapshot;
    let (mut registers, detail) = match stage.waiting_call() {
        Some(frame) => {
            let (rsp, rbp) =
                (stage.names().raw(snapshot.stack_pointer().0), stage.names().raw(frame.rbp.0));
            (
                vec![("rsp", rsp), ("rbp", rbp), ("r15", stage.names().address(snapshot.top()))],
                "the program's, as saved",
            )
        }
        None => (
            narrate::registers(snapshot),
            if snapshot.in_runtime() { "r15 is the program's, as saved" } else { "" },
        ),
    };
    pen.title("registers", detail);
    let area = pen.area;
    if area.height < 7 {
        registers.retain(|(name, _)| ["rax", "r15", "rsp", "rbp"].contains(name));
    }
    let rows = (registers.len() as i32 + 1) / 2;
    for (index, (name, value)) in (0..).zip(registers) {
        let (x, y) = (area.x + index / rows * (area.width / 2), area.y + index % rows);
        pen.text(x, y, name, Ink::Register);
        pen.text(x + 4, y, &fit(&value, area.width / 2 - 4), Ink::Text);
    }
}
