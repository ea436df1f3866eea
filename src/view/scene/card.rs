//! Slides that have no heap: a title, some points, lines of code, or a chart.

use super::pen::{Pen, fit, width};
use super::quiz::Print;
use super::{Area, Chart, Ink, Item, Quiz, Role, Style, chart, point};

/// A picture's sizes for points, the largest first, each with the columns that ten letters take and
/// the rows that ten lines take.
const POINT_SIZES: [(Role, i32, i32); 3] =
    [(Role::Point, 16, 18), (Role::Sentence, 12, 14), (Role::Label, 10, 11)];
const INDENT_COLUMNS: i32 = 5;
/// With its rule.
const HEADING_ROWS: i32 = 4;
const CHART_ROWS: i32 = 13;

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
    /// As in `2.`, in place of the bullet.
    pub number: Option<String>,
    /// What is between backticks is code, and what is between pairs of stars is bold.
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
                        plain(&it.runs())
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
            // In a picture, the body's letters are larger than the grid's too.
            let spare = page.height - HEADING_ROWS - 1 - self.fewest_rows() * 4 / 3;
            let has_room = is_roomy && quiz.rows(page.width, Print::Large) < spare;
            let print = if has_room { Print::Large } else { Print::Small };
            let beneath;
            (page, beneath) = page.split_bottom(quiz.rows(page.width, print) + i32::from(is_roomy));
            quiz.draw(&mut Pen::new(pen.scene, beneath), print);
            pen.area.height = page.bottom() - pen.area.y;
        }
        let is_tight = page.height <= HEADING_ROWS + self.fewest_rows();
        let (top, body) = page.split_top(if is_tight { 1 } else { HEADING_ROWS - 1 });
        let body = body.split_top(1 + i32::from(is_roomy && !is_tight)).1;
        match &self.body {
            Body::Nothing => return title(pen, &self.heading),
            Body::Points(all) => points(&mut Pen::new(pen.scene, body), all),
            Body::Code(lines) => code(&mut Pen::new(pen.scene, body), lines),
            Body::Chart(chart) => chart::draw(&mut Pen::new(pen.scene, body), chart),
        }
        pen.wrapped(
            top.split_top((!is_tight).into()).1,
            Role::Heading,
            &self.heading,
            Ink::Title.bold(),
        );
        let rule = vec![point(page.x, top.bottom()), point(page.right() - 1, top.bottom())];
        pen.add(Item::Line { points: rule, ink: Ink::Collector });
    }

    fn fewest_rows(&self) -> i32 {
        match &self.body {
            Body::Nothing => 0,
            Body::Points(points) => points.len() as i32,
            Body::Code(lines) => lines.len() as i32,
            Body::Chart(_) => CHART_ROWS,
        }
    }
}

impl Bullet {
    fn sign(&self) -> String {
        let bullet = ["", "• ", "– "][self.depth.min(2) as usize];
        self.number.as_ref().map_or(bullet.into(), |number| format!("{number} "))
    }

    fn runs(&self) -> Vec<(String, Style)> {
        let usual = Style::from(if self.depth > 1 { Ink::Dim } else { Ink::Text });
        let mut runs = Vec::new();
        for (is_code, text) in marked(&self.text, "`") {
            let parts = if is_code { vec![(false, text)] } else { marked(text, "**") };
            let ink = if is_code { Ink::Function } else { usual.ink };
            runs.extend(
                parts.into_iter().map(|(bold, text)| (text.into(), Style { ink, bold, ..usual })),
            );
        }
        runs
    }
}

/// The pieces of `text`, each with whether it lies between two of `mark`. Marks that do not pair up stay.
fn marked<'a>(text: &'a str, mark: &str) -> Vec<(bool, &'a str)> {
    if text.matches(mark).count() % 2 == 1 {
        return vec![(false, text)];
    }
    [false, true].into_iter().cycle().zip(text.split(mark)).collect()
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
        let sign = Area { x: place.x - 4, width: 4, ..place };
        pen.wrapped(sign, size.0, &bullet.sign(), Ink::Collector.bold());
        let runs = bullet.runs();
        let borrowed: Vec<_> = runs.iter().map(|(text, style)| (&text[..], *style)).collect();
        Pen::new(pen.scene, place).prose(place, size.0, &borrowed, |pen| {
            pen.paragraph(place.x, place.y, &plain(&runs), Ink::Text);
        });
        y += rows + gap;
    }
}

fn code(pen: &mut Pen, lines: &[Vec<(String, Style)>]) {
    let (area, end) = (pen.area, ("\n", Style::from(Ink::Text)));
    let runs = lines
        .iter()
        .flat_map(|line| line.iter().map(|(text, style)| (&text[..], *style)).chain([end]));
    pen.prose(area, Role::Code, &runs.collect::<Vec<_>>(), |pen| {
        let is_cut = lines.len() as i32 > area.height;
        let shown = area.split_bottom(is_cut.into()).0;
        if is_cut {
            let hidden = lines.len() as i32 - shown.height;
            pen.text(
                area.x,
                shown.bottom(),
                &format!("… {hidden} more lines need a taller window"),
                Ink::Dim,
            );
        }
        for (y, line) in (shown.y..shown.bottom()).zip(lines) {
            line.iter()
                .fold(area.x, |x, (text, style)| pen.text(x, y, &fit(text, area.width), *style));
        }
    });
}

fn plain(line: &[(String, Style)]) -> String {
    line.iter().map(|(text, _)| &text[..]).collect()
}
