//! Tests that use only the order of values, and so assume no shape of distribution.

use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF, Normal};

use super::{mean, settled, student};

/// Up to this many differences, the signed-rank test counts every case.
const MOST_EXACT: usize = 50;

/// From 1; tied values share the mean of their ranks.
pub(super) fn ranks(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut sorted: Vec<(f64, usize)> = values.into_iter().map(settled).zip(0..).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut ranks, mut below) = (vec![0.0; sorted.len()], 0);
    for tied in sorted.chunk_by(|a, b| a.0 == b.0) {
        let rank = below as f64 + (tied.len() + 1) as f64 / 2.0;
        tied.iter().for_each(|&(_, index)| ranks[index] = rank);
        below += tied.len();
    }
    ranks
}

/// Wilcoxon's signed-rank test: its two-sided p, and the rank-biserial correlation. Differences of
/// zero are dropped.
pub(super) fn signed_rank(differences: &[f64]) -> (f64, f64) {
    let signed: Vec<f64> = differences.iter().copied().filter(|&it| it != 0.0).collect();
    if signed.is_empty() {
        return (1.0, 0.0);
    }
    let ranks = ranks(signed.iter().map(|it| it.abs()));
    let total: f64 = ranks.iter().sum();
    let positive: f64 = ranks.iter().zip(&signed).filter(|it| *it.1 > 0.0).map(|it| it.0).sum();
    let smaller = positive.min(total - positive);
    let tail = if ranks.len() <= MOST_EXACT {
        chance_of_at_most(&ranks, smaller)
    } else {
        let variance = ranks.iter().map(|rank| rank * rank).sum::<f64>() / 4.0;
        Normal::standard().cdf((smaller - total / 2.0) / variance.sqrt())
    };
    ((2.0 * tail).min(1.0), 2.0 * positive / total - 1.0)
}

/// The chance that the ranks which win the toss of a coin sum to at most `limit`.
fn chance_of_at_most(ranks: &[f64], limit: f64) -> f64 {
    let doubled = |rank: f64| (2.0 * rank) as usize;
    let mut ways = vec![0.0; doubled(limit) + 1];
    ways[0] = 1.0;
    for rank in ranks.iter().copied().map(doubled) {
        (rank..ways.len()).rev().for_each(|sum| ways[sum] += ways[sum - rank]);
    }
    ways.iter().sum::<f64>() / 2f64.powi(ranks.len() as i32)
}

/// Friedman's test that treatments rank alike within blocks, corrected for ties.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Friedman {
    /// The statistic.
    pub chi_squared: f64,
    /// Its degrees of freedom.
    pub freedom: usize,
    /// From the χ² distribution.
    pub p: f64,
    /// Kendall's W: 1 if every block ranks the treatments the same way.
    pub concordance: f64,
}

impl Friedman {
    /// `None` for fewer than two blocks, or if all treatments tie in all of them.
    pub fn of(blocks: &[Vec<f64>]) -> Option<Self> {
        let treatments = blocks.get(1)?.len();
        let (freedom, middle) = (treatments.checked_sub(1)?, (treatments + 1) as f64 / 2.0);
        let (mut sums, mut squares) = (vec![0.0; treatments], 0.0);
        for block in blocks {
            for (sum, rank) in sums.iter_mut().zip(ranks(block.iter().copied())) {
                *sum += rank - middle;
                squares += (rank - middle).powi(2);
            }
        }
        let between: f64 = sums.iter().map(|sum| sum * sum).sum();
        let chi_squared = (squares > 0.0).then(|| freedom as f64 * between / squares)?;
        let p = ChiSquared::new(freedom as f64).ok()?.sf(chi_squared);
        Some(Self {
            chi_squared,
            freedom,
            p,
            concordance: chi_squared / (blocks.len() * freedom) as f64,
        })
    }
}

/// Spearman's correlation within groups: what merely sets one group apart does not count.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Correlation {
    /// The number of points.
    pub n: usize,
    /// From −1 to 1.
    pub rho: f64,
    /// Two-sided, from Student's t.
    pub p: f64,
}

impl Correlation {
    /// `None` if a variable is constant within every group, or there are too few points.
    pub fn within(groups: &[Vec<[f64; 2]>]) -> Option<Self> {
        let [x, y] = [0, 1].map(|axis| {
            let mut centred = ranks(groups.iter().flatten().map(|point| point[axis]));
            let mut rest = centred.as_mut_slice();
            for group in groups {
                let own;
                (own, rest) = rest.split_at_mut(group.len());
                let centre = mean(own.iter().copied()).unwrap_or_default();
                own.iter_mut().for_each(|rank| *rank -= centre);
            }
            centred
        });
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let scale = (dot(&x, &x) * dot(&y, &y)).sqrt();
        let rho = (scale > 0.0).then(|| (dot(&x, &y) / scale).clamp(-1.0, 1.0))?;
        let freedom = x.len().checked_sub(groups.iter().filter(|it| !it.is_empty()).count() + 1)?;
        let t = rho.abs() * (freedom as f64 / (1.0 - rho * rho)).sqrt();
        Some(Self { n: x.len(), rho, p: 2.0 * student(freedom)?.sf(t) })
    }
}
