//! Shares an area among a chart's title, its axes and its legend.

use super::scale::Scale;
use super::{Chart, Curve, Form, KEY_COLUMNS, Marker, Plot, Reading, Series, Spot};
use crate::view::scene::pen::{Pen, fit, width};
use crate::view::scene::{Area, Hue, Ink, Item, Role, point};

const COLLECTION: &str = "collection";
/// A smaller area gets the chart's words instead.
const LEAST_COLUMNS: i32 = 40;
const LEAST_ROWS: i32 = 10;
/// From this height, there are empty rows between the parts.
const ROOMY_ROWS: i32 = 20;
/// Between the end of the axis and the legend.
const GAP_COLUMNS: i32 = 3;

/// Fills the pen's area.
pub fn draw(pen: &mut Pen, chart: &Chart) {
    if pen.area.width < LEAST_COLUMNS || pen.area.height < LEAST_ROWS {
        return pen.wrapped(pen.area, Role::Sentence, &chart.words(), Ink::Text.into());
    }
    let below = heading(pen, chart);
    // The last two rows are for the ticks' labels and the axis's title.
    let (bottom, rows) = (below.bottom() - 3, below.height - 3);
    let readings = || chart.series.iter().flat_map(|series| &series.readings);
    let heights = readings().filter_map(|it| it.spread.map(|[_, most]| most).or(it.y));
    let up = Scale::up(chart.y.unit, heights.fold(0.0, f64::max), rows);

    let names: Vec<_> = (chart.series.iter().map(|series| &*series.name))
        .chain((!chart.collections.is_empty()).then_some(COLLECTION))
        .collect();
    let name_columns = names.iter().map(|name| width(name)).max().unwrap_or(0).min(below.width / 4);
    let names_left = below.right() - name_columns;
    let origin = point(below.x + up.label_columns() + 1, bottom);
    let key_left = names_left - 1 - KEY_COLUMNS - origin.x;
    let range = [f64::min, f64::max].map(|pick| readings().map(|it| it.x).reduce(pick));
    let across = Scale::across(
        chart.x.unit,
        range.map(|end| end.unwrap_or(0.0)),
        (key_left - GAP_COLUMNS).max(1),
    );

    let spot = |x, y| Spot { x: across.place(x), y: up.place(y) };
    let mut curves: Vec<_> =
        chart.series.iter().enumerate().map(|(index, it)| curve(index, it, spot)).collect();
    let mut wanted: Vec<_> = curves.iter().map(height_of_name).collect();
    wanted.resize(names.len(), 0.0);
    let mut keys = Vec::new();
    for (index, row) in legend_rows(&wanted, rows).into_iter().enumerate() {
        keys.push(row.map(|row| Spot { x: key_left as f32, y: row as f32 }));
        let ink = curves.get(index).map_or(Ink::Collector, |curve| curve.ink);
        if let Some(row) = row {
            let runs = [(names[index], ink.into())];
            pen.label(names_left, bottom - row, name_columns, Role::Label, &runs);
        }
    }
    curves.iter_mut().zip(&keys).for_each(|(curve, key)| curve.key = *key);

    pen.add(Item::Plot(Plot {
        origin,
        across: across.ruler(),
        up: up.ruler(),
        across_title: fit(&chart.x.title, below.right() - origin.x),
        collections: chart.collections.iter().map(|it| it.map(|x| across.place(x))).collect(),
        collections_key: keys.get(curves.len()).copied().flatten(),
        curves,
    }));
}

/// The title, the note and what the vertical axis measures. Returns the area below them.
fn heading(pen: &mut Pen, chart: &Chart) -> Area {
    let Area { x, width: columns, height, .. } = pen.area;
    let air = i32::from(height >= ROOMY_ROWS);
    let (title, rest) = pen.area.split_top(if chart.title.is_empty() {
        0
    } else {
        1 + i32::from(height > ROOMY_ROWS + 4)
    });
    pen.wrapped(title, Role::Sentence, &chart.title, Ink::Text.bold());

    let lines = textwrap::wrap(&chart.note, columns as usize);
    let lines = if chart.note.is_empty() { 0 } else { (lines.len() as i32).min(2) };
    let (note, rest) = rest.split_top(lines);
    pen.wrapped(note, Role::Label, &chart.note, Ink::Dim.into());

    let rest = rest.split_top(air).1;
    pen.label(x, rest.y, columns, Role::Label, &[(&chart.y.title, Ink::Text.into())]);
    rest.split_top(1).1
}

fn curve(index: usize, series: &Series, spot: impl Fn(f64, f64) -> Spot) -> Curve {
    let piece = |readings: &[Reading]| -> Vec<Spot> {
        readings.iter().filter_map(|it| Some(spot(it.x, it.y?))).collect()
    };
    let pieces = series.readings.split(|it| it.y.is_none()).filter(|it| !it.is_empty());
    let spreads = series.readings.iter().filter_map(|it| Some(it.spread?.map(|y| spot(it.x, y))));
    Curve {
        form: series.form,
        ink: Ink::Object(Hue(index % Hue::COUNT)),
        marker: Marker::nth(index),
        pieces: pieces.map(piece).collect(),
        spreads: spreads.collect(),
        key: None,
    }
}

/// Beside the end of its line. A plain line may swing, so it is named by its last peak.
fn height_of_name(curve: &Curve) -> f32 {
    let spots = curve.pieces.last().map_or(&[][..], |piece| piece);
    let stretch = if curve.form == Form::Line { spots.len().div_ceil(10) } else { 1 };
    spots.iter().rev().take(stretch).map(|spot| spot.y).fold(0.0, f32::max)
}

/// A different row, from 0 to `top`, for each name: in the order of the heights that they want, and
/// near them. Names for which no row is left get none.
fn legend_rows(wanted: &[f32], top: i32) -> Vec<Option<i32>> {
    let mut order: Vec<_> = (0..wanted.len().min(top as usize + 1)).rev().collect();
    order.sort_by(|&a, &b| wanted[a].total_cmp(&wanted[b]));
    // Names that would collide form a block, which is centred on what they want.
    let lowest_row = |block: &[usize]| {
        let count = block.len() as i32;
        let middle = block.iter().map(|&name| wanted[name]).sum::<f32>() / count as f32;
        ((middle - (count - 1) as f32 / 2.0).round() as i32).clamp(0, top + 1 - count)
    };
    let mut blocks: Vec<Vec<usize>> = Vec::new();
    for name in order {
        let mut block = vec![name];
        while let Some(below) =
            blocks.pop_if(|below| lowest_row(below) + below.len() as i32 > lowest_row(&block))
        {
            block = [below, block].concat();
        }
        blocks.push(block);
    }
    let mut rows = vec![None; wanted.len()];
    for block in &blocks {
        (lowest_row(block)..).zip(block).for_each(|(row, &name)| rows[name] = Some(row));
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_keep_their_order_and_never_share_a_row() {
        assert_eq!(legend_rows(&[9.0, 2.0], 10), [9, 2].map(Some));
        assert_eq!(legend_rows(&[5.1, 4.9, 5.0, 0.0], 10), [6, 4, 5, 0].map(Some));
        assert_eq!(legend_rows(&[10.0, 10.0, 9.0], 10), [10, 9, 8].map(Some));
        assert_eq!(legend_rows(&[0.0; 3], 1), [Some(1), Some(0), None]);
    }
}
