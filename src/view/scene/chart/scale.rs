//! Chooses round numbers for an axis, such that each falls on a whole cell.

use super::{Ruler, Unit};
use crate::system::text::grouped;
use crate::view::scene::pen::width;

/// More ticks than this would crowd the axis.
const MOST_TICKS: i32 = 8;

#[derive(Clone, Copy)]
pub struct Scale {
    unit: Unit,
    /// The value at the origin.
    first: f64,
    /// From one tick to the next, as a value and in cells.
    step: f64,
    step_cells: i32,
    cells: i32,
}

impl Scale {
    /// For an axis that goes up from zero.
    pub fn up(unit: Unit, most: f64, rows: i32) -> Scale {
        Scale::choose(unit, [0.0, most], rows, |_| 2)
    }

    pub fn across(unit: Unit, range: [f64; 2], columns: i32) -> Scale {
        Scale::choose(unit, range, columns, |scale| scale.label_columns() + 2)
    }

    /// Of the round steps that leave room for the labels, the one that spreads the values widest.
    fn choose(
        unit: Unit,
        [least, most]: [f64; 2],
        cells: i32,
        room: impl Fn(&Scale) -> i32,
    ) -> Scale {
        let most = most.max(least + 1.0);
        let power = 10f64.powi((most - least).log10().floor() as i32 - 1);
        let is_counted = matches!(unit, Unit::Words | Unit::Steps);
        let with_step = |step: f64| {
            let first = (least / step).floor() * step;
            let step_cells = (f64::from(cells) * step / (most - first)) as i32;
            Scale { unit, first, step, step_cells, cells }
        };
        // A few ticks more are worth a little empty space.
        let merit = |scale: &Scale| {
            let ticks = (cells / scale.step_cells).min(5);
            (scale.place(most) - scale.place(least)) / cells as f32 + 0.06 * ticks as f32
        };
        let steps = [1.0, 2.0, 2.5, 5.0, 10.0, 20.0, 25.0, 50.0, 100.0].map(|round| round * power);
        let steps = steps.into_iter().filter(|step| !is_counted || step.fract() == 0.0);
        steps
            .map(with_step)
            .filter(|it| it.step_cells > cells / (MOST_TICKS + 1) && it.step_cells >= room(it))
            .max_by(|a, b| merit(a).total_cmp(&merit(b)))
            .unwrap_or(Scale { unit, first: least, step: most - least, step_cells: cells, cells })
    }

    /// In cells from the origin.
    pub fn place(&self, value: f64) -> f32 {
        ((value - self.first) / self.step * f64::from(self.step_cells)) as f32
    }

    pub fn ruler(&self) -> Ruler {
        let tick = |index: i32| {
            (index * self.step_cells, self.label(self.first + f64::from(index) * self.step))
        };
        Ruler { cells: self.cells, ticks: (0..=self.cells / self.step_cells).map(tick).collect() }
    }

    pub fn label_columns(&self) -> i32 {
        self.ruler().ticks.iter().map(|(_, label)| width(label)).max().unwrap_or(0)
    }

    fn label(&self, value: f64) -> String {
        let number = |value: f64| match (value * 1000.0).round() / 1000.0 {
            whole if whole.fract() == 0.0 => grouped(whole as u64),
            fraction => fraction.to_string(),
        };
        match self.unit {
            Unit::Multiples => format!("{}×", number(value)),
            _ if value > 0.0 && self.step >= 250_000.0 => format!("{} M", number(value / 1e6)),
            _ => number(value),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_is_on_the_axis_and_no_labels_touch() {
        for most in (0..60).map(|power| 1.5f64.powi(power).floor() - 1.0) {
            for (least, columns) in [(0.0, 40), (0.0, 57), ((most * 0.9).floor(), 100)] {
                let scale = Scale::across(Unit::Steps, [least, most], columns);
                assert!(scale.place(least) >= 0.0 && scale.place(most) <= columns as f32);
                for pair in scale.ruler().ticks.windows(2) {
                    assert!(pair[1].0 - pair[0].0 > width(&pair[1].1), "{pair:?}");
                    assert_ne!(pair[0].1, pair[1].1);
                }
            }
        }
    }

    #[test]
    fn ticks_are_round() {
        let labels = |most| {
            let ticks = Scale::up(Unit::Words, most, 16).ruler().ticks;
            ticks.into_iter().map(|(_, label)| label).collect::<Vec<_>>()
        };
        assert_eq!(
            labels(1987.0),
            ["0", "250", "500", "750", "1,000", "1,250", "1,500", "1,750", "2,000"]
        );
        assert_eq!(labels(3.0), ["0", "1", "2", "3"]);
    }
}
