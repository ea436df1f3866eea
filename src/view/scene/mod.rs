//! What the screen shows, as boxes, labels and arrows with meanings.
//!
//! [`compose`] is a pure function of a [`Stage`]. It lays things out on a grid of character cells
//! and knows nothing of colours or glyphs; the painters in `paint` choose those.

mod assembly;
mod caption;
mod card;
mod chart;
mod chooser;
mod chrome;
mod description;
mod diagram;
mod figure;
mod focus;
mod graph;
mod heap;
mod inspector;
mod items;
mod layout;
mod pen;
mod quiz;
mod side;
mod source;
mod stack;
mod stage;
mod timeline;
mod view;
mod worklist;

pub use card::{Body, Bullet, Card};
pub use chart::{Axis, Chart, Form, Reading, Series, Unit, sheet};
pub use chart::{Curve, KEY_COLUMNS, Marker, Plot, Spot};
pub use chooser::chooser;
pub use description::describe_memory;
pub use diagram::*;
pub use figure::Behaviour;
pub use graph::{GraphPlan, MOST_NODES};
pub use items::*;
pub use quiz::{Choice, Quiz, Secret};
pub use side::pane_names;
pub use stage::{Listing, Outlook, Stage};
pub use view::*;

use figure::Figure;
use layout::Layout;
use pen::Pen;

/// For the lecturer's notes, when they are shown.
pub const NOTES_ROWS: u16 = 5;

pub fn compose(stage: &Stage) -> Scene {
    let mut scene = Scene::new(stage.view.size);
    let view = stage.view;
    let said = view.quiz.as_ref().map_or_else(
        || view.caption.iter().cloned().chain([stage.sentence()]).collect::<Vec<_>>().join("\n"),
        Quiz::text,
    );
    scene.words = match (&view.card, &view.quiz) {
        (Some(card), None) => card.words(),
        (Some(card), Some(_)) => format!("{}\n{said}", card.words()),
        (None, _) => said,
    };
    if view.is_blank {
        return scene;
    }
    let mut size = view.size;
    if view.notes_place == NotesPlace::Beneath {
        size.rows = size.rows.saturating_sub(NOTES_ROWS).max(1);
        let beneath = view.size.area().split_top(size.rows.into()).1;
        caption::notes(&mut Pen::new(&mut scene, beneath.inset(1, 0)), view.notes.as_deref());
    }
    match &view.card {
        Some(card) => card.draw(
            &mut Pen::new(&mut scene, size.area()),
            view.quiz.as_ref().filter(|_| !view.has_words_apart),
        ),
        None if size == view.size => draw_panes(&mut scene, stage),
        None => draw_panes(&mut scene, &Stage { view: &View { size, ..view.clone() }, ..*stage }),
    }
    // Slides have no bottom line, except when there is something to say or to type.
    if !view.is_slide || view.footer != Footer::Hints {
        redraw_footer(&mut scene, &view.footer);
    }
    chrome::panel(&mut scene, view);
    scene
}

fn draw_panes(scene: &mut Scene, stage: &Stage) {
    let focus = stage.focus();
    let figure = Figure::of(stage, &focus);
    let layout = Layout::new(stage, &figure);
    scene.zoom = layout.level.as_ref().map(heap::Level::zoom);

    chrome::header(&mut Pen::new(scene, layout.header), stage);
    source::draw(&mut Pen::new(scene, layout.source), stage);
    assembly::draw(
        &mut Pen::new(scene, layout.assembly),
        stage,
        layout.side_area(PaneName::REGISTERS).is_none(),
    );
    inspector::draw(&mut Pen::new(scene, layout.inspector), stage);
    for pane in side::PANES {
        layout
            .side_area(pane.name)
            .into_iter()
            .for_each(|area| (pane.draw)(&mut Pen::new(scene, area), stage));
    }
    if layout.stack.x > layout.header.x {
        chrome::divider(scene, layout.stack);
    }
    graph::draw(&mut Pen::new(scene, layout.graph), stage, &focus, &figure, layout.heap.is_empty());
    let names_objects = scene.zoom != Some(Zoom::Words);
    let mut roots = stack::draw(&mut Pen::new(scene, layout.stack), stage, &focus, names_objects);
    roots.are_in_graph = !layout.graph.is_empty();
    if let Some(level) = &layout.level {
        heap::draw(&mut Pen::new(scene, layout.heap), stage, &focus, &figure, level, &roots);
    }
    caption::draw(&mut Pen::new(scene, layout.sentence), stage);
    timeline::draw(&mut Pen::new(scene, layout.timeline), stage);
}

/// Replaces the bottom line of a finished scene.
pub fn redraw_footer(scene: &mut Scene, footer: &Footer) {
    let area = scene.size.area().split_bottom(1).1;
    scene.items.push(Item::Blank(area));
    chrome::footer(&mut Pen::new(scene, area), footer);
}
