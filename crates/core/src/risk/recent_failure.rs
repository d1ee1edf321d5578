//! `recent-failure`: the best one-line rule for a history.

use super::order::stakes;
use crate::engine::{Feedback, Greedy};
use crate::history::Experience;
use crate::{Ranking, Rows, Suite, TestIndex};

/// Added to every rate, so that tests which never failed follow cheapest first.
const LEAST_RATE: f64 = 1e-9;

/// [`super::rank_by_recent_failure`], with the suite's history already summed up.
pub(crate) fn rank_by_failure_rate(suite: &Suite, experience: &Experience) -> Ranking<'static> {
    let tests = 0..suite.tests.len() as TestIndex;
    let rates =
        tests.clone().map(|test| experience.track(test).failure_rate + LEAST_RATE).collect();
    let own: Rows = tests.map(|test| [test]).collect();
    let stakes = stakes(suite, &vec![1.0; suite.tests.len()]);
    let order = Greedy::<u32>::new(own, rates, stakes, Feedback::Total);
    Ranking::of_all(suite, order)
}
