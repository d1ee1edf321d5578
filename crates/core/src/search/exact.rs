//! Branch and bound over the sets of targets that are still to be found.

use std::mem::replace;

use rustc_hash::FxHashMap;

use super::problem::{Problem, TOLERANCE};
use super::sequence::Sequence;
use super::targets::Targets;
use crate::TestIndex;

/// With at most this many tests worth running, the search always runs to its end.
const SMALL: usize = 16;
/// Bounds the recursion. Deeper searches could not finish anyway.
const DEEPEST: usize = 500;

/// The best sequence that it finds, starting from `known`, and whether none is better. Unless the
/// problem is small, it gives up after `effort` steps.
pub(super) fn solve(problem: &Problem, known: Sequence, effort: usize) -> (Sequence, bool) {
    let mut search = Search {
        problem,
        best_loss: known.loss(problem),
        best: known.tests().collect(),
        path: Vec::new(),
        reached: FxHashMap::default(),
        effort_left: effort,
        prices: vec![f64::INFINITY; problem.weights.len()],
        least_costs: vec![f64::INFINITY; problem.weights.len()],
    };
    let start = |(test, &cost)| Move { test, cost, gain: 0.0, gain_if_sooner: 0.0 };
    let moves: Vec<Move> = (0..).zip(&problem.costs).map(start).collect();
    let is_proven = search.visit(&Targets::all(problem.weights.len()), &moves, 0.0).is_some();
    (Sequence::new(problem, search.best), is_proven)
}

/// A test that could run next, and the weight that it would find.
#[derive(Clone, Copy)]
struct Move {
    test: TestIndex,
    cost: f64,
    gain: f64,
    /// What it would have found one step earlier.
    gain_if_sooner: f64,
}

/// The methods that return an `Option` give `None` when the effort has run out.
struct Search<'a> {
    problem: &'a Problem,
    best: Vec<TestIndex>,
    best_loss: f64,
    path: Vec<Move>,
    /// The least loss with which each set has been reached.
    reached: FxHashMap<Targets, f64>,
    effort_left: usize,
    /// For each open target, the least cost per weight among the tests that find it.
    prices: Vec<f64>,
    /// For each open target, the least cost among the tests that find it.
    least_costs: Vec<f64>,
}

impl Search<'_> {
    fn visit(&mut self, open: &Targets, earlier: &[Move], loss: f64) -> Option<()> {
        let moves = self.moves(open, earlier)?;
        let (left, bound) = self.lower_bound(open)?;
        if loss + bound >= self.best_loss * (1.0 - TOLERANCE) {
            return Some(());
        }
        if moves.is_empty() {
            self.best = self.path.iter().map(|step| step.test).collect();
            self.best_loss = loss;
            return Some(());
        }
        let (moves, rests): (Vec<Move>, Vec<Targets>) =
            self.undominated(open, moves)?.into_iter().unzip();
        if self.path.is_empty() && moves.len() <= SMALL {
            self.effort_left = usize::MAX;
        }
        for (&next, rest) in moves.iter().zip(rests) {
            let loss = loss + self.problem.step_loss(next.test, next.gain, left);
            let is_known = self.reached.get(&rest).is_some_and(|&known| known <= loss);
            if !is_known && !self.is_better_swapped(next, left) {
                (self.path.len() < DEEPEST).then_some(())?;
                self.path.push(next);
                self.visit(&rest, &moves, loss)?;
                self.path.pop();
                self.reached.insert(rest, loss);
            }
            // Nothing is gained by holding back a test that is free.
            if next.cost == 0.0 {
                break;
            }
        }
        Some(())
    }

    /// The tests that still find something. Notes their prices for [`Self::lower_bound`].
    fn moves(&mut self, open: &Targets, earlier: &[Move]) -> Option<Vec<Move>> {
        let problem = self.problem;
        let mut moves = Vec::new();
        for &Move { test, cost, gain: gain_if_sooner, .. } in earlier {
            self.spend(2 * problem.rows.row(test as usize).len())?;
            let found = problem.targets(test).filter(|&target| open.has(target));
            let gain: f64 = found.clone().map(|target| problem.weights[target]).sum();
            if gain > 0.0 {
                for target in found {
                    self.prices[target] = self.prices[target].min(cost / gain);
                    self.least_costs[target] = self.least_costs[target].min(cost);
                }
                moves.push(Move { test, cost, gain, gain_if_sooner });
            }
        }
        Some(moves)
    }

    /// The open weight, and a loss that no way of finding it can beat: as if each target could be
    /// bought alone at its best price, the cheapest first.
    fn lower_bound(&mut self, open: &Targets) -> Option<(f64, f64)> {
        let Problem { weights, delay, .. } = self.problem;
        self.spend(8 * weights.len())?;
        let mut targets: Vec<usize> =
            (0..weights.len()).filter(|&target| open.has(target)).collect();
        targets.sort_unstable_by(|&a, &b| self.prices[a].total_cmp(&self.prices[b]));
        let (mut left, mut time, mut bound) = (0.0, 0.0, 0.0);
        for target in targets {
            let weight = weights[target];
            let length = weight * replace(&mut self.prices[target], f64::INFINITY);
            let wait = (delay - 0.5) * replace(&mut self.least_costs[target], f64::INFINITY);
            bound += weight * (time + length / 2.0 + wait);
            time += length;
            left += weight;
        }
        Some((left, bound))
    }

    /// The moves for which no other finds as much for as little, each with the targets that it
    /// leaves open; the most weight per cost first.
    fn undominated(
        &mut self,
        open: &Targets,
        mut moves: Vec<Move>,
    ) -> Option<Vec<(Move, Targets)>> {
        moves.sort_by(|a, b| a.cost.total_cmp(&b.cost).then(b.gain.total_cmp(&a.gain)));
        let mut kept: Vec<(Move, Targets)> = Vec::new();
        for next in moves {
            self.spend(20 + self.problem.weights.len() / 8 + kept.len())?;
            let rest = open.without(self.problem.targets(next.test));
            if !kept.iter().any(|(_, other)| other.is_within(&rest)) {
                kept.push((next, rest));
            }
        }
        kept.sort_by(|(a, _), (b, _)| (a.cost / a.gain).total_cmp(&(b.cost / b.gain)));
        Some(kept)
    }

    /// Whether `next` had better run before the last step, so that this path cannot be the best.
    fn is_better_swapped(&self, next: Move, left: f64) -> bool {
        self.path.last().is_some_and(|last| {
            let (whole, both) = (left + last.gain, last.gain + next.gain);
            let loss = |first, gain, second| {
                self.problem.step_loss(first, gain, whole)
                    + self.problem.step_loss(second, both - gain, whole - gain)
            };
            let swapped = loss(next.test, next.gain_if_sooner, last.test);
            swapped < loss(last.test, last.gain, next.test) - self.best_loss * TOLERANCE
        })
    }

    fn spend(&mut self, effort: usize) -> Option<()> {
        self.effort_left.checked_sub(effort).map(|left| self.effort_left = left)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rows;
    use crate::random::Random;

    /// The least loss, by trying every next test from every set of tests.
    fn least_loss(problem: &Problem) -> f64 {
        let count = problem.costs.len();
        let left = |set: usize| -> f64 {
            let is_found = |target| {
                (0..count)
                    .any(|test| set >> test & 1 == 1 && problem.rows.row(test).contains(&target))
            };
            (0..)
                .zip(&problem.weights)
                .filter(|&(target, _)| !is_found(target))
                .map(|(_, weight)| weight)
                .sum()
        };
        let left: Vec<f64> = (0..1 << count).map(left).collect();
        let mut losses = vec![f64::INFINITY; left.len()];
        losses[0] = 0.0;
        for set in 0..left.len() {
            for test in 0..count {
                let next = set | 1 << test;
                let step = problem.step_loss(test as TestIndex, left[set] - left[next], left[set]);
                losses[next] = losses[next].min(losses[set] + step);
            }
        }
        losses[left.len() - 1]
    }

    /// Local search solves most small suites alone, and would hide a wrong bound or shortcut.
    #[test]
    fn the_optimum_is_reached_from_a_poor_start() {
        let mut random = Random::new(0);
        for delay in [0.5, 1.0].repeat(150) {
            let rows: Vec<Vec<u32>> =
                (0..9).map(|_| (0..14).filter(|_| random.below(4) == 0).collect()).collect();
            let costs = (0..9).map(|_| random.below(12) as f64 / 10.0).collect();
            let problem =
                Problem::new(&Rows::from_iter(rows), |at| (at % 3 + 1) as f64, costs, delay);
            let (found, is_proven) = solve(&problem, Sequence::new(&problem, 0..9), usize::MAX);
            assert!(is_proven && (found.loss(&problem) - least_loss(&problem)).abs() < 1e-9);
        }
    }
}
