//! Operational profiles (Goel 2002, section 3.1).

use crate::TestIndex;

/// The things that users do with a program, and how often.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Profile {
    /// The operations.
    pub operations: Vec<Operation>,
}

/// One thing that users do.
#[derive(Debug, Clone, PartialEq)]
pub struct Operation {
    /// Unique in the profile.
    pub name: String,
    /// A probability or a count; only its share of the profile's total matters.
    pub usage: f64,
    /// The tests that use it, ascending and without repeats.
    pub tests: Vec<TestIndex>,
}

impl Profile {
    /// Each operation's probability. They sum to 1, unless no operation is ever used.
    pub fn probabilities(&self) -> Vec<f64> {
        let usages = self.operations.iter().map(|operation| operation.usage);
        let total: f64 = usages.clone().sum();
        usages.map(|usage| if total > 0.0 { usage / total } else { 0.0 }).collect()
    }

    /// For each of `tests` tests, the summed probability of its operations (section 3.2).
    pub(crate) fn criticalities(&self, tests: usize) -> Vec<f64> {
        let mut sums = vec![0.0; tests];
        for (operation, probability) in self.operations.iter().zip(self.probabilities()) {
            operation.tests.iter().for_each(|&test| sums[test as usize] += probability);
        }
        sums
    }
}
