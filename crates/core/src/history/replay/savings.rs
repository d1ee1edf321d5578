//! The waits of each technique over a history's failing runs.

use super::{Replay, Wait};
use crate::risk::median;
use crate::{RankError, Suite, Technique};

/// The techniques that need nothing but a history.
pub const TECHNIQUES: [Technique; 6] = [
    Technique::Risk,
    Technique::RecentFailure,
    Technique::Fastest,
    Technique::Native,
    Technique::Random,
    Technique::Oracle,
];

/// One technique's waits, of which there is at least one.
#[derive(Debug, Clone, PartialEq)]
pub struct Savings {
    /// The technique.
    pub technique: Technique,
    waits: Vec<Wait>,
}

/// The savings of each of `techniques`; none if no run failed.
pub fn compare(
    suite: &Suite,
    techniques: &[Technique],
    seed: u64,
) -> Result<Vec<Savings>, RankError> {
    let mut all: Vec<Savings> =
        techniques.iter().map(|&technique| Savings { technique, waits: Vec::new() }).collect();
    for moment in Replay::new(suite).filter(|moment| moment.has_failure()) {
        for savings in &mut all {
            savings.waits.extend(moment.wait(&moment.order(savings.technique, seed)?));
        }
    }
    all.retain(|savings| !savings.waits.is_empty());
    Ok(all)
}

impl Savings {
    /// The number of failing runs.
    pub fn runs(&self) -> usize {
        self.waits.len()
    }

    /// The mean of `measure` over them.
    pub fn mean(&self, measure: impl Fn(&Wait) -> f64) -> f64 {
        self.waits.iter().map(measure).sum::<f64>() / self.runs() as f64
    }

    /// The median wait.
    pub fn median_seconds(&self) -> f64 {
        median(self.waits.iter().map(|wait| wait.seconds)).unwrap_or_default()
    }

    /// The mean APFDc of the runs in which no failing test had failed before.
    pub fn first_failures_apfdc(&self) -> Option<f64> {
        let share = self.mean(|wait| f64::from(wait.is_first_ever));
        (share > 0.0).then(|| self.mean(|wait| f64::from(wait.is_first_ever) * wait.apfdc) / share)
    }

    /// The corners of [`Self::caught_within`], from a budget of 0 to 1.
    pub fn caught_curve(&self) -> Vec<[f64; 2]> {
        let mut budgets: Vec<f64> = self.waits.iter().map(|wait| wait.share).collect();
        budgets.sort_by(f64::total_cmp);
        let share = |runs: usize| runs as f64 / self.runs() as f64;
        let step = |(before, budget)| [[budget, share(before)], [budget, share(before + 1)]];
        let steps = budgets.into_iter().enumerate().flat_map(step);
        [[0.0, 0.0]].into_iter().chain(steps).chain([[1.0, 1.0]]).collect()
    }

    /// The share of the runs that showed a failure within `budget`, a share of their own time.
    pub fn caught_within(&self, budget: f64) -> f64 {
        self.mean(|wait| f64::from(wait.share <= budget))
    }
}
