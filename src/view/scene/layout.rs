//! Shares the screen among the panes. A pane that has no room gets an empty area.
//!
//! The result depends on the screen, the view and the heap's size, so panes stay where they are from
//! one click to the next. Only the source gives way: to output, and to assembly between steps.

mod upright;

use super::figure::Figure;
use super::heap::{Level, Room};
use super::{Area, FEW_WORDS, PaneName, Stage, side, source};
use garter_tracer::Stream;

/// From this width on there is a column for assembly, registers, the worklist and output.
const SIDEBAR_FROM_COLUMNS: i32 = 140;
/// From this height on, rows are spent on air and on a taller timeline.
const TALL_FROM_ROWS: i32 = 36;
/// The graph has that column's place, unless the screen is this wide.
const SIDEBAR_AND_GRAPH_FROM_COLUMNS: i32 = 190;
/// The heap may leave the panes above it with no more than this.
const FEWEST_TOP_ROWS: i32 = 6;
const STACK_BESIDE_GRAPH: i32 = 32;
/// Enough for two frames in full.
const STACK_ROWS: i32 = 11;
const NARROWEST_GRAPH: i32 = 34;
/// A title, and a tree of four levels with its arrowheads.
const GRAPH_ROWS: i32 = 11;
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
    pub level: Option<Level>,
    pub graph: Area,
    pub assembly: Area,
    pub inspector: Area,
    /// Those of [`side::PANES`] that have room.
    pub side: Vec<(PaneName, Area)>,
    pub sentence: Area,
    pub timeline: Area,
}

impl Layout {
    pub fn new(stage: &Stage, figure: &Figure) -> Layout {
        let (view, screen) = (stage.view, stage.view.size.area());
        let (is_slide, is_upright) = (view.is_slide, upright::suits(view));
        let air = i32::from(screen.height >= TALL_FROM_ROWS && !is_upright);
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
        let words = view
            .quiz
            .iter()
            .map(|quiz| quiz.rows(rest.width, super::quiz::Print::Small))
            .fold(words, i32::max);
        let words = if view.has_words_apart { 0 } else { words };
        (rest, layout.sentence) = rest.split_top(air).1.split_bottom(words);
        if air > 0 {
            (layout.sentence.y, rest) = (layout.sentence.y - 1, rest.split_bottom(2).0);
        }

        if is_upright {
            layout.stack_panes(rest, stage, figure);
            return layout;
        }

        let has_graph = view.shows_graph(stage.snapshot);
        let wide = screen.width
            >= if has_graph { SIDEBAR_AND_GRAPH_FROM_COLUMNS } else { SIDEBAR_FROM_COLUMNS };
        let has_sidebar = if view.panes.is_some() {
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
        let has_top = has_graph || view.shows(PaneName::SOURCE) || view.shows(PaneName::STACK);
        let room = heap_room(stage, rest, has_top, has_graph);
        layout.level = view.shows(PaneName::HEAP).then(|| Level::choose(stage, figure, room));
        let heap_rows = layout
            .level
            .as_ref()
            .map_or(0, |level| if has_top { level.rows() + 1 } else { rest.height });
        let top;
        (top, layout.heap) = rest.split_bottom(heap_rows);
        let left = layout.share_top(top.split_bottom(air).0, stage, has_graph);
        if has_sidebar {
            layout.source = left
        } else {
            layout.share_left(left, stage, wide)
        }
        layout
    }

    /// Places the stack and the graph, and returns what is left for the source.
    fn share_top(&mut self, mut top: Area, stage: &Stage, has_graph: bool) -> Area {
        let view = stage.view;
        let wanted =
            if view.is_slide { source::wanted_slide_columns } else { source::wanted_columns };
        let source_columns = wanted(stage.listing) + 1;
        let mut has_source = view.shows(PaneName::SOURCE);
        if has_graph {
            let beside = if view.shows(PaneName::STACK) { STACK_BESIDE_GRAPH + GAP } else { 0 };
            let spare = top.width - beside - NARROWEST_GRAPH - GAP;
            has_source &= spare >= 30 || view.panes.is_some() || view.inspects();
            let source = if has_source { source_columns.min(spare.max(24)).max(30) } else { -GAP };
            (top, self.graph) = top.split_right(top.width - source - beside - GAP, GAP);
        }
        // The stack gives up columns to a program whose lines would otherwise be cut.
        let preferred = (top.width * 2 / 5).clamp(33, 52).min(top.width / 2 + 8);
        let spare = top.width - source_columns;
        let left;
        (left, self.stack) = match view.shows(PaneName::STACK) {
            false => top.split_right(0, 0),
            true if !has_source => top.split_right(top.width, 0),
            true if has_graph => top.split_right(STACK_BESIDE_GRAPH, GAP),
            true if (NARROWEST_STACK..=preferred).contains(&spare) => top.split_right(spare, 1),
            true => top.split_right(preferred, GAP),
        };
        if has_source { left } else { Area::default() }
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
        match stage.view.selected.filter(|_| stage.view.inspects()) {
            Some(_) => self.inspector = rest,
            None if stage.view.shows(PaneName::ASSEMBLY) => self.assembly = rest,
            None => {}
        }
    }

    /// With no sidebar, its panes take the source's place when they are asked for.
    fn share_left(&mut self, left: Area, stage: &Stage, wide: bool) {
        let between_steps = stage.snapshot.position().instruction > 0;
        let other = match stage.view.selected.filter(|_| stage.view.inspects()) {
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

/// The heap has first call on a short screen, and more than half of a tall one.
fn heap_room(stage: &Stage, rest: Area, has_top: bool, has_graph: bool) -> Room {
    let (rows, lines) =
        (rest.height, stage.listing.sources().map(|it| it.line_count()).sum::<u32>());
    let easy = match rows {
        _ if !has_top => rows,
        _ if has_graph => (rows * 55 / 100).max(7).min(rows),
        ..30 => (rows - (lines.clamp(8, 11) as i32 + 1))
            .max(10.min(rows - 9))
            .max(rows / 2)
            .max(rows.min(7)),
        _ => rows * 62 / 100,
    };
    let most = easy.max(rows - FEWEST_TOP_ROWS);
    // On a short screen there is a graph only if the user has asked for it, so it comes first.
    if has_graph && rows < 24 {
        let rows = (rows - GRAPH_ROWS).max(rows.min(6));
        return Room { columns: rest.width, easy_rows: rows - 1, most_rows: rows - 1, has_graph };
    }
    // A short program has no use for its usual share.
    let top = source::wanted_rows(stage, rest.width / 2).max(STACK_ROWS);
    let easy = if has_graph || stage.snapshot.heap_words() <= FEW_WORDS {
        easy
    } else {
        easy.max(rows - top)
    };
    Room { columns: rest.width, easy_rows: easy - 1, most_rows: most - 1, has_graph }
}

#[cfg(test)]
mod tests {
    use super::super::{Listing, Size, View};
    use super::*;
    use garter_tracer::{Interrupt, Replay, Timeline};

    fn lay_out(columns: u16, rows: u16) -> Layout {
        lay_out_view(&View { size: Size { columns, rows }, ..View::default() })
    }

    fn lay_out_view(view: &View) -> Layout {
        let file = include_bytes!("../../../tests/recordings/format-1/ex4.gtrace").into();
        let mut replay = Replay::open(file, Interrupt::default(), Box::new(|_| {})).unwrap();
        let snapshot = replay.snapshot_at(60).unwrap();
        let stage = Stage {
            snapshot: &snapshot,
            listing: &Listing::of(&snapshot.program),
            graph: None,
            outlook: None,
            behaviour: None,
            births_before_marking: None,
            inspection: None,
            fault_report: None,
            is_checking: false,
            overview: replay.overview(),
            breakpoint_lines: &[],
            bookmarks: &Default::default(),
            view,
        };
        Layout::new(&stage, &Figure::of(&stage, &stage.focus()))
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
    fn an_upright_slide_has_one_pane_above_another() {
        let mut view = View { size: Size { columns: 46, rows: 40 }, ..View::default() };
        view.present();
        let it = lay_out_view(&view);
        for pair in [it.header, it.source, it.stack, it.heap, it.sentence].windows(2) {
            assert!(!pair[1].is_empty() && pair[0].bottom() <= pair[1].y, "{pair:?}");
            assert_eq!(pair[0].width, pair[1].width);
        }
    }

    #[test]
    fn only_a_wide_screen_has_a_sidebar() {
        assert!(lay_out(139, 40).side_area(PaneName::REGISTERS).is_none());
        assert!(lay_out(140, 40).side_area(PaneName::REGISTERS).is_some());
    }
}
