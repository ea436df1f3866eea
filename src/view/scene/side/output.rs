//! What the program has printed.

use crate::view::scene::{Ink, Stage, pen::Pen};
use garter_tracer::Stream;

/// The last lines. With only one row, the last line goes beside the title.
pub fn draw(pen: &mut Pen, stage: &Stage) {
    const TAIL_BYTES: u64 = 8 << 10;
    if stage.view.secret().is_some() {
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
