//! Iterated local search: move tests forward while that helps, then disturb the order and repeat.

use super::EFFORT;
use super::problem::{Problem, TOLERANCE};
use super::sequence::{Finds, Sequence};
use crate::TestIndex;
use crate::random::Random;

/// The search ends after this many fruitless disturbances for each step of the order.
const PATIENCE: usize = 10;

/// Never returns a worse sequence than `start`. `order` holds every test, promising ones first.
pub(super) fn improve(
    problem: &Problem,
    start: Sequence,
    order: &[TestIndex],
    seed: u64,
) -> Sequence {
    let mut search = Search { problem, order, effort_left: EFFORT, taken: Vec::new() };
    let mut random = Random::new(seed);
    let mut best = search.descend(start);
    let mut fruitless = 0;
    while search.effort_left > 0 && fruitless < PATIENCE * best.steps.len() {
        let disturbed = search.disturb(&best, &mut random);
        let found = search.descend(disturbed);
        fruitless += 1;
        if found.loss(problem) < best.loss(problem) * (1.0 - TOLERANCE) {
            (best, fruitless) = (found, 0);
        }
    }
    best
}

struct Search<'a> {
    problem: &'a Problem,
    order: &'a [TestIndex],
    effort_left: usize,
    /// For each step, those of its finds that the test under trial would also find.
    taken: Vec<Finds>,
}

impl Search<'_> {
    fn descend(&mut self, mut sequence: Sequence) -> Sequence {
        let least_gain = sequence.loss(self.problem) * TOLERANCE;
        let mut tests = self.order.iter().cycle();
        let mut unimproved = 0;
        while unimproved < self.order.len()
            && self.effort_left > 0
            && let Some(&test) = tests.next()
        {
            self.spend(sequence.steps.len() + self.problem.rows.row(test as usize).len());
            unimproved += 1;
            if let Some(place) = self.best_place(&sequence, test, least_gain) {
                sequence.insert(self.problem, test, place);
                self.spend(2 * sequence.steps.len());
                unimproved = 0;
            }
        }
        sequence
    }

    /// Where inserting `test` lowers the loss most, if by more than `least_gain`. One sweep from
    /// the end prices every place: the steps from there on keep only what `test` does not find.
    fn best_place(
        &mut self,
        sequence: &Sequence,
        test: TestIndex,
        least_gain: f64,
    ) -> Option<usize> {
        let problem = self.problem;
        self.taken.resize(sequence.steps.len(), Finds::default());
        for target in problem.targets(test) {
            self.taken[sequence.place_of(target)].add(problem.weights[target]);
        }
        let (mut best, mut best_gain) = (None, least_gain);
        let (mut left, mut found, mut saved) = (0.0, 0.0, 0.0);
        for (place, (step, taken)) in sequence.steps.iter().zip(&mut self.taken).enumerate().rev() {
            let taken = std::mem::take(taken);
            left += step.finds.weight;
            found += taken.weight;
            let mut saving = problem.step_loss(step.test, step.finds.weight, left);
            if taken.count < step.finds.count {
                saving -=
                    problem.step_loss(step.test, step.finds.weight - taken.weight, left - found);
            }
            saved += saving;
            let gain = saved - problem.step_loss(test, found, left);
            if gain > best_gain {
                (best, best_gain) = (Some(place), gain);
            }
        }
        best
    }

    /// Sends a few neighbouring steps to the back, or forces a test in.
    fn disturb(&mut self, sequence: &Sequence, random: &mut Random) -> Sequence {
        self.spend(self.problem.rows.items().len());
        let mut tests: Vec<TestIndex> = sequence.tests().collect();
        let place = random.below(tests.len());
        let end = tests.len().min(place + random.below(4));
        let banned: Vec<TestIndex> = tests.drain(place..end).collect();
        if banned.is_empty() {
            tests.insert(place, self.order[random.below(self.order.len())]);
        }
        tests.extend(self.order.iter().filter(|test| !banned.contains(test)));
        Sequence::new(self.problem, tests.into_iter().chain(banned))
    }

    fn spend(&mut self, effort: usize) {
        self.effort_left = self.effort_left.saturating_sub(effort);
    }
}
