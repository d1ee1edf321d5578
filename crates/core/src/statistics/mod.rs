//! The statistics of a blocked experiment: every treatment is measured on the same units.
//!
//! Values are taken to be of the order of 1, and those that agree to twelve decimal places tie.

mod anova;
mod paired;
mod ranks;
mod summary;

pub use anova::{Effect, repeated_measures};
pub use paired::{Paired, holm};
pub use ranks::{Correlation, Friedman};
use statrs::distribution::StudentsT;
pub use summary::Summary;

/// The arithmetic mean; `None` of no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, n), value| (sum + value, n + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The sample standard deviation; `None` of fewer than two values.
pub fn deviation(values: &[f64]) -> Option<f64> {
    let centre = mean(values.iter().copied())?;
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    (values.len() > 1).then(|| (squares / (values.len() - 1) as f64).sqrt())
}

/// Without the rounding errors that would pass for a difference.
pub(crate) fn settled(value: f64) -> f64 {
    (value * 1e12).round() / 1e12
}

fn student(freedom: usize) -> Option<StudentsT> {
    StudentsT::new(0.0, 1.0, freedom as f64).ok()
}
