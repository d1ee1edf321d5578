//! Known faults: what they cost, and how hard they are to reveal.

use crate::{Change, Missing, Profile, Suite, TestIndex};

/// A fault and the tests that reveal it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Fault {
    /// Opaque text, unique in the suite.
    pub id: String,
    /// Ascending and without repeats; empty if no test reveals it.
    pub tests: Vec<TestIndex>,
    /// The change that it is in; `None` for a fault of every version.
    pub change: Option<String>,
    /// Its severity, where it was stated outright.
    pub cost: Option<f64>,
}

/// How a fault's cost follows from an operational profile (Goel 2002, section 3.4). A fault
/// affects every operation that a test revealing it uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FaultCost {
    /// The sum of the probabilities of the affected operations.
    Algorithm1,
    /// The same, but an operation above the mean of their highest and lowest probability counts
    /// once for each revealing test that uses it.
    Algorithm2,
}

/// How few tests reveal a fault (Goel 2002, section 4.3.3). The classes nest, so a fault belongs
/// to every class that is at least its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hardness {
    /// At most 1.25% of the tests.
    Hard,
    /// At most 5%.
    Moderate,
    /// At most 20%.
    Easy,
    /// More than 20%.
    Trivial,
}

impl Hardness {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hard => "hard",
            Self::Moderate => "moderate",
            Self::Easy => "easy",
            Self::Trivial => "trivial",
        }
    }
}

impl Fault {
    /// Its tightest class in a suite of `tests` tests; `None` if no test reveals it.
    pub fn hardness(&self, tests: usize) -> Option<Hardness> {
        let classes = [(80, Hardness::Hard), (20, Hardness::Moderate), (5, Hardness::Easy)];
        let tightest = classes.into_iter().find(|(one_in, _)| self.tests.len() * one_in <= tests);
        (!self.tests.is_empty()).then(|| tightest.map_or(Hardness::Trivial, |(_, class)| class))
    }

    /// Its cost under `profile`.
    pub fn cost_by(&self, profile: &Profile, algorithm: FaultCost) -> f64 {
        const ROUNDING: f64 = 1e-12;
        let users = profile.operations.iter().map(|operation| {
            self.tests.iter().filter(|test| operation.tests.binary_search(test).is_ok()).count()
        });
        let affected: Vec<(f64, usize)> = profile
            .probabilities()
            .into_iter()
            .zip(users)
            .filter(|&(_, users)| users > 0)
            .collect();
        let probabilities = affected.iter().map(|&(probability, _)| probability);
        let threshold =
            (probabilities.clone().fold(0.0, f64::max) + probabilities.fold(1.0, f64::min)) / 2.0;
        affected.iter().fold(0.0, |cost, &(probability, users)| {
            let counts_users =
                algorithm == FaultCost::Algorithm2 && probability > threshold + ROUNDING;
            cost + probability * if counts_users { users as f64 } else { 1.0 }
        })
    }
}

/// A fault that counts in a metric, and what it weighs there.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WeighedFault<'a> {
    /// The fault.
    pub fault: &'a Fault,
    /// Its cost.
    pub cost: f64,
}

impl Suite {
    /// A fault's cost: as stated, or else by algorithm 1 on the profile, or else 1.
    pub fn fault_cost(&self, fault: &Fault) -> f64 {
        let implied =
            || self.profile.as_ref().map(|profile| fault.cost_by(profile, FaultCost::Algorithm1));
        fault.cost.or_else(implied).unwrap_or(1.0)
    }

    /// The faults that some test reveals, of `change` or of all changes. An `algorithm` overrides
    /// [`Self::fault_cost`], and needs a profile.
    pub fn revealed_faults(
        &self,
        change: Option<&Change>,
        algorithm: Option<FaultCost>,
    ) -> Result<Vec<WeighedFault<'_>>, Missing> {
        let profile = self.profile.as_ref().ok_or(Missing::Profile);
        let costing =
            algorithm.map(|algorithm| profile.map(|profile| (profile, algorithm))).transpose()?;
        let counts = |fault: &&Fault| {
            !fault.tests.is_empty()
                && change.zip(fault.change.as_ref()).is_none_or(|(change, id)| change.id == *id)
        };
        let cost = |fault: &Fault| match costing {
            Some((profile, algorithm)) => fault.cost_by(profile, algorithm),
            None => self.fault_cost(fault),
        };
        Ok(self
            .faults
            .iter()
            .filter(counts)
            .map(|fault| WeighedFault { fault, cost: cost(fault) })
            .collect())
    }
}
