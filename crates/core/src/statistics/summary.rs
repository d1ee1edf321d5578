//! What a box plot shows of a sample.

use serde::Serialize;

use super::{deviation, mean};

/// Whiskers reach this many times the box's height beyond it (Tukey).
const REACH: f64 = 1.5;

/// The centre and spread of a sample.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Summary {
    /// The number of values.
    pub n: usize,
    /// Their mean.
    pub mean: f64,
    /// Their sample standard deviation.
    pub deviation: Option<f64>,
    /// The lower quartile, median and upper quartile, interpolated as R and NumPy do by default.
    pub quartiles: [f64; 3],
    /// The lowest and highest values that are no outliers.
    pub whiskers: [f64; 2],
    /// Ascending.
    pub outliers: Vec<f64>,
}

impl Summary {
    /// `None` of no values.
    pub fn of(mut values: Vec<f64>) -> Option<Self> {
        let mean = mean(values.iter().copied())?;
        values.sort_by(f64::total_cmp);
        let quartiles = [0.25, 0.5, 0.75].map(|share| {
            let place = share * (values.len() - 1) as f64;
            let (below, above) = (values[place.floor() as usize], values[place.ceil() as usize]);
            below + (above - below) * place.fract()
        });
        let [lower, _, upper] = quartiles;
        let fences = lower - REACH * (upper - lower)..=upper + REACH * (upper - lower);
        let (within, outliers): (Vec<f64>, Vec<f64>) =
            values.iter().partition(|value| fences.contains(value));
        let whiskers = [within.first()?.min(lower), within.last()?.max(upper)];
        Some(Self {
            n: values.len(),
            mean,
            deviation: deviation(&values),
            quartiles,
            whiskers,
            outliers,
        })
    }
}
