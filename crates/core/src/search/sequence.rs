//! The part of an order that matters: the tests that find something new.

use super::problem::Problem;
use crate::TestIndex;

#[derive(Clone)]
pub(super) struct Sequence {
    pub steps: Vec<Step>,
    /// For each target, the test that first finds it.
    finders: Vec<TestIndex>,
    /// For each test among the steps, its place there.
    places: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub test: TestIndex,
    pub finds: Finds,
}

/// Some targets. The count tells exactly when none is left, which the weight cannot.
#[derive(Clone, Copy, Default)]
pub(super) struct Finds {
    pub count: u32,
    pub weight: f64,
}

impl Finds {
    pub fn add(&mut self, weight: f64) {
        self.count += 1;
        self.weight += weight;
    }
}

impl Sequence {
    /// `order` must find every target; it may repeat tests.
    pub fn new(problem: &Problem, order: impl IntoIterator<Item = TestIndex>) -> Self {
        const NONE: TestIndex = TestIndex::MAX;
        let mut finders = vec![NONE; problem.weights.len()];
        let (mut steps, mut places) = (Vec::new(), vec![0; problem.costs.len()]);
        for test in order {
            let mut finds = Finds::default();
            for target in problem.targets(test) {
                if finders[target] == NONE {
                    finders[target] = test;
                    finds.add(problem.weights[target]);
                }
            }
            if finds.count > 0 {
                places[test as usize] = steps.len() as u32;
                steps.push(Step { test, finds });
            }
        }
        Self { steps, finders, places }
    }

    pub fn tests(&self) -> impl Iterator<Item = TestIndex> {
        self.steps.iter().map(|step| step.test)
    }

    /// The place of the step that finds `target`.
    pub fn place_of(&self, target: usize) -> usize {
        self.places[self.finders[target] as usize] as usize
    }

    pub fn loss(&self, problem: &Problem) -> f64 {
        let (mut loss, mut left) = (0.0, 0.0);
        for step in self.steps.iter().rev() {
            left += step.finds.weight;
            loss += problem.step_loss(step.test, step.finds.weight, left);
        }
        loss
    }

    /// Runs `test` before the step at `place`, and drops the steps left with nothing to find.
    pub fn insert(&mut self, problem: &Problem, test: TestIndex, place: usize) {
        let mut finds = Finds::default();
        for target in problem.targets(test) {
            let (old, weight) = (self.place_of(target), problem.weights[target]);
            if old >= place {
                self.steps[old].finds.count -= 1;
                self.steps[old].finds.weight -= weight;
                self.finders[target] = test;
                finds.add(weight);
            }
        }
        self.steps.insert(place, Step { test, finds });
        self.steps.retain(|step| step.finds.count > 0);
        (0..).zip(&self.steps).for_each(|(place, step)| self.places[step.test as usize] = place);
    }
}
