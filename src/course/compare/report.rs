//! A comparison as a table and a plot, or as JSON.

use super::{Comparison, Cost, MULTIPLES, Point, Row};
use crate::system::text::grouped;

const PLOT_ROWS: usize = 12;
const COLUMNS_A_POINT: usize = 11;

/// Its two lines of heading, its width, and what it shows.
type Column = ([&'static str; 2], usize, fn(&Cost, &Row) -> String);

const COUNTS: [Column; 4] = [
    (["", "heap"], 11, |cost, _| grouped(cost.heap_words)),
    (["", "collections"], 11, |cost, _| grouped(cost.collections)),
    (["words", "marked"], 11, |cost, _| grouped(cost.marked_words)),
    (["words", "moved"], 11, |cost, _| grouped(cost.moved_words)),
];
const TIMES: [Column; 2] = [
    (["longest", "pause"], 9, |cost, _| milliseconds(cost.longest_pause_seconds)),
    (["total", "time"], 9, |cost, _| milliseconds(cost.total_seconds)),
];
const SPREAD: Column = (["", "spread"], 7, |cost, row| match row.times.spread() {
    Some([fastest, slowest]) => format!("{:.0}%", 100.0 * (slowest - fastest) / cost.total_seconds),
    None => "-".into(),
});

pub fn json(Comparison { rows, runs, .. }: &Comparison) -> String {
    format!("{}\n", serde_json::json!({ "collectors": rows, "is_timed": runs.is_some() }))
}

pub fn text(comparison: &Comparison) -> String {
    let (rows, points) = (&comparison.rows, || comparison.points());
    let times = || points().filter_map(|point| point.total_seconds);
    let best = times().fold(f64::INFINITY, f64::min);
    let most_words = points().filter_map(|point| point.work_words).max().unwrap_or(0);

    let plot = if !comparison.ever_collects() {
        "There is nothing to plot: with a little more than its smallest heap, the program never collects.\n".into()
    } else if comparison.runs.is_some() {
        let span = (times().fold(0.0, f64::max) / best).max(1.5).ln();
        plot(
            rows,
            "time, as a multiple of the best",
            |point| Some((point.total_seconds? / best).ln() / span),
            |height| format!("{:.2}", (span * height).exp()),
        )
    } else {
        let top = most_words.max(1).next_multiple_of(PLOT_ROWS as u64 - 1) as f64;
        plot(
            rows,
            "words marked and moved (the program is too quick to time)",
            |point| Some(point.work_words? as f64 / top),
            |height| grouped((top * height).round() as u64),
        )
    };
    format!("{}\n{plot}", table(comparison))
}

pub fn table(Comparison { rows, runs, .. }: &Comparison) -> String {
    match runs {
        None => tabulate(rows, &COUNTS),
        Some(1) => tabulate(rows, &[&COUNTS[..], &TIMES].concat()),
        Some(runs) => format!(
            "{}Times are medians of {runs} runs. The spread is the slowest less the fastest, as a part of the median.\n",
            tabulate(rows, &[&COUNTS[..], &TIMES, &[SPREAD]].concat())
        ),
    }
}

fn tabulate(rows: &[Row], columns: &[Column]) -> String {
    let name_width = rows.iter().map(|row| row.collector.chars().count() + 2).fold(14, usize::max);
    let line = |name: &str, cell: &dyn Fn(&Column) -> String, smallest: &str| {
        let cells = columns.iter().map(|column| format!(" {:>1$}", cell(column), column.1));
        format!("{name:<name_width$}{} {smallest:>10}\n", cells.collect::<String>())
    };
    let mut table = line("", &|(heading, ..)| heading[0].into(), "smallest");
    table += &line("  collector", &|(heading, ..)| heading[1].into(), "heap");
    for (index, row) in rows.iter().enumerate() {
        let cell = |(heading, _, show): &Column| match &row.cost {
            Some(cost) => show(cost, row),
            None => if heading[1] == "collections" { "no memory" } else { "-" }.into(),
        };
        let smallest = row.smallest_heap_words.map_or("none".into(), grouped);
        table += &line(&format!("{} {}", symbol(index), row.collector), &cell, &smallest);
    }
    table
}

/// Against the heap's size. A height runs from 0 at the bottom to 1 at the top.
fn plot(
    rows: &[Row],
    title: &str,
    height_of: impl Fn(&Point) -> Option<f64>,
    label_at: impl Fn(f64) -> String,
) -> String {
    let top = (PLOT_ROWS - 1) as f64;
    let mut lines = vec![vec![String::new(); MULTIPLES.len()]; PLOT_ROWS];
    for (index, row) in rows.iter().enumerate() {
        for (column, point) in row.curve.iter().enumerate() {
            if let Some(height) = height_of(point) {
                lines[(height * top).round() as usize][column].push(symbol(index));
            }
        }
    }
    let across = |cells: Vec<String>| -> String {
        let cells: String = cells.iter().map(|cell| format!("{cell:^COLUMNS_A_POINT$}")).collect();
        cells.trim_end().into()
    };
    let mut plot = format!("{title}\n");
    for (level, cells) in lines.into_iter().enumerate().rev() {
        plot += &format!("{:>9} ┤{}\n", label_at(level as f64 / top), across(cells));
    }
    let multiples = across(MULTIPLES.iter().map(|multiple| format!("{multiple}×")).collect());
    plot += &format!("{:10}└{}\n", "", "─".repeat(COLUMNS_A_POINT * MULTIPLES.len()));
    plot + &format!(
        "{0:11}{multiples}\n{0:11}heap, as a multiple of the smallest in the table\n",
        ""
    )
}

fn symbol(index: usize) -> char {
    char::from(b'a' + (index % 26) as u8)
}

fn milliseconds(seconds: f64) -> String {
    let decimals = if seconds < 0.01 { 3 } else { 1 };
    format!("{:.decimals$} ms", seconds * 1e3)
}
