//! Tests as work to be done: their cost, their shared set-up and the order that they require.

use crate::TestIndex;

/// The tests of one run, in native order.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Workload {
    /// One for each test.
    pub jobs: Vec<Job>,
    /// The time that each shared set-up takes.
    pub setups: Vec<f64>,
}

/// One test of a [`Workload`].
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Job {
    /// Its own time.
    pub cost: f64,
    /// Positions in [`Workload::setups`]. Each is made again if the test before did not need it.
    pub setups: Vec<u32>,
    /// It stays among the tests of its stretch. Stretches never fall along the native order.
    pub stretch: u32,
    /// An earlier test that has to run before it.
    pub after: Option<TestIndex>,
    /// It may need any earlier test, so it is never moved ahead.
    pub stays: bool,
}

impl Workload {
    /// The time for all tests, with each set-up made once.
    pub fn total(&self) -> f64 {
        self.jobs.iter().map(|job| job.cost).chain(self.setups.iter().copied()).sum()
    }

    pub(super) fn job(&self, test: TestIndex) -> &Job {
        &self.jobs[test as usize]
    }

    pub(super) fn tests(&self) -> std::ops::Range<TestIndex> {
        0..self.jobs.len() as TestIndex
    }

    /// `test` and the tests that it needs, in native order, but for those that are `taken`.
    pub(super) fn with_needs(&self, test: TestIndex, taken: &[bool]) -> Vec<TestIndex> {
        let is_missing = |test: &TestIndex| !taken[*test as usize];
        let chain = std::iter::successors(Some(test), |&test| self.job(test).after);
        let mut needed: Vec<TestIndex> = chain.take_while(is_missing).collect();
        if let Some(position) = needed.iter().position(|&test| self.job(test).stays) {
            let anchor = needed[position];
            needed.truncate(position + 1);
            needed.extend((0..anchor).rev().filter(is_missing));
        }
        needed.reverse();
        needed
    }

    /// Marks `tests`, and all that they need in order to give their usual verdicts.
    pub fn select(&self, tests: impl IntoIterator<Item = TestIndex>) -> Vec<bool> {
        let mut selected = vec![false; self.jobs.len()];
        for test in tests {
            self.with_needs(test, &selected)
                .into_iter()
                .for_each(|test| selected[test as usize] = true);
        }
        selected
    }
}
