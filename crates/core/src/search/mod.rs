//! `best-ce` and `oracle`: searches for the order that scores highest on a metric.
//!
//! Both start from the greedy order. A short exact search settles easy problems; for the others,
//! local search improves the order, and a longer exact search tries to prove it optimal.

mod exact;
mod local;
mod problem;
mod sequence;
mod targets;

use problem::Problem;
use sequence::Sequence;

use crate::{Change, Missing, Order, Rows, Suite, TestIndex};

/// What each search may spend: steps, not seconds, so that a seed gives one answer on any machine.
const EFFORT: usize = 250_000_000;

pub(crate) fn best_ce(suite: &Suite, seed: u64) -> Result<Order, Missing> {
    let coverage = suite.coverage_at(suite.finest_level())?;
    Ok(solve(&Problem::new(&coverage, |_| 1.0, suite.costs(), 1.0), suite, seed))
}

pub(crate) fn oracle(suite: &Suite, change: Option<&Change>, seed: u64) -> Result<Order, Missing> {
    let faults = suite.revealed_faults(change, None)?;
    if faults.is_empty() {
        return Err(Missing::Faults);
    }
    let mut revealed = vec![Vec::new(); suite.tests.len()];
    for (index, weighed) in (0..).zip(&faults) {
        weighed.fault.tests.iter().for_each(|&test| revealed[test as usize].push(index));
    }
    let problem =
        Problem::new(&Rows::from_iter(revealed), |fault| faults[fault].cost, suite.costs(), 0.5);
    Ok(solve(&problem, suite, seed))
}

fn solve(problem: &Problem, suite: &Suite, seed: u64) -> Order {
    let alike = vec![1.0; suite.tests.len()];
    let greedy = problem.greedy(&alike);
    let mut start = Sequence::new(problem, greedy.iter().copied());
    // The thesis's greedy order, which weighs criticality, can happen to be the better start.
    let criticalities = suite.criticalities();
    if criticalities != alike {
        let weighted = Sequence::new(problem, problem.greedy(&criticalities));
        if weighted.loss(problem) < start.loss(problem) {
            start = weighted;
        }
    }
    let (best, is_proven) = match exact::solve(problem, start, EFFORT / 20) {
        (found, false) => {
            exact::solve(problem, local::improve(problem, found, &greedy, seed), EFFORT)
        }
        proven => proven,
    };
    // Tests that find nothing new cannot alter the metric, and keep their greedy order.
    let mut is_placed = vec![false; greedy.len()];
    let is_new = |&test: &TestIndex| !std::mem::replace(&mut is_placed[test as usize], true);
    Order {
        tests: best.tests().chain(greedy).filter(is_new).collect(),
        proven_optimal: Some(is_proven),
    }
}
