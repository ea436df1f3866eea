//! The panes of the sidebar. A pane is one file here, and one row of [`PANES`].

mod output;
mod registers;
mod worklist;

use super::{PaneName, Stage, pen::Pen};

pub struct SidePane {
    /// For `--panes`.
    pub name: PaneName,
    /// Its height, given the sidebar's.
    pub rows: fn(i32) -> i32,
    pub draw: fn(&mut Pen, &Stage),
}

/// From the bottom up. Assembly gets what is left.
pub const PANES: &[SidePane] = &[
    SidePane { name: PaneName::OUTPUT, rows: |room| (room / 7).max(2), draw: output::draw },
    SidePane { name: PaneName("worklist"), rows: |_| 2, draw: worklist::draw },
    SidePane {
        name: PaneName::REGISTERS,
        rows: |room| if room >= 30 { 8 } else { 3 },
        draw: registers::draw,
    },
];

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
