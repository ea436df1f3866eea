//! The phase bar: which phases are done, which is under way, and how far it has got.

use super::super::pen::{Pen, width};
use super::super::{Ink, Stage, Wash};
use crate::system::text::grouped;

/// Returns the column after the bar.
pub fn draw(pen: &mut Pen, stage: &Stage, mut x: i32) -> i32 {
    let (snapshot, y) = (stage.snapshot, pen.area.y);
    let phases = snapshot.phases();
    let Some(current) =
        phases.iter().position(|phase| Some(phase) == snapshot.phase_name().as_ref())
    else {
        return x;
    };
    let began = snapshot.phase_step();
    let progress = match (
        snapshot.position().step.saturating_sub(began),
        stage.overview.phase_length(began),
    ) {
        (0, _) => String::new(),
        (done, Some(length)) => format!("{}/{} ", grouped(done), grouped(length)),
        (done, None) => format!("{} ", grouped(done)),
    };
    let pill = format!(" ▶ {} {progress}", phases[current].to_uppercase());
    let others: i32 = phases.iter().map(|phase| width(phase) + 4).sum();
    let only_current = x + others + width(&progress) > pen.area.right();
    for (index, phase) in phases.iter().enumerate() {
        x = match index.cmp(&current) {
            std::cmp::Ordering::Equal => {
                pen.text(x, y, &pill, Ink::Collector.bold().on(Wash::Phase))
            }
            _ if only_current => x,
            std::cmp::Ordering::Less => pen.text(x, y, &format!(" ✓ {phase} "), Ink::Good),
            std::cmp::Ordering::Greater => pen.text(x, y, &format!(" · {phase} "), Ink::Dim),
        };
    }
    x
}
