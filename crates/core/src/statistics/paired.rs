//! Two treatments on the same blocks.

use serde::Serialize;
use statrs::distribution::ContinuousCDF;

use super::ranks::{ranks, signed_rank};
use super::{deviation, mean, settled, student};

/// How the first of each pair of values compares with the second.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Paired {
    /// The number of pairs.
    pub n: usize,
    /// The mean of first minus second.
    pub difference: f64,
    /// Its 95% confidence interval, from Student's t; `None` for one pair.
    pub interval: Option<[f64; 2]>,
    /// The pairs in which the first is higher.
    pub wins: usize,
    /// Those in which it is lower.
    pub losses: usize,
    /// Two-sided, from the paired t test; 1 if there is nothing to test.
    pub p: f64,
    /// Two-sided, from Wilcoxon's signed-rank test.
    pub p_wilcoxon: f64,
    /// The matched-pairs rank-biserial correlation: 1 if the first always wins, −1 if it never does.
    pub rank_biserial: f64,
    /// Vargha and Delaney's Â₁₂: the chance that a first value exceeds a second, ties counting half.
    pub a12: f64,
}

impl Paired {
    /// `None` of no pairs.
    pub fn of(pairs: &[[f64; 2]]) -> Option<Self> {
        let differences: Vec<f64> = pairs.iter().map(|[a, b]| settled(a - b)).collect();
        let (n, difference) = (pairs.len(), mean(differences.iter().copied())?);
        let count = n as f64;
        let error = deviation(&differences).map(|it| it / count.sqrt()).zip(student(n - 1));
        let interval = error.map(|(error, t)| {
            [-1.0, 1.0].map(|side| difference + side * error * t.inverse_cdf(0.975))
        });
        let test = error.filter(|_| difference != 0.0);
        let (p_wilcoxon, rank_biserial) = signed_rank(&differences);
        let pooled =
            ranks([0, 1].into_iter().flat_map(|side| pairs.iter().map(move |it| it[side])));
        Some(Self {
            n,
            difference,
            interval,
            wins: differences.iter().filter(|&&it| it > 0.0).count(),
            losses: differences.iter().filter(|&&it| it < 0.0).count(),
            p: test.map_or(1.0, |(error, t)| 2.0 * t.sf(difference.abs() / error)),
            p_wilcoxon,
            rank_biserial,
            a12: (pooled[..n].iter().sum::<f64>() / count - (count + 1.0) / 2.0) / count,
        })
    }

    /// Whether the signed-rank test finds, at this level, a difference in the direction of the mean.
    pub fn ranks_agree(&self, level: f64) -> bool {
        self.p_wilcoxon < level && self.rank_biserial * self.difference > 0.0
    }
}

/// Holm's correction of a family of p values, which holds however they depend on each other.
pub fn holm(family: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut sorted: Vec<(f64, usize)> = family.into_iter().zip(0..).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut corrected, mut highest) = (vec![0.0; sorted.len()], 0.0f64);
    for (place, &(p, index)) in sorted.iter().enumerate() {
        highest = highest.max(p * (sorted.len() - place) as f64);
        corrected[index] = highest.min(1.0);
    }
    corrected
}
