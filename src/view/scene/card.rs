//! Slides that have no heap: a title, some points, lines of code, or a chart.

use super::pen::{Pen, fit, width};
use super::quiz::Print;
use super::{Area, Chart, Ink, Item, Quiz, Role, Style, chart, point};

/// A picture's sizes for points, the largest first, each with the columns that ten letters take and
/// the rows that ten lines take.
const POINT_SIZES: [(Role, i32, i32); 3] =
    [(Role::Point, 16, 18), (Role::Sentence, 12, 14), (Role::Label, 10, 11)];
const INDENT_COLUMNS: i32 = 4;

#[derive(Clone, Debug)]
pub struct Card {
    pub heading: String,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub enum Body {
    /// The heading is a title, in the middle.
    Nothing,
    Points(Vec<Bullet>),
    /// Each line is some pieces of text.
    Code(Vec<Vec<(String, Style)>>),
    Chart(Chart),
}

#[derive(Clone, Debug)]
pub struct Bullet {
    /// From 1. A paragraph, which has no bullet, has 0.
    pub depth: i32,
    pub text: String,
}

impl Card {
    /// All that it says.
    pub fn words(&self) -> String {
        let lines: Vec<String> = match &self.body {
            Body::Nothing => Vec::new(),
            Body::Points(points) => points
                .iter()
                .map(|it| {
                    format!(
                        "{}{}{}",
                        "  ".repeat((it.depth - 1).max(0) as usize),
                        it.sign(),
                        it.text
                    )
                })
                .collect(),
            Body::Code(lines) => lines.iter().map(|line| plain(line)).collect(),
            Body::Chart(chart) => vec![chart.words()],
        };
        lines.iter().fold(self.heading.clone(), |text, line| format!("{text}\n{line}"))
    }

    pub(super) fn draw(&self, pen: &mut Pen, quiz: Option<&Quiz>) {
        let is_roomy = pen.area.height >= 30;
        let mut page = pen.area.inset((pen.area.width / 20).max(1), i32::from(is_roomy));
        if let Some(quiz) = quiz {
            let has_room = is_roomy && quiz.rows(page.width, Print::Large) <= page.height / 3;
            let print = if has_room { Print::Large } else { Print::Small };
            let beneath;
            (page, beneath) = page.split_bottom(quiz.rows(page.width, print) + 1);
            quiz.draw(&mut Pen::new(pen.scene, beneath), print);
            pen.area.height = page.bottom() - pen.area.y;
        }
        let (top, body) = page.split_top(3);
        let body = body.split_top(1 + i32::from(is_roomy)).1;
        match &self.body {
            Body::Nothing => return title(pen, &self.heading),
            Body::Points(all) => points(&mut Pen::new(pen.scene, body), all),
            Body::Code(lines) => code(&mut Pen::new(pen.scene, body), lines),
            Body::Chart(chart) => chart::draw(&mut Pen::new(pen.scene, body), chart),
        }
        pen.wrapped(top.split_top(1).1, Role::Heading, &self.heading, Ink::Title.bold());
        let rule = vec![point(page.x, top.bottom()), point(page.right() - 1, top.bottom())];
        pen.add(Item::Line { points: rule, ink: Ink::Collector });
    }
}

impl Bullet {
    fn sign(&self) -> &'static str {
        ["", "• ", "– "][self.depth.min(2) as usize]
    }
}

fn title(pen: &mut Pen, title: &str) {
    let area = pen.area.inset(2, 0);
    let (y, style) = (area.y + area.height / 2 - 1, Ink::Title.bold());
    let above_rule = area.inset(area.width / 16, 0).split_top(y + 1).0;
    pen.prose(above_rule, Role::Title, &[(title, style)], |pen| {
        let lines = textwrap::wrap(title, area.width.max(1) as usize);
        for (y, line) in (area.y..=y).rev().zip(lines.iter().rev()) {
            pen.text(area.x + (area.width - width(line)) / 2, y, line, style);
        }
    });
    let rule =
        vec![point(area.x + area.width / 4, y + 2), point(area.right() - area.width / 4, y + 2)];
    pen.add(Item::Line { points: rule, ink: Ink::Collector });
}

/// All in one size, the largest at which they fit.
fn points(pen: &mut Pen, points: &[Bullet]) {
    let area = pen.area;
    let heights = |&(_, letters, lines): &(Role, i32, i32)| {
        points.iter().map(move |it| {
            let columns = (area.width - it.depth * INDENT_COLUMNS) * 10 / letters;
            let count = textwrap::wrap(&it.text, columns.max(1) as usize).len() as i32;
            // The last line needs no room beneath it.
            if lines > 11 { (count * lines + 9) / 10 } else { count }
        })
    };
    let fitting = POINT_SIZES.iter().find(|size| heights(size).sum::<i32>() <= area.height);
    let size = fitting.unwrap_or(&POINT_SIZES[2]);
    let gap = i32::from(heights(size).sum::<i32>() + points.len() as i32 <= area.height);
    let mut y = area.y;
    for (bullet, rows) in points.iter().zip(heights(size)) {
        let indent = bullet.depth * INDENT_COLUMNS;
        let place = Area::new(area.x + indent, y, area.width - indent, rows.min(area.bottom() - y));
        let sign = Area { x: place.x - 3, width: 3, ..place };
        pen.wrapped(sign, size.0, bullet.sign(), Ink::Collector.bold());
        let ink = if bullet.depth > 1 { Ink::Dim } else { Ink::Text };
        pen.wrapped(place, size.0, &bullet.text, ink.into());
        y += rows + gap;
    }
}

fn code(pen: &mut Pen, lines: &[Vec<(String, Style)>]) {
    let (area, end) = (pen.area, ("\n", Style::from(Ink::Text)));
    let runs = lines
        .iter()
        .flat_map(|line| line.iter().map(|(text, style)| (&text[..], *style)).chain([end]));
    pen.prose(area, Role::Code, &runs.collect::<Vec<_>>(), |pen| {
        for (y, line) in (area.y..).zip(lines) {
            line.iter()
                .fold(area.x, |x, (text, style)| pen.text(x, y, &fit(text, area.width), *style));
        }
    });
}

fn plain(line: &[(String, Style)]) -> String {
    line.iter().map(|(text, _)| &text[..]).collect()
}
