//! Interval arithmetic on Garter's numbers.

use crate::tree::{Arithmetic, Comparison};
use garter_runtime::abi::Value;

/// Both ends are included.
#[derive(Clone, Copy, PartialEq)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

/// Where a widened range may end. The product of two small numbers still fits.
const SMALL: i64 = (1 << 31) - 1;
const STOPS: [i64; 6] = [Value::MIN_NUMBER, -SMALL, -1, 0, SMALL, Value::MAX_NUMBER];

impl Range {
    pub const EMPTY: Range = Range { low: Value::MAX_NUMBER, high: Value::MIN_NUMBER };
    pub const ALL: Range = Range { low: Value::MIN_NUMBER, high: Value::MAX_NUMBER };
    /// Of a tuple or a string.
    pub const LENGTHS: Range = Range { low: 0, high: u32::MAX as i64 };

    pub fn new(low: i64, high: i64) -> Range {
        if low > high { Range::EMPTY } else { Range { low, high } }
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn contains(self, number: i64) -> bool {
        (self.low..=self.high).contains(&number)
    }

    pub fn join(self, other: Range) -> Range {
        Range::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn meet(self, other: Range) -> Range {
        Range::new(self.low.max(other.low), self.high.min(other.high))
    }

    pub fn without(self, number: i64) -> Range {
        Range::new(
            self.low + i64::from(self.low == number),
            self.high - i64::from(self.high == number),
        )
    }

    pub fn widen(self, other: Range) -> Range {
        let mut wide = self.join(other);
        if !self.is_empty() && wide.low < self.low {
            wide.low = STOPS[STOPS.partition_point(|&stop| stop <= wide.low) - 1];
        }
        if !self.is_empty() && wide.high > self.high {
            wide.high = STOPS[STOPS.partition_point(|&stop| stop < wide.high)];
        }
        wide
    }

    /// The numbers that stand in this order to one of these.
    pub fn those(self, comparison: Comparison) -> Range {
        match comparison {
            _ if self.is_empty() => Range::EMPTY,
            Comparison::Less => Range::new(Range::ALL.low, self.high - 1),
            Comparison::LessOrEqual => Range::new(Range::ALL.low, self.high),
            Comparison::Greater => Range::new(self.low + 1, Range::ALL.high),
            Comparison::GreaterOrEqual => Range::new(self.low, Range::ALL.high),
            Comparison::Same => self,
            Comparison::Different => Range::ALL,
        }
    }

    /// The possible results, and whether the operation can fail.
    pub fn apply(self, operation: Arithmetic, right: Range) -> (Range, bool) {
        if self.is_empty() || right.is_empty() {
            return (Range::EMPTY, true);
        }
        let [a, b, c, d] = [self.low, self.high, right.low, right.high].map(i128::from);
        let corners = |all: [i128; 4]| {
            all.into_iter().fold((all[0], all[0]), |(low, high), one| (low.min(one), high.max(one)))
        };
        let (low, high) = match operation {
            Arithmetic::Add => (a + c, b + d),
            Arithmetic::Subtract => (a - d, b - c),
            Arithmetic::Multiply => corners([a * c, a * d, b * c, b * d]),
            Arithmetic::Divide if !right.contains(0) => corners([a / c, a / d, b / c, b / d]),
            Arithmetic::Divide if a >= 0 && c >= 0 => (0, b),
            Arithmetic::Divide => corners([a, b, -a, -b]),
            Arithmetic::Remainder => {
                let most = (c.abs().max(d.abs()) - 1).max(0);
                (a.clamp(-most, 0), b.clamp(0, most))
            }
        };
        let clamp = |end: i128| end.clamp(Range::ALL.low.into(), Range::ALL.high.into()) as i64;
        let range = Range::new(clamp(low), clamp(high));
        let divides = matches!(operation, Arithmetic::Divide | Arithmetic::Remainder);
        (
            range,
            (low, high) != (range.low.into(), range.high.into()) || divides && right.contains(0),
        )
    }
}
