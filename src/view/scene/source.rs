//! The program's text, with the current expression picked out.

use super::pen::Pen;
use super::{Area, Ink, Listing, Pane, Stage, Style, Target, Wash};
use crate::view::keys::{self, Action};
use garter_compiler::Highlight;
use garter_runtime::abi::Span;
use garter_tracer::{Happening, Status};
use unicode_width::UnicodeWidthChar;

const TAB_COLUMNS: i32 = 4;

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
        (0, None) => pen.title("source", ""),
        (0, Some(_)) => pen
            .title("source", &format!("{} shows the collector", keys::key_for(Action::OtherFile))),
        _ => pen.title("collector", program.collector_name()),
    };
    let wanted = cursor_line.or(current_line).unwrap_or(1);
    pen.target(pen.area, Target::Pane(Pane::Source));
    let first = first_line(wanted, source.line_count(), pen.area.height.max(1) as u32);
    lines(
        pen,
        listing,
        first,
        &Emphasis { washes, current_line, cursor_line, breakpoints, keep_visible: current },
    );
}

/// Enough for the longest line, with its number.
pub fn wanted_columns(listing: &Listing) -> i32 {
    number_columns(listing.collector.as_deref().unwrap_or(listing))
        + 3
        + listing.longest_line as i32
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
    let (area, source) = (pen.area, &listing.source);
    let digits = number_columns(listing);
    for (y, line) in (area.y..area.bottom()).zip(first..=source.line_count()) {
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
        pen.target(Area::new(area.x, y, area.width, 1), Target::Line(line));
        text(pen, area.x + digits + 3, y, listing, source.line_span(line), emphasis);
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
    let is_cut = x + column > pen.area.right();
    runs.iter().fold(x, |x, (run, style)| pen.text(x, y, run, *style));
    if is_cut {
        pen.text(pen.area.right() - 1, y, "…", Ink::Dim);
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
