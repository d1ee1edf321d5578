//! From hypotheses to a ranking.

use std::iter::once_with;

use super::evidence;
use super::hypothesis::{Cause, Hypothesis};
use super::kinship::median;
use crate::engine::{self, Feedback, Greedy, Stake};
use crate::history::Experience;
use crate::{Change, Ranking, Rows, Suite, TestIndex};

/// A hypothesis's best tests, this many, are scored again as they pass. Doing so for all would
/// take quadratic time, so the rest are scored once, as if those had passed.
const LEADERS: usize = 128;
/// No test counts as cheaper than this share of the median: reports round short times to zero.
const LEAST_COST: f64 = 0.01;
/// Each test is charged this share of the mean cost besides its own. Savings far below that
/// hardly shorten the wait, and should not put weak evidence before strong.
const OVERHEAD: f64 = 0.1;

/// [`super::rank`], with the suite's history already summed up.
pub(crate) fn rank_with<'a>(
    suite: &'a Suite,
    change: Option<&'a Change>,
    criticalities: &[f64],
    experience: &Experience,
) -> Ranking<'a> {
    let tests = 0..suite.tests.len() as TestIndex;
    let mut stakes = stakes(suite, criticalities);
    let overhead =
        OVERHEAD * stakes.iter().map(|stake| stake.cost).sum::<f64>() / stakes.len() as f64;
    stakes.iter_mut().for_each(|stake| stake.cost += overhead);
    let mut model = Model::new(stakes);
    evidence::gather(suite, change, experience, &mut |hypothesis| model.add(hypothesis));
    model.exposures.sort_unstable_by_key(|&(test, hypothesis, _)| (test, hypothesis));

    let points_somewhere = model.suspected.contains(&true);
    let has_a_past = |track| experience.is_new(&track) || track.is_under_suspicion();
    let moves: Vec<bool> = tests
        .clone()
        .map(|test| model.suspected[test as usize] || has_a_past(experience.track(test)))
        .collect();
    let has_coverage = match &suite.coverage {
        Some(coverage) => !coverage.is_empty(),
        None => suite.function_coverage.is_some(),
    };
    // A broken test goes first at any cost.
    let is_broken = |test: &TestIndex| experience.is_broken(&experience.track(*test));
    let mut first = model.sorted(tests.clone().filter(is_broken));
    let rest: Box<dyn Iterator<Item = TestIndex>> = if has_coverage && !points_somewhere {
        // So do those whose past is a reason, and the rest follow by additional coverage.
        first.extend(model.sorted(tests.filter(|it| moves[*it as usize] && !is_broken(it))));
        Box::new(once_with(move || model.cover(suite)).flatten())
    } else {
        // Coverage clears the tests that the change cannot reach, however cheap they are.
        let is_cleared = |&test: &TestIndex| {
            suite.coverage.is_some() && !model.reached[test as usize] && !moves[test as usize]
        };
        let (cleared, reached) = tests.partition(is_cleared);
        Box::new([reached, cleared].into_iter().flat_map(move |tests| model.greedy(tests)))
    };
    let mut is_first = vec![false; suite.tests.len()];
    first.iter().for_each(|&test| is_first[test as usize] = true);
    Ranking::new(first.into_iter().chain(rest.filter(move |&it| !is_first[it as usize])), moves)
}

pub(super) fn stakes(suite: &Suite, criticalities: &[f64]) -> Vec<Stake> {
    let mut costs = suite.costs();
    let positive = || costs.iter().copied().filter(|&cost| cost > 0.0);
    let below_resolution = positive().reduce(f64::min).map_or(1.0, |shortest| shortest / 2.0);
    let least = below_resolution.max(LEAST_COST * median(positive()).unwrap_or(0.0));
    costs.iter_mut().for_each(|cost| *cost = cost.max(least));
    Stake::all(criticalities, &costs)
}

struct Model {
    stakes: Vec<Stake>,
    /// First, by test, the gain that no other test's pass lowers; then the shared hypotheses.
    weights: Vec<f64>,
    /// Test, shared hypothesis and chance.
    exposures: Vec<(TestIndex, u32, f32)>,
    /// By test, its gain before any test has passed.
    gains: Vec<f64>,
    /// By test, whether the change points to it.
    suspected: Vec<bool>,
    /// By test, whether the change may affect it at all.
    reached: Vec<bool>,
}

impl Model {
    fn new(stakes: Vec<Stake>) -> Self {
        let tests = stakes.len();
        let (weights, gains) = (vec![0.0; tests], vec![0.0; tests]);
        let (suspected, reached) = (vec![false; tests], vec![false; tests]);
        Self { stakes, weights, exposures: Vec::new(), gains, suspected, reached }
    }

    fn add(&mut self, Hypothesis { cause, mut weight, mut chances, is_shared }: Hypothesis) {
        for &(test, chance) in &chances {
            self.gains[test as usize] += weight * chance;
            self.reached[test as usize] |= !matches!(cause, Cause::History(_));
        }
        let moved = chances.len().min(cause.most_moved());
        if (1..chances.len()).contains(&moved) {
            chances.select_nth_unstable_by(moved - 1, |&a, &b| self.best_first(a, b));
        }
        chances[..moved].iter().for_each(|&(test, _)| self.suspected[test as usize] = true);
        let leaders = if is_shared { chances.len().min(LEADERS) } else { 0 };
        if leaders > 0 {
            chances.select_nth_unstable_by(leaders - 1, |&a, &b| self.best_first(a, b));
            let hypothesis = self.weights.len() as u32;
            self.weights.push(weight);
            for &(test, chance) in &chances[..leaders] {
                self.exposures.push((test, hypothesis, chance as f32));
                weight *= 1.0 - chance;
            }
        }
        for &(test, chance) in &chances[leaders..] {
            self.weights[test as usize] += weight * chance;
        }
    }

    /// Compares two tests, each with a gain.
    fn best_first(&self, a: (TestIndex, f64), b: (TestIndex, f64)) -> std::cmp::Ordering {
        let score = |(test, gain): (TestIndex, f64)| {
            let Stake { criticality, cost } = self.stakes[test as usize];
            criticality * gain / cost
        };
        score(b).total_cmp(&score(a)).then(a.0.cmp(&b.0))
    }

    fn sorted(&self, tests: impl Iterator<Item = TestIndex>) -> Vec<TestIndex> {
        let mut tests: Vec<TestIndex> = tests.collect();
        let with_gain = |test: TestIndex| (test, self.gains[test as usize]);
        tests.sort_unstable_by(|&a, &b| self.best_first(with_gain(a), with_gain(b)));
        tests
    }

    fn cover(self, suite: &Suite) -> Box<dyn Iterator<Item = TestIndex> + '_> {
        match suite.coverage_at(suite.finest_level()) {
            Ok(rows) if !rows.items().is_empty() => {
                engine::cover(rows, self.stakes, Feedback::Additional)
            }
            _ => Box::new(self.greedy((0..suite.tests.len() as TestIndex).collect())),
        }
    }

    /// The order among `tests`, which are ascending.
    fn greedy(&self, tests: Vec<TestIndex>) -> impl Iterator<Item = TestIndex> + use<> {
        let row = |&test: &TestIndex| {
            let shared = &self.exposures[self.exposures.partition_point(|it| it.0 < test)..];
            let shared = shared.iter().take_while(move |it| it.0 == test);
            [(test, 1.0)].into_iter().chain(shared.map(|&(_, shared, chance)| (shared, chance)))
        };
        let rows: Rows<(u32, f32)> = tests.iter().map(row).collect();
        let stakes = tests.iter().map(|&test| self.stakes[test as usize]).collect();
        Greedy::<(u32, f32)>::new(rows, self.weights.clone(), stakes, Feedback::Additional)
            .map(move |place| tests[place as usize])
    }
}
