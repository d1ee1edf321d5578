//! The ways to order a suite.

use std::fmt;
use std::str::FromStr;

use crate::{Change, Suite, TestIndex, risk};

/// A way to order a suite.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Technique {
    /// The chance of failing per second, from the change, coverage and history.
    #[default]
    Risk,
    /// The decayed failure rate per second.
    RecentFailure,
    /// The runner's own order.
    Native,
}

/// A test's place in a ranking.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ranked {
    /// The test.
    pub test: TestIndex,
    /// Whether there is a reason to move it. Under `risk` that takes evidence from the change or
    /// the test's history; other techniques move every test.
    pub moves: bool,
}

/// Every test once, best first, computed as it is read.
pub type Ranking<'a> = Box<dyn Iterator<Item = Ranked> + 'a>;

/// Why a suite could not be ordered.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RankError {
    /// No technique has this name.
    #[error("there is no technique named `{0}`")]
    UnknownTechnique(String),
}

impl Technique {
    const ALL: [Self; 3] = [Self::Risk, Self::RecentFailure, Self::Native];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Risk => "risk",
            Self::RecentFailure => "recent-failure",
            Self::Native => "native",
        }
    }

    /// Orders `suite` for `change`.
    pub fn rank<'a>(
        self,
        suite: &'a Suite,
        change: Option<&'a Change>,
        _seed: u64,
    ) -> Result<Ranking<'a>, RankError> {
        let criticalities: Vec<f64> =
            suite.tests.iter().map(|test| test.criticality.unwrap_or(1.0)).collect();
        Ok(match self {
            Self::Risk => risk::rank(suite, change, &criticalities),
            Self::RecentFailure => risk::rank_by_recent_failure(suite),
            Self::Native => Box::new(
                (0..suite.tests.len() as TestIndex).map(|test| Ranked { test, moves: true }),
            ),
        })
    }
}

impl FromStr for Technique {
    type Err = RankError;

    fn from_str(name: &str) -> Result<Self, RankError> {
        let found =
            Self::ALL.into_iter().find(|technique| technique.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| RankError::UnknownTechnique(name.to_owned()))
    }
}

impl fmt::Display for Technique {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
