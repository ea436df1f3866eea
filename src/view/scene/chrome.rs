//! What surrounds the panes: the header, the sentence, the bottom line, and panels on top.

use super::pen::{Pen, width};
use super::{Area, Footer, Ink, Item, Pane, Role, Scene, Stage, Style, Target, View, point};
use crate::system::text::{counted, grouped};
use crate::view::keys;
use garter_tracer::Status;
use std::path::Path;

pub fn header(pen: &mut Pen, stage: &Stage) {
    let (snapshot, area) = (stage.snapshot, pen.area);
    let (program, position) = (&snapshot.program, snapshot.position());
    let dim = Ink::Dim.into();

    let checking = if stage.is_checking { "checking collections… · " } else { "" };
    let (state, ink) = match (snapshot.status(), snapshot.phase()) {
        (Status::Exited, _) => ("finished".into(), Ink::Good),
        (Status::Failed, _) => ("failed".into(), Ink::Bad),
        (_, Some(_)) => (format!("collection {}", grouped(snapshot.collections())), Ink::Collector),
        _ => (String::new(), Ink::Dim),
    };
    let instruction =
        if position.instruction > 0 { format!("+{}", position.instruction) } else { String::new() };
    let step = format!("step {}{instruction}", grouped(position.step));
    let has_total = stage.overview.complete && !stage.view.is_slide && area.width >= 70;
    let total =
        if has_total { format!(" of {}", grouped(stage.overview.frontier)) } else { String::new() };
    let way_back =
        format!("{} returns to the lesson · ", keys::key_for(keys::Action::Run("lesson")));
    let place = [
        (if stage.view.is_off_lesson { &way_back[..] } else { "" }, Ink::Register.into()),
        (checking, dim),
        (&state, ink.bold()),
        (if state.is_empty() { "" } else { " · " }, dim),
        (&step, Ink::Text.bold()),
        (&total, dim),
    ];
    let mut place = &place[..];
    let columns = |runs: &[(&str, Style)]| runs.iter().map(|(text, _)| width(text)).sum::<i32>();
    while columns(place) > area.width {
        place = &place[1..];
    }
    let start = area.right() - columns(place);
    pen.label(start, area.y, columns(place), Role::RightLabel, place);

    let file = Path::new(&program.path).file_name().unwrap_or_default().to_string_lossy();
    let details = format!(
        " · {}{} · {}{}{}",
        if program.is_optimised() { "-O · " } else { "" },
        program.collector_name(),
        counted(snapshot.heap_words(), "word"),
        if program.encoding.has_gc_words() { " · headed" } else { "" },
        stage.view.machine.map_or(String::new(), |machine| format!(" · {}", machine.name()))
    );
    let runs = [(&*file, Ink::Text.bold()), (&details, dim)];
    pen.label(area.x, area.y, start - area.x - 2, Role::Label, &runs);
}

/// Down the left side of `pane`, from below its title.
pub fn divider(scene: &mut Scene, pane: Area) {
    if pane.height > 2 && pane.width > 0 {
        let points = vec![point(pane.x - 1, pane.y + 1), point(pane.x - 1, pane.bottom() - 1)];
        scene.items.push(Item::Line { points, ink: Ink::Future });
    }
}

pub fn footer(pen: &mut Pen, footer: &Footer) {
    let (mut x, y) = (pen.area.x + 1, pen.area.y);
    match footer {
        Footer::Hints => {
            for (key, label) in keys::hints(pen.area.width) {
                x = pen.text(x, y, &key, Ink::Title.bold());
                x = pen.text(x + 1, y, label, Ink::Dim) + 2;
            }
        }
        Footer::Message(text) => _ = pen.text(x, y, text, Ink::Register),
        Footer::Error(text) => _ = pen.text(x, y, text, Ink::Bad.bold()),
        Footer::Prompt { text, caret } => {
            x = pen.text(x, y, ":", Ink::Title.bold());
            pen.text(x, y, text, Ink::Text);
            pen.scene.caret = Some(point(x + caret, y));
        }
    }
}

pub fn panel(scene: &mut Scene, view: &View) {
    const MARGIN: i32 = 2;
    const SHORT_ROWS: i32 = 6;
    let Some(panel) = &view.panel else { return };
    let room = view.size.area().split_bottom(1).0;
    let terms = panel
        .lines
        .iter()
        .map(|(term, _)| width(term))
        .max()
        .filter(|&widest| widest > 0)
        .map_or(0, |widest| widest + 2);
    let texts = panel
        .lines
        .iter()
        .map(|(_, text)| width(text))
        .max()
        .unwrap_or(0)
        .max(width(&panel.title) + 20);
    let column = (terms + texts).min(room.width - 2 * MARGIN).max(1);
    let wrap = |text| textwrap::wrap(text, (column - terms).max(1) as usize);
    let lines: Vec<_> = panel
        .lines
        .iter()
        .flat_map(|(term, text)| {
            [term.as_str()].into_iter().chain(std::iter::repeat("")).zip(wrap(text))
        })
        .collect();

    let (columns, rows) = (column + 2 * MARGIN, (lines.len() as i32 + 2).min(room.height));
    // A short one is about the heap, so it covers the sentence and the timeline instead.
    let spare = room.height - rows;
    let y = if rows <= SHORT_ROWS { spare } else { spare / 2 };
    let area = Area::new((room.width - columns) / 2, y, columns, rows);
    let hidden = lines.len().saturating_sub((rows - 2).max(0) as usize);
    scene.items.extend([Item::Blank(area.inset(-1, 0)), Item::Frame(area)]);
    scene.targets.push((room, Target::Pane(Pane::Panel(hidden))));

    let mut pen = Pen::new(scene, area.inset(MARGIN, 0));
    pen.text(area.x + MARGIN, area.y, &format!(" {} ", panel.title), Ink::Title.bold());
    let hint = if hidden > 0 { " ↑ ↓ scroll · Esc closes " } else { " Esc closes " };
    pen.text_before(pen.area.right(), area.bottom() - 1, hint, Ink::Dim);
    pen.area = area.inset(MARGIN, 1);
    for (y, (term, text)) in (pen.area.y..pen.area.bottom()).zip(&lines[panel.scroll.min(hidden)..])
    {
        pen.text(pen.area.x, y, term, Ink::Register.bold());
        pen.text(pen.area.x + terms, y, text, Ink::Text);
    }
}
