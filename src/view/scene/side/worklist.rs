//! The objects that are marked, and not yet scanned.

use crate::system::text::grouped;
use crate::view::scene::{Ink, Stage, pen::Pen};

pub fn draw(pen: &mut Pen, stage: &Stage) {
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
        x = pen.text(x + 1, y, &stage.names().address(object.address), Ink::Dim) + 2;
    }
}
