//! Sums over a few of many tests.

use crate::TestIndex;

/// A positive sum for each test, which takes no longer to list or clear than it took to fill.
pub(super) struct Tally {
    sums: Vec<f64>,
    tests: Vec<TestIndex>,
}

impl Tally {
    pub fn new(tests: usize) -> Self {
        Self { sums: vec![0.0; tests], tests: Vec::new() }
    }

    pub fn add(&mut self, test: TestIndex, amount: f64) {
        let sum = &mut self.sums[test as usize];
        if *sum == 0.0 {
            self.tests.push(test);
        }
        *sum += amount;
    }

    pub fn get(&self, test: TestIndex) -> f64 {
        self.sums[test as usize]
    }

    /// The tests that have a sum.
    pub fn tests(&self) -> &[TestIndex] {
        &self.tests
    }

    pub fn clear(&mut self) {
        self.tests.drain(..).for_each(|test| self.sums[test as usize] = 0.0);
    }
}
