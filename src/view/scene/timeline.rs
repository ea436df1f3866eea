//! The whole run in one strip: how full the heap was, the collections, and where we are.

use super::pen::Pen;
use super::{Area, Ink, Item, Stage, Target, point};
use garter_tracer::Step;

pub fn draw(pen: &mut Pen, stage: &Stage) {
    let overview = stage.overview;
    let area = pen.area.split_right(i32::from(!overview.complete), 0).0;
    if area.is_empty() {
        return;
    }
    let (steps, columns) = (u128::from(overview.frontier - overview.first) + 1, area.width as u128);
    let first_step = |column: i32| overview.first + (column as u128 * steps / columns) as Step;
    let column_of = |step: Step| {
        ((2 * u128::from(step.saturating_sub(overview.first)) + 1) * columns / (2 * steps))
            .min(columns - 1) as i32
    };
    let here = column_of(stage.snapshot.position().step);
    let largest_heap =
        overview.samples.iter().map(|sample| sample.heap_words).max().unwrap_or(0).max(1);
    let collections: Vec<_> = overview.collections().collect();
    // With so many that every column has one, marking them would say nothing.
    let marks_collections = collections.len() < area.width as usize / 2;

    let (chart, track) = if area.height > 1 { area.split_bottom(1) } else { (area, area) };
    if area.height > 1 {
        pen.add(Item::Line {
            points: vec![point(area.x, track.y), point(area.right() - 1, track.y)],
            ink: Ink::Faint,
        });
    }
    for column in 0..area.width {
        let (x, from) = (area.x + column, first_step(column));
        let to = first_step(column + 1).max(from + 1);
        let within = |step| overview.samples.partition_point(|sample| sample.step <= step);
        let samples = &overview.samples[within(from).saturating_sub(1)..within(to - 1)];
        let used = samples.iter().map(|sample| sample.used_words).max().unwrap_or(0);
        let next = collections.partition_point(|&(_, done)| done < from);
        let collecting =
            marks_collections && collections.get(next).is_some_and(|&(begun, _)| begun < to);

        let ink = if column <= here { Ink::Past } else { Ink::Future };
        // A single row keeps clear of the text above it.
        let full = if area.height > 1 { chart.height as u64 * 8 } else { 5 };
        let is_covered = area.height == 1 && (collecting || column == here);
        if !is_covered {
            let eighths = (used * (full - 1)).div_ceil(largest_heap) as i32 + 1;
            pen.add(Item::Bar { area: Area { x, width: 1, ..chart }, eighths, ink });
        }
        if collecting && column != here {
            pen.text(x, track.y, "━", Ink::Collector);
        }
        let step = if column == area.width - 1 { overview.frontier } else { from };
        pen.target(Area { x, width: 1, ..area }, Target::Step(step));
    }
    for (name, &step) in stage.bookmarks {
        pen.text(
            area.x + column_of(step),
            track.y,
            &name[..name.ceil_char_boundary(1)],
            Ink::Good.bold(),
        );
    }
    pen.text(area.x + here, track.y, "●", Ink::Register.bold());
    if !overview.complete {
        pen.text(area.right(), track.y, "…", Ink::Dim);
    }
}
