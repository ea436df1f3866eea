//! The worklist in a title's row: a grey tile for each object, next to be scanned first.

use super::pen::{Pen, width};
use super::{Area, Ink, Item, Outline, Role, Shade, Stage, Tile};

const LABEL: &str = "worklist";

/// At the right of `pen`'s row, if there is room after column `x`. Returns where it starts.
pub fn draw(pen: &mut Pen, stage: &Stage, x: i32) -> i32 {
    let (snapshot, Area { y, .. }, end) = (stage.snapshot, pen.area, pen.area.right());
    let label_columns = width(LABEL) + 2;
    let mut spare = end - x - label_columns - 1;
    let waiting = snapshot.worklist().filter_map(|at| snapshot.object_at(at));
    let fits = |name: &String| {
        spare -= width(name) + 2;
        spare >= 0
    };
    let names: Vec<_> = waiting.map(|it| it.id.to_string()).take_while(fits).collect();
    if names.is_empty() || stage.view.secret().is_some() {
        return end;
    }
    let start = end - 1 - names.iter().map(|name| width(name) + 2).sum::<i32>() - label_columns;
    let label = [(&*format!(" {LABEL} "), Ink::Dim.into())];
    pen.label(start, y, label_columns, Role::RightLabel, &label);
    let mut x = start + label_columns + i32::from(stage.view.is_slide);
    if names.len() < snapshot.worklist().len() {
        pen.text(end - 1, y, "…", Ink::Dim);
    }
    for name in names {
        let area = Area::new(x, y, width(&name) + 2, 1);
        let (outline, style, shade) = (Outline::Live, Ink::Text.bold(), Some(Shade::Grey));
        pen.add(Item::Tile(Tile {
            area,
            name: format!(" {name} "),
            outline,
            style,
            shade,
            object: None,
        }));
        x = area.right();
    }
    start
}
