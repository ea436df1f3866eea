//! A slide that is taller than it is wide, as on a phone: each pane has the whole width.

use super::super::figure::Figure;
use super::super::heap::{Level, Room};
use super::super::{Area, PaneName, Stage, View, side, source};
use super::{GRAPH_ROWS, Layout, STACK_ROWS};
use garter_tracer::Stream;

/// From this width on, two panes fit side by side.
const ABREAST_FROM_COLUMNS: u16 = 70;
/// A title and a few lines.
const FEWEST_ROWS: i32 = 6;
/// The heap is drawn more tightly, if that leaves a pane this many.
const EASY_ROWS: i32 = 9;
const ASSEMBLY_ROWS: i32 = 12;
const OUTPUT_ROWS: i32 = 3;

/// A cell is twice as tall as it is wide.
pub fn suits(view: &View) -> bool {
    let size = view.size;
    view.is_slide && size.columns < ABREAST_FROM_COLUMNS && size.columns / 2 < size.rows
}

impl Layout {
    /// The stack comes just above the heap, because its arrows go there.
    pub(super) fn stack_panes(&mut self, mut rest: Area, stage: &Stage, figure: &Figure) {
        let view = stage.view;
        for pane in side::PANES.iter().filter(|pane| view.shows(pane.name)) {
            let area;
            (area, rest) = rest.split_top((pane.rows)(rest.height).min(rest.height / 4));
            self.side.push((pane.name, area));
        }

        let has_graph = view.shows_graph(stage.snapshot);
        let has_assembly =
            view.shows(PaneName::ASSEMBLY) || stage.snapshot.position().instruction > 0;
        let source_rows = source::wanted_rows(stage, rest.width);
        let panes = [
            (view.shows(PaneName::SOURCE), &mut self.source, source_rows),
            (has_assembly, &mut self.assembly, ASSEMBLY_ROWS),
            (view.selected.is_some(), &mut self.inspector, EASY_ROWS),
            (has_graph, &mut self.graph, 2 * GRAPH_ROWS),
            (view.shows(PaneName::STACK), &mut self.stack, STACK_ROWS),
        ];
        let (areas, wanted): (Vec<_>, Vec<_>) =
            panes.into_iter().filter(|it| it.0).map(|(_, area, rows)| (area, rows)).unzip();

        let left_by = |each: i32| {
            let others: i32 = wanted.iter().map(|&rows| rows.min(each)).sum();
            (rest.height - others).max(rest.height / 3) - 1
        };
        let (easy_rows, most_rows) = (left_by(EASY_ROWS), left_by(FEWEST_ROWS));
        let room = Room { columns: rest.width, easy_rows, most_rows, has_graph };
        self.level = view.shows(PaneName::HEAP).then(|| Level::choose(stage, figure, room));
        let heap_rows =
            |level: &Level| if areas.is_empty() { rest.height } else { level.rows() + 1 };
        (rest, self.heap) = rest.split_bottom(self.level.as_ref().map_or(0, heap_rows));

        for (area, rows) in areas.into_iter().zip(share(rest.height, &wanted)) {
            (*area, rest) = rest.split_top(rows);
        }
        self.place_output(stage);
    }

    /// Unless it has a place of its own, what the program has printed goes under the source.
    fn place_output(&mut self, stage: &Stage) {
        if !stage.view.shows(PaneName::OUTPUT)
            && stage.view.secret().is_none()
            && stage.snapshot.written_bytes(Stream::Output) > 0
            && self.source.height >= FEWEST_ROWS
        {
            let output;
            (self.source, output) =
                self.source.split_bottom(OUTPUT_ROWS.min(self.source.height / 4));
            self.side.push((PaneName::OUTPUT, output));
        }
    }
}

/// Deals `rows` out in turn to the panes that want more, and then to all.
fn share(rows: i32, wanted: &[i32]) -> Vec<i32> {
    let mut shares = vec![0; wanted.len()];
    for _ in 0..rows {
        let next =
            shares.iter_mut().zip(wanted).min_by_key(|(has, wants)| (**has >= **wants, **has));
        next.into_iter().for_each(|(has, _)| *has += 1);
    }
    shares
}
