//! Shares the screen among the panes. A pane that has no room gets an empty area.
//!
//! The result depends on the screen, the view and the heap's size, and not on the step, so panes
//! stay where they are from one click to the next.

use super::{Area, Stage, heap, source};
use garter_tracer::Stream;

/// From this width on there is a column for assembly, registers, the worklist and output.
const SIDEBAR_FROM_COLUMNS: i32 = 140;
/// From this height on, rows are spent on air and on a taller timeline.
const TALL_FROM_ROWS: i32 = 36;
const GAP: i32 = 2;
const NARROWEST_STACK: i32 = 27;

#[derive(Default)]
pub struct Layout {
    pub header: Area,
    pub source: Area,
    pub stack: Area,
    pub heap: Area,
    pub assembly: Area,
    pub inspector: Area,
    pub registers: Area,
    pub worklist: Area,
    pub output: Area,
    pub sentence: Area,
    pub timeline: Area,
    pub footer: Area,
}

impl Layout {
    pub fn new(stage: &Stage) -> Layout {
        let screen = stage.view.size.area();
        let air = i32::from(screen.height >= TALL_FROM_ROWS);
        let mut layout = Layout::default();
        let mut rest;
        (rest, layout.footer) = screen.split_bottom(1);
        (layout.header, rest) = rest.inset(1, 0).split_top(1);
        (rest, layout.timeline) =
            rest.split_bottom(if screen.height < 12 { 0 } else { 1 + 2 * air });
        (rest, layout.sentence) =
            rest.split_top(air).1.split_bottom(if screen.width < 70 { 3 } else { 2 });
        if air > 0 {
            (layout.sentence.y, rest.height) = (layout.sentence.y - 1, rest.height - 2);
        }

        let wide = screen.width >= SIDEBAR_FROM_COLUMNS;
        let has_sidebar = wide && !stage.view.assembly_toggled;
        if has_sidebar {
            let sidebar;
            (rest, sidebar) = rest.split_right((screen.width * 27 / 100).clamp(44, 60), GAP + 1);
            layout.share_sidebar(sidebar, stage, air);
        }
        // The heap has first call on a short screen, and half or more of a tall one.
        let most_rows = (rest.height - 9).max(rest.height * 55 / 100).max(rest.height.min(7));
        let top;
        (top, layout.heap) = rest.split_bottom(heap::wanted_rows(stage, rest.width, most_rows));
        let top = top.split_bottom(air).0;
        // The stack gives up columns to a program whose lines would otherwise be cut.
        let preferred = (top.width * 2 / 5).clamp(33, 52).min(top.width / 2 + 8);
        let spare = top.width - source::wanted_columns(stage.listing) - 1;
        let is_tight = (NARROWEST_STACK..=preferred).contains(&spare);
        let left;
        (left, layout.stack) =
            if is_tight { top.split_right(spare, 1) } else { top.split_right(preferred, GAP) };
        if has_sidebar {
            layout.source = left
        } else {
            layout.share_left(left, stage, wide)
        }
        layout
    }

    fn share_sidebar(&mut self, sidebar: Area, stage: &Stage, air: i32) {
        let take = |rest: &mut Area, rows: i32| {
            let (above, taken) = rest.split_bottom(rows);
            *rest = above.split_bottom(air).0;
            taken
        };
        let mut rest = sidebar;
        self.output = take(&mut rest, (sidebar.height / 7).max(2));
        self.worklist = take(&mut rest, 2);
        self.registers = take(&mut rest, if sidebar.height >= 30 { 8 } else { 3 });
        *if stage.view.selected.is_some() { &mut self.inspector } else { &mut self.assembly } =
            rest;
    }

    /// With no sidebar, its panes take the source's place when they are asked for.
    fn share_left(&mut self, left: Area, stage: &Stage, wide: bool) {
        let between_steps = stage.snapshot.position().instruction > 0;
        let other = match stage.view.selected {
            Some(_) => &mut self.inspector,
            None if between_steps || (stage.view.assembly_toggled && !wide) => &mut self.assembly,
            None => {
                let has_output =
                    stage.snapshot.written_bytes(Stream::Output) > 0 && left.height > 4;
                (self.source, self.output) =
                    left.split_bottom(if has_output { (left.height / 5).max(1) } else { 0 });
                return;
            }
        };
        (self.source, *other) =
            left.split_top(if left.height >= 16 { left.height * 2 / 5 } else { 0 });
    }
}
