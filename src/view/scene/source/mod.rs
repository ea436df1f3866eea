//! The program's text, with the current expression picked out.

mod rows;

use super::pen::{Pen, fit, width};
use super::{Area, Ink, Listing, Pane, Stage, Style, Target, Wash};
use crate::view::keys::{self, Action};
use garter_compiler::Highlight;
use garter_runtime::abi::Span;
use garter_tracer::{Happening, Status};
use rows::Row;
use unicode_width::UnicodeWidthChar;

const TAB_COLUMNS: i32 = 4;
/// A slide wraps about this many lines at a time, however long the file is.
const PAGE_LINES: u32 = 256;

#[derive(Default)]
pub struct Emphasis<'a> {
    /// The first that covers a character wins.
    washes: Vec<(Span, Wash)>,
    current_line: Option<u32>,
    cursor_line: Option<u32>,
    breakpoints: &'a [u32],
    /// A line that is too long is scrolled to keep this in view.
    keep_visible: Option<Span>,
}

pub fn draw(pen: &mut Pen, stage: &Stage) {
    if pen.area.is_empty() {
        return;
    }
    let (snapshot, program) = (stage.snapshot, &stage.snapshot.program);
    let (listing, frame) = stage.listing.shown(snapshot, stage.view);
    let (source, is_running) = (&listing.source, frame == snapshot.all_frames().next());
    let current_line = frame.and_then(|frame| frame.line(program)).map(|line| line.number);
    let current = match snapshot.happening() {
        _ if !is_running || program.function_at(snapshot.registers().rip).is_none() => {
            frame.and_then(|frame| frame.call_span(program))
        }
        Happening::Step { site, .. } if snapshot.position().instruction == 0 => Some(site.span),
        _ => current_line.map(|line| source.line_span(line)),
    };
    let wash = if snapshot.status() == Status::Failed { Wash::Error } else { Wash::Current };
    let waiting = snapshot
        .all_frames()
        .skip_while(|it| Some(*it) != frame)
        .nth(1)
        .and_then(|it| it.call_span(program));
    let washes = current
        .map(|span| (span, wash))
        .into_iter()
        .chain(waiting.map(|span| (span, Wash::Waiting)))
        .collect();
    let (cursor_line, breakpoints) = (stage.view.cursor_line, stage.breakpoint_lines);

    match (listing.source.start(), &program.user) {
        (0, Some(_)) if !stage.view.is_slide => pen
            .title("source", &format!("{} shows the collector", keys::key_for(Action::OtherFile))),
        (0, _) => pen.title("source", ""),
        _ => pen.title("collector", program.collector_name()),
    };
    let wanted = cursor_line.or(current_line).unwrap_or(1);
    pen.target(pen.area, Target::Pane(Pane::Source));
    let emphasis =
        Emphasis { washes, current_line, cursor_line, breakpoints, keep_visible: current };
    if stage.view.is_slide {
        return wrapped_lines(pen, listing, wanted, &emphasis);
    }
    let first = first_line(wanted, source.line_count(), pen.area.height.max(1) as u32);
    lines(pen, listing, first, &emphasis);
}

/// Enough for the longest line, with its number.
pub fn wanted_columns(listing: &Listing) -> i32 {
    number_columns(listing.collector.as_deref().unwrap_or(listing))
        + 3
        + listing.longest_line as i32
}

/// The columns with which a slide wraps no line.
pub fn wanted_slide_columns(listing: &Listing) -> i32 {
    let columns = |file: &Listing| {
        let rows = rows::wrapped(file, 1..=file.source.line_count().min(PAGE_LINES), i32::MAX);
        let longest = rows.iter().map(|row| width(&file.source.text()[row.span.range()])).max();
        number_columns(file) + 3 + longest.unwrap_or(0)
    };
    listing.collector.as_deref().map_or(0, columns).max(columns(listing))
}

/// The rows, with the title's, in which a pane of `columns` shows a whole file. Long files count as
/// [`PAGE_LINES`] lines.
pub fn wanted_rows(stage: &Stage, columns: i32) -> i32 {
    let rows = |file: &Listing| {
        let count = file.source.line_count().min(PAGE_LINES);
        match stage.view.is_slide {
            true => rows::wrapped(file, 1..=count, columns - number_columns(file) - 3).len() as i32,
            false => count as i32,
        }
    };
    1 + stage.listing.collector.as_deref().map_or(0, rows).max(rows(stage.listing))
}

fn number_columns(listing: &Listing) -> i32 {
    listing.source.line_count().max(10).ilog10() as i32 + 1
}

/// Scrolls by half a pane at a time, so that most steps do not scroll at all.
fn first_line(wanted: u32, line_count: u32, rows: u32) -> u32 {
    let half = (rows / 2).max(1);
    let first = ((wanted - 1).saturating_sub(rows / 4) / half) * half;
    1 + first.min(line_count.saturating_sub(rows))
}

pub fn lines(pen: &mut Pen, listing: &Listing, first: u32, emphasis: &Emphasis) {
    let whole = |line| Row { line, span: listing.source.line_span(line), indent: 0 };
    draw_rows(pen, listing, (first..=listing.source.line_count()).map(whole), emphasis);
}

/// Scrolls to line `wanted`, and to as much of the current expression there as fits.
fn wrapped_lines(pen: &mut Pen, listing: &Listing, wanted: u32, emphasis: &Emphasis) {
    let (source, height) = (&listing.source, pen.area.height.max(1) as u32);
    let page = wanted / PAGE_LINES * PAGE_LINES;
    let near =
        page.saturating_sub(height).max(1)..=source.line_count().min(page + PAGE_LINES + height);
    let rows = rows::wrapped(listing, near, pen.area.width - number_columns(listing) - 3);

    let line_start = source.line_span(wanted).start;
    let span = emphasis.keep_visible.filter(|span| source.line_of(span.start) == wanted);
    let [top, bottom] = span
        .map_or([line_start; 2], |span| [span.start, span.end])
        .map(|offset| rows.partition_point(|row| row.span.start <= offset).max(1) as u32);
    let first = first_line(top, rows.len() as u32, height);
    let first = first.max(top.min((bottom + 1).saturating_sub(height)));

    let mut shown: Vec<_> =
        rows.into_iter().skip(first as usize - 1).take(height as usize).collect();
    // If the last line goes on, it is cut with an ellipsis.
    if let Some(last) = shown.last_mut() {
        last.span.end = source.line_span(last.line).end;
    }
    draw_rows(pen, listing, shown.into_iter(), emphasis);
}

fn draw_rows(
    pen: &mut Pen,
    listing: &Listing,
    rows: impl Iterator<Item = Row>,
    emphasis: &Emphasis,
) {
    let (area, digits) = (pen.area, number_columns(listing));
    for (y, Row { line, span, indent }) in (area.y..area.bottom()).zip(rows) {
        pen.target(Area::new(area.x, y, area.width, 1), Target::Line(line));
        text(pen, area.x + digits + 3 + indent, y, listing, span, emphasis);
        if span.start > listing.source.line_span(line).start {
            if y > area.y {
                continue;
            }
            pen.text(area.x + digits + 2, y, "…", Ink::Dim);
        }
        let is_current = emphasis.current_line == Some(line);
        if emphasis.breakpoints.contains(&line) {
            pen.text(area.x, y, "●", Ink::Bad);
        }
        let number = if is_current { Ink::Text.bold() } else { Ink::Faint.into() };
        let number = if emphasis.cursor_line == Some(line) {
            Ink::Text.bold().on(Wash::Selected)
        } else {
            number
        };
        pen.text_before(area.x + 1 + digits, y, &line.to_string(), number);
        if is_current {
            pen.text(area.x + 1 + digits, y, "▶", Ink::Register.bold());
        }
    }
}

/// Draws one line as runs of characters that share a style.
fn text(pen: &mut Pen, left: i32, y: i32, listing: &Listing, line: Span, emphasis: &Emphasis) {
    let (all, columns) = (listing.source.text(), (pen.area.right() - left).max(0));
    let indent = all[line.range()].len() - all[line.range()].trim_start().len();
    let (mut start, mut x) = (line.start as usize, left);
    if let Some(span) =
        emphasis.keep_visible.filter(|span| (line.start..line.end).contains(&span.start))
    {
        let needed_end =
            span.end.min(line.end).min(span.start + (columns as u32).saturating_sub(2)) as usize;
        let overflows = all[start..needed_end]
            .chars()
            .nth(columns as usize - usize::from(columns > 0 && needed_end < line.end as usize));
        if overflows.is_some() {
            start = all.floor_char_boundary(
                (needed_end + 2).saturating_sub(columns as usize).clamp(start, span.start as usize),
            );
            x = pen.text(x, y, "…", Ink::Dim);
        }
    }

    let mut runs: Vec<(String, Style)> = Vec::new();
    let mut column = 0;
    for (offset, character) in all[start..line.end as usize].char_indices() {
        let offset = (start + offset) as u32;
        let is_indent = offset < line.start + indent as u32;
        let wash = emphasis
            .washes
            .iter()
            .find(|(span, _)| (span.start..span.end).contains(&offset) && !is_indent);
        let style = Style::from(ink_at(listing, offset)).on(wash.map(|(_, wash)| *wash));
        let shown = if character == '\t' {
            " ".repeat((TAB_COLUMNS - column % TAB_COLUMNS) as usize)
        } else {
            character.into()
        };
        column += if character == '\t' {
            shown.len() as i32
        } else {
            character.width().unwrap_or(1) as i32
        };
        match runs.last_mut() {
            Some((run, same)) if *same == style => *run += &shown,
            _ => runs.push((shown, style)),
        }
        if column > columns {
            break;
        }
    }
    let (right, is_cut) = (pen.area.right(), x + column > pen.area.right());
    for (run, style) in &runs {
        if is_cut && (x + 1..=x + width(run)).contains(&right) {
            let mut kept = fit(&format!("{run}…"), right - x);
            kept.pop();
            pen.text(x, y, &kept, *style);
            pen.text(right - 1, y, "…", Ink::Dim);
            break;
        }
        x = pen.text(x, y, run, *style);
    }
}

fn ink_at(listing: &Listing, offset: u32) -> Ink {
    let next = listing.highlights.partition_point(|(span, _)| span.end <= offset);
    match listing.highlights.get(next).filter(|(span, _)| span.start <= offset) {
        Some((_, Highlight::Keyword)) => Ink::Keyword,
        Some((_, Highlight::Literal)) => Ink::Literal,
        Some((_, Highlight::Function)) => Ink::Function,
        Some((_, Highlight::Comment)) => Ink::Dim,
        None => Ink::Text,
    }
}
