//! The list of demos, beside the text of the one that is chosen.

use super::pen::Pen;
use super::{Area, Ink, Listing, Scene, Size, Target, Wash, source};
use crate::recipe::demos::DEMOS;
use garter_compiler::{Dialect, Source};
use std::path::Path;

pub fn chooser(size: Size, chosen: usize) -> Scene {
    let mut scene = Scene::new(size);
    let (rest, footer) = size.area().inset(2, 0).split_bottom(1);
    let (banner, rest) = rest.split_top(3);
    let (list, preview) = rest.split_top((DEMOS.len() as i32 + 2).min(rest.height / 2));

    let mut pen = Pen::new(&mut scene, banner);
    let x = pen.text(banner.x, banner.y + 1, "Garter", Ink::Title.bold());
    pen.text(x, banner.y + 1, "  a debugger that shows garbage collection happening", Ink::Dim);

    pen.area = list;
    pen.title("demos", "");
    let rows = (pen.area.height - 1).max(1);
    let first = chosen.saturating_sub(rows as usize - 1);
    for (y, (index, demo)) in
        (pen.area.y..pen.area.y + rows).zip(DEMOS.iter().enumerate().skip(first))
    {
        if index == chosen {
            pen.wash(list.x, y, list.width, Wash::Current);
            pen.text(list.x, y, "▶", Ink::Register);
        }
        pen.text(list.x + 2, y, demo.name, Ink::Text.bold());
        pen.text(list.x + 20, y, demo.about, if index == chosen { Ink::Text } else { Ink::Dim });
        pen.target(Area::new(list.x, y, list.width, 1), Target::Choice(index));
    }

    let demo = &DEMOS[chosen];
    let mut listing = Listing::new(
        Source::new(demo.file_name, demo.text),
        Dialect::of_path(Path::new(demo.file_name)),
    );
    listing.highlights.retain(|_| !demo.is_lesson());
    pen.area = preview;
    pen.title(demo.file_name, demo.flags);
    source::lines(&mut pen, &listing, 1, &source::Emphasis::default());

    pen.area = footer;
    [("↑ ↓", "choose"), ("Enter", "open"), ("q", "quit")].into_iter().fold(
        footer.x,
        |x, (key, label)| {
            let x = pen.text(x, footer.y, key, Ink::Title.bold());
            pen.text(x + 1, footer.y, label, Ink::Dim) + 2
        },
    );
    scene
}
