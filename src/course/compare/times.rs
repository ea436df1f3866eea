//! The times of several runs that did the same work.

use serde::Serialize;

/// In seconds, in order of size.
#[derive(Clone, Default, Serialize)]
pub struct Times(Vec<f64>);

impl Times {
    /// Adds a time. Unlike the mean, the median is not moved by one run that something disturbed.
    pub fn median_with(&mut self, seconds: f64) -> f64 {
        self.0.insert(self.0.partition_point(|&other| other < seconds), seconds);
        let last = self.0.len() - 1;
        self.0[last / 2].midpoint(self.0[last.div_ceil(2)])
    }

    /// The fastest and the slowest. `None` unless there are several.
    pub fn spread(&self) -> Option<[f64; 2]> {
        if let [fastest, .., slowest] = self.0[..] { Some([fastest, slowest]) } else { None }
    }
}
