//! A test's score, and how scores compare.

use std::cmp::Ordering;

/// A test's two factors in its score.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stake {
    /// Multiplies the gain.
    pub criticality: f64,
    /// Divides the gain. Tests of cost zero with any gain come first.
    pub cost: f64,
}

impl Stake {
    /// Test i's stake is made of the items i of both lists.
    pub fn all(criticalities: &[f64], costs: &[f64]) -> Vec<Self> {
        criticalities
            .iter()
            .zip(costs)
            .map(|(&criticality, &cost)| Self { criticality, cost })
            .collect()
    }

    /// The score, if it is positive.
    pub(super) fn score(self, gain: f64) -> Option<Score> {
        let (divisor, flag) = if self.cost == 0.0 { (1.0, FREE) } else { (self.cost, 0) };
        let value = self.criticality * gain / divisor;
        (value > 0.0).then_some(Score(value.to_bits() | flag))
    }
}

/// The bits of a positive number, which sort as it does, with [`FREE`] in place of the sign.
/// Scores equal to 12 significant digits tie.
#[derive(Clone, Copy, Default)]
pub(super) struct Score(u64);

const FREE: u64 = 1 << 63;
/// Numbers further apart than this many representable steps differ in their first 12 digits.
const NEAR: u64 = 1 << 17;

/// A range of scores, a quarter of a doubling wide. Higher scores are never in lower bands.
pub(super) type Band = u16;

impl Score {
    /// Scores that tie share a band.
    #[inline]
    pub fn band(self) -> Band {
        // The offset keeps round numbers, which are common, away from the edges.
        let band = |bits: u64| ((bits + (1 << 40)) >> 50) as Band;
        if band(self.0.saturating_sub(NEAR)) == band(self.0 + NEAR) {
            band(self.0)
        } else {
            band(self.rounded())
        }
    }

    /// Exact but slow, and so kept for scores that are nearly equal.
    #[cold]
    fn rounded(self) -> u64 {
        let value = f64::from_bits(self.0 & !FREE);
        format!("{value:.11e}").parse().unwrap_or(value).to_bits() | self.0 & FREE
    }
}

impl Ord for Score {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if (1..=NEAR).contains(&self.0.abs_diff(other.0)) {
            return self.rounded().cmp(&other.rounded());
        }
        self.0.cmp(&other.0)
    }
}

impl PartialOrd for Score {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Score {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Score {}
