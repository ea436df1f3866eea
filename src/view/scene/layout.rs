//! Shares the screen among the panes. A pane that has no room gets an empty area.
//!
//! The result depends on the screen, the view and the heap's size, so panes stay where they are from
//! one click to the next. Only the source gives way: to output, and to assembly between steps.

use super::{Area, PaneName, Stage, heap, side, source};
use garter_tracer::Stream;

/// From this width on there is a column for assembly, registers, the worklist and output.
const SIDEBAR_FROM_COLUMNS: i32 = 140;
/// From this height on, rows are spent on air and on a taller timeline.
const TALL_FROM_ROWS: i32 = 36;
const GAP: i32 = 2;
/// A question, its choices two abreast, and the reason.
const QUIZ_ROWS: i32 = 4;
const NARROWEST_STACK: i32 = 27;

#[derive(Default)]
pub struct Layout {
    pub header: Area,
    pub source: Area,
    pub stack: Area,
    pub heap: Area,
    pub assembly: Area,
    pub inspector: Area,
    /// Those of [`side::PANES`] that have room.
    pub side: Vec<(PaneName, Area)>,
    pub sentence: Area,
    pub timeline: Area,
}

impl Layout {
    pub fn new(stage: &Stage) -> Layout {
        let (view, screen) = (stage.view, stage.view.size.area());
        let (air, is_slide) = (i32::from(screen.height >= TALL_FROM_ROWS), view.panes.is_some());
        let mut layout = Layout::default();
        let mut rest;
        (layout.header, rest) =
            screen.split_bottom(i32::from(!is_slide)).0.inset(1, 0).split_top(1);
        let has_timeline = view.shows(PaneName::TIMELINE)
            && screen.height >= 12
            && (is_slide || view.quiz.is_none());
        (rest, layout.timeline) = rest.split_bottom(if has_timeline { 1 + 2 * air } else { 0 });
        let words = if is_slide || view.quiz.is_some() { QUIZ_ROWS } else { 2 }
            + i32::from(screen.width < 70);
        (rest, layout.sentence) = rest.split_top(air).1.split_bottom(words);
        if air > 0 {
            (layout.sentence.y, rest.height) = (layout.sentence.y - 1, rest.height - 2);
        }

        let wide = screen.width >= SIDEBAR_FROM_COLUMNS;
        let has_sidebar = if is_slide {
            view.shows(PaneName::ASSEMBLY) || side::PANES.iter().any(|pane| view.shows(pane.name))
        } else {
            wide && !view.assembly_toggled
        };
        if has_sidebar {
            let sidebar;
            (rest, sidebar) = rest.split_right(
                (screen.width * 27 / 100).clamp(screen.width.min(132) / 3, 60),
                GAP + 1,
            );
            layout.share_sidebar(sidebar, stage, air);
        }
        // The heap has first call on a short screen, and more than half of a tall one.
        let most_rows = if rest.height < 30 {
            (rest.height
                - (stage.listing.sources().map(|it| it.line_count()).sum::<u32>().clamp(8, 11)
                    as i32
                    + 1))
                .max(10.min(rest.height - 9))
                .max(rest.height / 2)
                .max(rest.height.min(7))
        } else {
            rest.height * 62 / 100
        };
        let heap_rows = match (
            view.shows(PaneName::HEAP),
            view.shows(PaneName::SOURCE) || view.shows(PaneName::STACK),
        ) {
            (false, _) => 0,
            (true, false) => rest.height,
            (true, true) => heap::wanted_rows(stage, rest.width, most_rows),
        };
        let top;
        (top, layout.heap) = rest.split_bottom(heap_rows);
        let top = top.split_bottom(air).0;
        // The stack gives up columns to a program whose lines would otherwise be cut.
        let preferred = (top.width * 2 / 5).clamp(33, 52).min(top.width / 2 + 8);
        let spare = top.width - source::wanted_columns(stage.listing) - 1;
        let is_tight = (NARROWEST_STACK..=preferred).contains(&spare);
        let left;
        (left, layout.stack) = match view.shows(PaneName::STACK) {
            false => top.split_right(0, 0),
            true if is_tight => top.split_right(spare, 1),
            true => top.split_right(preferred, GAP),
        };
        if !view.shows(PaneName::SOURCE) {
            return layout;
        }
        if has_sidebar {
            layout.source = left
        } else {
            layout.share_left(left, stage, wide)
        }
        layout
    }

    pub fn side_area(&self, name: PaneName) -> Option<Area> {
        self.side
            .iter()
            .find(|(other, area)| *other == name && !area.is_empty())
            .map(|(_, area)| *area)
    }

    fn share_sidebar(&mut self, sidebar: Area, stage: &Stage, air: i32) {
        let mut rest = sidebar;
        for pane in side::PANES.iter().filter(|pane| stage.view.shows(pane.name)) {
            let (above, area) = rest.split_bottom((pane.rows)(sidebar.height));
            rest = above.split_bottom(air).0;
            self.side.push((pane.name, area));
        }
        match stage.view.selected {
            Some(_) => self.inspector = rest,
            None if stage.view.shows(PaneName::ASSEMBLY) => self.assembly = rest,
            None => {}
        }
    }

    /// With no sidebar, its panes take the source's place when they are asked for.
    fn share_left(&mut self, left: Area, stage: &Stage, wide: bool) {
        let between_steps = stage.snapshot.position().instruction > 0;
        let other = match stage.view.selected {
            Some(_) => &mut self.inspector,
            None if between_steps || (stage.view.assembly_toggled && !wide) => &mut self.assembly,
            None => {
                let has_output = stage.view.secret().is_none()
                    && stage.snapshot.written_bytes(Stream::Output) > 0
                    && left.height > 4;
                let output;
                (self.source, output) =
                    left.split_bottom(if has_output { (left.height / 5).max(1) } else { 0 });
                self.side.push((PaneName::OUTPUT, output));
                return;
            }
        };
        (self.source, *other) =
            left.split_top(if left.height >= 16 { left.height * 2 / 5 } else { 0 });
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Listing, Size, View};
    use super::*;
    use garter_tracer::{Interrupt, Replay, Timeline};

    fn lay_out(columns: u16, rows: u16) -> Layout {
        let file = include_bytes!("../../../tests/recordings/format-1/ex4.gtrace").into();
        let mut replay = Replay::open(file, Interrupt::default(), Box::new(|_| {})).unwrap();
        let snapshot = replay.snapshot_at(60).unwrap();
        Layout::new(&Stage {
            snapshot: &snapshot,
            listing: &Listing::of(&snapshot.program),
            graph: None,
            inspection: None,
            fault_report: None,
            is_checking: false,
            overview: replay.overview(),
            breakpoint_lines: &[],
            bookmarks: &Default::default(),
            view: &View { size: Size { columns, rows }, ..View::default() },
        })
    }

    #[test]
    fn panes_stay_on_the_screen_and_off_each_other() {
        for (columns, rows) in [(40, 12), (60, 20), (80, 24), (139, 35), (140, 36), (250, 70)] {
            let it = lay_out(columns, rows);
            let panes =
                [it.header, it.source, it.stack, it.heap, it.assembly, it.sentence, it.timeline];
            let panes = panes.into_iter().chain(it.side.iter().map(|(_, area)| *area));
            let mut taken = std::collections::BTreeSet::new();
            for point in panes.flat_map(Area::points) {
                assert!(Size { columns, rows }.area().contains(point), "{columns}x{rows}");
                assert!(taken.insert((point.x, point.y)), "{columns}x{rows}");
            }
            assert!(!it.heap.is_empty(), "{columns}x{rows}");
        }
    }

    #[test]
    fn only_a_wide_screen_has_a_sidebar() {
        assert!(lay_out(139, 40).side_area(PaneName::REGISTERS).is_none());
        assert!(lay_out(140, 40).side_area(PaneName::REGISTERS).is_some());
    }
}
