//! The small panes: registers, the collector's worklist, and the program's output.

use super::pen::Pen;
use super::{Ink, Stage};
use crate::narrate::{self, address, grouped};
use garter_tracer::Stream;

pub fn registers(pen: &mut Pen, stage: &Stage) {
    if pen.area.is_empty() {
        return;
    }
    let snapshot = stage.snapshot;
    let (mut registers, detail) = match stage.waiting_call() {
        Some(frame) => {
            let (rsp, rbp) = (narrate::raw(snapshot.stack_pointer().0), narrate::raw(frame.rbp.0));
            (
                vec![("rsp", rsp), ("rbp", rbp), ("r15", address(snapshot.top()))],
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
        pen.text(x + 4, y, &super::pen::fit(&value, area.width / 2 - 4), Ink::Text);
    }
}

pub fn worklist(pen: &mut Pen, stage: &Stage) {
    if pen.area.is_empty() {
        return;
    }
    let worklist = stage.snapshot.worklist();
    pen.title(
        "worklist",
        &if worklist.len() > 0 {
            format!("{} marked, not yet scanned", grouped(worklist.len() as u64))
        } else {
            String::new()
        },
    );
    let (mut x, y) = (pen.area.x, pen.area.y);
    if worklist.len() == 0 {
        pen.text(x, y, "empty", Ink::Faint);
    }
    for object in
        worklist.take(pen.area.width as usize / 4).filter_map(|at| stage.snapshot.object_at(at))
    {
        x = pen.text(x, y, &object.id.to_string(), Ink::of(object.id).bold());
        x = pen.text(x + 1, y, &address(object.address), Ink::Dim) + 2;
    }
}

/// The last lines. With only one row, the last line goes beside the title.
pub fn output(pen: &mut Pen, stage: &Stage) {
    const TAIL_BYTES: u64 = 8 << 10;
    if pen.area.is_empty() || stage.view.secret().is_some() {
        return;
    }
    let snapshot = stage.snapshot;
    let text = snapshot.text_since(
        Stream::Output,
        snapshot.written_bytes(Stream::Output).saturating_sub(TAIL_BYTES),
    );
    let lines: Vec<_> = text.lines().collect();
    let end = pen.title("output", "");
    let area = pen.area;
    if area.height == 0 {
        pen.title_row().text(
            end,
            area.y - 1,
            &format!("{} ", lines.last().unwrap_or(&"")),
            Ink::Text,
        );
    }
    for (y, line) in (area.y..).zip(&lines[lines.len().saturating_sub(area.height as usize)..]) {
        pen.text(area.x, y, line, Ink::Text);
    }
}
