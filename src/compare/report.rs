//! A comparison as a table and a plot, or as JSON.

use super::{MULTIPLES, Row};
use crate::narrate::grouped;

const PLOT_ROWS: usize = 12;
const COLUMNS_A_POINT: usize = 11;

pub fn json(rows: &[Row]) -> String {
    format!("{}\n", serde_json::json!({ "collectors": rows }))
}

pub fn text(rows: &[Row]) -> String {
    format!("{}\n{}", table(rows), plot(rows))
}

fn table(rows: &[Row]) -> String {
    let name_width = rows.iter().map(|row| row.collector.chars().count() + 2).fold(14, usize::max);
    let line = |name: &str, cells: [&str; 6]| {
        let cells: String = cells
            .iter()
            .zip([11, 12, 12, 10, 9, 10])
            .map(|(cell, width)| format!(" {cell:>width$}"))
            .collect();
        format!("{name:<name_width$}{cells}\n")
    };
    let mut table = line("", ["", "words", "words", "longest", "total", "smallest"]);
    table += &line("  collector", ["collections", "marked", "moved", "pause", "time", "heap"]);
    for (index, row) in rows.iter().enumerate() {
        let smallest = row.smallest_heap_words.map_or("none".into(), grouped);
        let name = format!("{} {}", symbol(index), row.collector);
        table += &match row.cost {
            Some(cost) => line(
                &name,
                [
                    &grouped(cost.collections),
                    &grouped(cost.marked_words),
                    &grouped(cost.moved_words),
                    &milliseconds(cost.longest_pause_seconds),
                    &milliseconds(cost.total_seconds),
                    &smallest,
                ],
            ),
            None => line(&name, ["no memory", "-", "-", "-", "-", &smallest]),
        };
    }
    table
}

/// Time, on a logarithmic scale and relative to the best, against the heap's size.
fn plot(rows: &[Row]) -> String {
    let times = || rows.iter().flat_map(|row| &row.curve).filter_map(|point| point.total_seconds);
    let best = times().fold(f64::INFINITY, f64::min);
    let span = (times().fold(0.0, f64::max) / best).max(1.5).ln();
    let mut lines = vec![vec![String::new(); MULTIPLES.len()]; PLOT_ROWS];
    for (index, row) in rows.iter().enumerate() {
        for (column, seconds) in row
            .curve
            .iter()
            .enumerate()
            .filter_map(|(column, point)| Some((column, point.total_seconds?)))
        {
            let level = ((seconds / best).ln() / span * (PLOT_ROWS - 1) as f64).round() as usize;
            lines[level][column].push(symbol(index));
        }
    }
    let across = |cells: Vec<String>| -> String {
        cells
            .iter()
            .map(|cell| format!("{cell:^COLUMNS_A_POINT$}"))
            .collect::<String>()
            .trim_end()
            .into()
    };
    let mut plot = String::from("time, as a multiple of the best\n");
    for (level, cells) in lines.into_iter().enumerate().rev() {
        plot += &format!(
            "{:>7.2} ┤{}\n",
            (span * level as f64 / (PLOT_ROWS - 1) as f64).exp(),
            across(cells)
        );
    }
    plot += &format!("        └{}\n", "─".repeat(COLUMNS_A_POINT * MULTIPLES.len()));
    plot += &format!(
        "         {}\n",
        across(MULTIPLES.iter().map(|multiple| format!("{multiple}×")).collect())
    );
    plot + "         heap, as a multiple of the smallest in the table\n"
}

fn symbol(index: usize) -> char {
    char::from(b'a' + (index % 26) as u8)
}

fn milliseconds(seconds: f64) -> String {
    let decimals = if seconds < 0.01 { 3 } else { 1 };
    format!("{:.decimals$} ms", seconds * 1e3)
}
