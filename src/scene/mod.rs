//! What the screen shows, as boxes, labels and arrows with meanings.
//!
//! [`compose`] is a pure function of a [`Stage`]. It lays things out on a grid of character cells
//! and knows nothing of colours or glyphs; the painters in `paint` choose those.

mod assembly;
mod chooser;
mod chrome;
mod heap;
mod inspector;
mod items;
mod layout;
mod pen;
mod sidebar;
mod source;
mod stack;
mod stage;
mod timeline;
mod view;

pub use chooser::chooser;
pub use items::*;
pub use stage::{Listing, Stage};
pub use view::*;

use layout::Layout;
use pen::Pen;

pub fn compose(stage: &Stage) -> Scene {
    let mut scene = Scene::new(stage.view.size);
    let layout = Layout::new(stage);
    let focus = stage.focus();

    chrome::header(&mut Pen::new(&mut scene, layout.header), stage);
    source::draw(&mut Pen::new(&mut scene, layout.source), stage);
    assembly::draw(&mut Pen::new(&mut scene, layout.assembly), stage, layout.registers.is_empty());
    inspector::draw(&mut Pen::new(&mut scene, layout.inspector), stage);
    sidebar::registers(&mut Pen::new(&mut scene, layout.registers), stage);
    sidebar::worklist(&mut Pen::new(&mut scene, layout.worklist), stage);
    sidebar::output(&mut Pen::new(&mut scene, layout.output), stage);
    chrome::divider(&mut scene, layout.stack);
    let roots = stack::draw(&mut Pen::new(&mut scene, layout.stack), stage, &focus);
    heap::draw(&mut Pen::new(&mut scene, layout.heap), stage, &focus, &roots);
    chrome::sentence(&mut Pen::new(&mut scene, layout.sentence), stage);
    timeline::draw(&mut Pen::new(&mut scene, layout.timeline), stage);
    chrome::footer(&mut Pen::new(&mut scene, layout.footer), &stage.view.footer);
    chrome::panel(&mut scene, stage.view);
    scene
}

/// Replaces the bottom line of a finished scene.
pub fn redraw_footer(scene: &mut Scene, footer: &Footer) {
    let area = scene.size.area().split_bottom(1).1;
    scene.items.push(Item::Blank(area));
    chrome::footer(&mut Pen::new(scene, area), footer);
}
