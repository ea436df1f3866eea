//! The phase bar: which phases are done, which is under way, and how far it has got.

use super::super::pen::width;
use super::super::{Ink, Stage, Style, Wash};
use crate::system::text::grouped;
use std::cmp::Ordering;

/// Only the current phase, if all would take more than `columns`.
pub fn bar(stage: &Stage, columns: i32) -> Vec<(String, Style)> {
    let snapshot = stage.snapshot;
    let phases = snapshot.phases();
    let Some(current) =
        phases.iter().position(|phase| Some(phase) == snapshot.phase_name().as_ref())
    else {
        return Vec::new();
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
    let only_current = others + width(&progress) > columns;
    let run = |(index, phase): (usize, &String)| match index.cmp(&current) {
        Ordering::Equal => Some((pill.clone(), Ink::Collector.bold().on(Wash::Phase))),
        _ if only_current => None,
        Ordering::Less => Some((format!(" ✓ {phase} "), Ink::Good.into())),
        Ordering::Greater => Some((format!(" · {phase} "), Ink::Dim.into())),
    };
    phases.iter().enumerate().filter_map(run).collect()
}
