//! The panes of the sidebar. A pane is one file here, and one row of [`PANES`].

mod output;
mod registers;
mod tables;
mod worklist;

use super::{PaneName, Stage, pen::Pen};

pub struct SidePane {
    /// For `--panes`.
    pub name: PaneName,
    /// Whether it is left out unless `--panes` names it.
    pub is_on_request: bool,
    /// Its height, given the sidebar's.
    pub rows: fn(i32) -> i32,
    pub draw: fn(&mut Pen, &Stage),
}

/// From the bottom up. Assembly gets what is left.
pub const PANES: &[SidePane] = &[
    SidePane {
        name: PaneName::OUTPUT,
        is_on_request: false,
        rows: |room| (room / 7).max(2),
        draw: output::draw,
    },
    SidePane {
        name: PaneName("worklist"),
        is_on_request: false,
        rows: |_| 2,
        draw: worklist::draw,
    },
    SidePane {
        name: PaneName::REGISTERS,
        is_on_request: false,
        rows: |room| if room >= 30 { 8 } else { 3 },
        draw: registers::draw,
    },
    SidePane {
        name: PaneName("tables"),
        is_on_request: true,
        rows: |room| room.min(24),
        draw: tables::draw,
    },
];

impl PaneName {
    pub fn is_on_request(self) -> bool {
        PANES.iter().any(|pane| pane.name == self && pane.is_on_request)
    }
}

/// Of the main panes too.
pub fn pane_names() -> impl Iterator<Item = PaneName> {
    let main = [
        PaneName::SOURCE,
        PaneName::STACK,
        PaneName::HEAP,
        PaneName::GRAPH,
        PaneName::ASSEMBLY,
        PaneName::TIMELINE,
    ];
    main.into_iter().chain(PANES.iter().map(|pane| pane.name))
}
