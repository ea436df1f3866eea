//! A comparison as charts: its cost against the heap's size, and live words over time.

use super::{Comparison, MULTIPLES, Point, Row};
use crate::debugger::Debugger;
use crate::system::failure::Result;
use crate::system::text::counted;
use crate::view::scene::{Axis, Chart, Form, Reading, Series, Unit, View};
use garter_tracer::Budget;

impl Comparison {
    pub fn cost_chart(&self) -> Chart {
        let (what, y, how) = match self.runs {
            Some(runs) => (
                "Time",
                Axis { title: "total time (ms)".into(), unit: Unit::Milliseconds },
                match runs {
                    1 => "Each point is one run.".into(),
                    _ => format!(
                        "Medians of {runs} runs, with bars from the fastest to the slowest."
                    ),
                },
            ),
            None => (
                "Work",
                Axis { title: "words marked and moved".into(), unit: Unit::Words },
                match self.ever_collects() {
                    true => {
                        "It is too quick to time, so this is counted work, the same in every run."
                    }
                    false => "In these heaps the program never collects.",
                }
                .into(),
            ),
        };
        let smallest = counted(self.smallest_heap_words, "word");
        Chart {
            title: format!("{what} against heap size: {}", self.program),
            note: how + &self.absences(),
            x: Axis {
                title: format!("heap size, as a multiple of the smallest ({smallest})"),
                unit: Unit::Multiples,
            },
            y,
            series: self.rows.iter().map(|row| self.series(row)).collect(),
            collections: Vec::new(),
        }
    }

    /// Of the run in the table's row for the program's own collector, or else the first that works.
    pub fn live_words_chart(&self) -> Result<Chart> {
        let works = |row: &&Row| row.cost.is_some();
        let own = self.rows.iter().filter(works).find(|row| row.is_programs_own);
        let row = own.or(self.rows.iter().find(works)).unwrap_or(&self.rows[0]);
        let mut debugger =
            Debugger::launch(row.recipe.clone(), Budget::default(), View::default())?;
        let chart = debugger.live_words_chart()?;
        let heap = match row.recipe.flags.fixed_heap() {
            Some(words) => format!("a heap of {}", counted(words, "word")),
            None => "a growing heap".into(),
        };
        Ok(Chart {
            title: format!("{}: {}", chart.title, self.program),
            note: format!("Under {}, in {heap}. {}", row.collector, chart.note),
            ..chart
        })
    }

    fn series(&self, row: &Row) -> Series {
        let milliseconds = |seconds| seconds * 1e3;
        let reading = |(point, multiple): (&Point, f64)| Reading {
            // A heap is a whole number of words, so a small one is not quite the multiple that was asked for.
            x: match self.smallest_heap_words {
                0 => multiple,
                smallest => point.heap_words as f64 / smallest as f64,
            },
            y: match self.runs {
                Some(_) => point.total_seconds.map(milliseconds),
                None => point.work_words.map(|words| words as f64),
            },
            spread: point.times.spread().map(|ends| ends.map(milliseconds)),
        };
        let readings = row.curve.iter().zip(MULTIPLES).map(reading).collect();
        Series { name: row.collector.clone(), form: Form::Points, readings }
    }

    /// Says why lines lack points.
    fn absences(&self) -> String {
        let lacks_points = |row: &&Row| row.curve.iter().any(|it| it.total_seconds.is_none());
        let need = |row: &Row| match row.smallest_heap_words {
            Some(words) => format!("{} needs {}", row.collector, counted(words, "word")),
            None => format!("{} works in none", row.collector),
        };
        let needs: Vec<_> = self.rows.iter().filter(lacks_points).map(need).collect();
        match needs.is_empty() {
            true => String::new(),
            false => format!(" Heaps that are too small are left out: {}.", needs.join(", ")),
        }
    }
}
