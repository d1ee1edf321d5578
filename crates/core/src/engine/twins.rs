//! Tests with equal rows. They always have the same gain, so their order among themselves is
//! fixed, and only the best of those left need be in the queue. Without this, a change that
//! thousands of tests cover would cost a reset of them all after every pick.

use std::cmp::Reverse;
use std::hash::Hasher;

use rayon::prelude::*;
use rustc_hash::FxHasher;

use super::Gain;
use super::score::{Score, Stake};
use crate::rows::ROWS_AT_ONCE;
use crate::{Rows, TestIndex};

pub(super) struct Twins {
    /// The best test of each set of twins.
    pub leaders: Vec<TestIndex>,
    /// The tests that score zero from the start, in native order.
    pub scoreless: Vec<TestIndex>,
    first_scores: Vec<Score>,
    successors: Vec<Option<TestIndex>>,
}

impl Twins {
    pub fn new<G: Gain>(rows: &Rows<G>, weights: &[G::Weight], stakes: &[Stake]) -> Self {
        let (mut first_scores, mut scoring, mut scoreless) = (Vec::new(), Vec::new(), Vec::new());
        let measure = |(test, stake): (usize, &Stake)| {
            (stake.score(G::gain(rows.row(test), weights)), hash(rows.row(test)))
        };
        let measures: Vec<_> =
            stakes.par_iter().enumerate().with_min_len(ROWS_AT_ONCE).map(measure).collect();
        for (test, (score, hash)) in (0..).zip(measures) {
            first_scores.push(score.unwrap_or_default());
            match score {
                Some(score) => scoring.push((hash, Reverse(score), test)),
                None => scoreless.push(test),
            }
        }
        scoring.par_sort_unstable();
        let identities =
            |test: TestIndex| rows.row(test as usize).iter().map(|item| item.identity());
        let (mut leaders, mut successors) = (Vec::new(), vec![None; stakes.len()]);
        for set in scoring.chunk_by(|a, b| a.0 == b.0 && identities(a.2).eq(identities(b.2))) {
            leaders.push(set[0].2);
            set.windows(2).for_each(|pair| successors[pair[0].2 as usize] = Some(pair[1].2));
        }
        // Rows are fetched faster in the order in which they lie.
        leaders.sort_unstable();
        Self { leaders, scoreless, first_scores, successors }
    }

    /// The score of `test` under the initial weights.
    pub fn first_score(&self, test: TestIndex) -> Score {
        self.first_scores[test as usize]
    }

    /// The twin that ranks next after `test`.
    pub fn next(&self, test: TestIndex) -> Option<TestIndex> {
        self.successors[test as usize]
    }
}

fn hash<G: Gain>(row: &[G]) -> u64 {
    let mut hasher = FxHasher::default();
    row.iter().for_each(|item| hasher.write_u128(item.identity()));
    hasher.finish()
}
