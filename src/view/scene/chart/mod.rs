//! A chart as data, and in words. `layout.rs` turns it into a [`Plot`], which the painters draw.

mod layout;
mod plot;
mod scale;

pub use layout::draw;
pub use plot::*;

use super::pen::Pen;
use super::{Scene, Size};
use crate::system::text::{counted, grouped, harmless};

#[derive(Clone, Debug)]
pub struct Chart {
    pub title: String,
    /// A sentence or two on how it was measured.
    pub note: String,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    /// Where each begins and ends along `x`.
    pub collections: Vec<[f64; 2]>,
}

#[derive(Clone, Debug)]
pub struct Axis {
    pub title: String,
    pub unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Words,
    Steps,
    Milliseconds,
    Multiples,
}

#[derive(Clone, Debug)]
pub struct Series {
    pub name: String,
    pub form: Form,
    /// In order of `x`.
    pub readings: Vec<Reading>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A few readings, each with a marker.
    Points,
    Line,
    /// A line, filled down to zero.
    Filled,
}

/// No number in it is negative.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub x: f64,
    /// `None` where there was nothing to measure. The line breaks there.
    pub y: Option<f64>,
    /// The least and the most, if it was measured several times.
    pub spread: Option<[f64; 2]>,
}

impl Chart {
    /// What it shows, for those who cannot see it.
    pub fn words(&self) -> String {
        let series: Vec<_> = self.series.iter().map(|series| self.course_of(series)).collect();
        let title = if self.title.is_empty() { String::new() } else { format!("{}. ", self.title) };
        harmless(format!("{title}{}. {}", series.join("; "), self.note).trim_end())
    }

    /// Where it starts and ends, and its peak if that lies between.
    fn course_of(&self, series: &Series) -> String {
        let known: Vec<_> = series.readings.iter().filter_map(|it| Some((it.x, it.y?))).collect();
        let said = |(x, y)| format!("{} at {}", self.y.unit.amount(y), self.x.unit.amount(x));
        let course = match known[..] {
            [] => "has no readings".into(),
            [only] => format!("is {}", said(only)),
            [first, .., last] => {
                let peak =
                    known.iter().fold(first, |peak, &it| if it.1 > peak.1 { it } else { peak });
                let by_way_of = match peak.1 > first.1.max(last.1) {
                    true => format!(", through a peak of {},", said(peak)),
                    false => String::new(),
                };
                format!("goes from {}{by_way_of} to {}", said(first), said(last))
            }
        };
        format!("“{}” {course}", series.name)
    }
}

/// Charts by themselves, one below another, each of the given size.
pub fn sheet(charts: &[Chart], each: Size) -> Scene {
    let mut scene = Scene::new(Size { rows: each.rows * charts.len() as u16, ..each });
    let mut rest = scene.size.area();
    for chart in charts {
        let area;
        (area, rest) = rest.split_top(each.rows.into());
        draw(&mut Pen::new(&mut scene, area.inset(1, 0).split_bottom(1).0), chart);
    }
    scene.words = charts.iter().map(Chart::words).collect::<Vec<_>>().join("\n");
    scene
}

impl Unit {
    fn amount(self, value: f64) -> String {
        match self {
            Unit::Words => counted(value as u64, "word"),
            Unit::Steps => format!("step {}", grouped(value as u64)),
            Unit::Milliseconds => format!("{value:.1} ms"),
            Unit::Multiples => format!("{}×", (value * 100.0).round() / 100.0),
        }
    }
}
