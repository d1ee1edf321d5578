//! The ways to order a suite.

mod changed;
mod names;
mod ranking;

pub use self::ranking::{Ranked, Ranking};
use crate::engine::{self, Feedback, Stake};
use crate::random::Random;
use crate::{Change, Level, Missing, Suite, TestIndex, risk, search};

/// A way to order a suite. T2 to T9 rank by criticality · gain / cost (Goel 2002, section 3.5).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Technique {
    /// The chance of failing per second, from the change, coverage and history.
    #[default]
    Risk,
    /// The decayed failure rate per second.
    RecentFailure,
    /// The runner's own order.
    Native,
    /// The cheapest test first.
    Fastest,
    /// T1: a shuffle that is the same for a seed on every platform and release.
    Random,
    /// T2: statements covered.
    TcovStat,
    /// T3: functions covered.
    TcovFunc,
    /// T4: statements that earlier tests do not cover.
    AcovStat,
    /// T5: functions that earlier tests do not cover.
    AcovFunc,
    /// T6: changed functions covered.
    FiTcovFuncBdiff,
    /// T7: the share of each changed function's statements covered.
    FiTcovStatBdiff,
    /// T8: as T6, without what earlier tests cover.
    FiAcovFuncBdiff,
    /// T9: as T7, without what earlier tests cover.
    FiAcovStatBdiff,
    /// A search for the order with the highest coverage effectiveness.
    BestCe,
    /// A search for the order with the highest APFDc, knowing the faults.
    Oracle,
}

/// A finished ranking.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Order {
    /// Every test once, best first.
    pub tests: Vec<TestIndex>,
    /// For `best-ce` and `oracle`: whether the search has shown that no order is better.
    pub proven_optimal: Option<bool>,
}

/// Why a suite could not be ordered.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RankError {
    /// No technique has this name.
    #[error("there is no technique named `{0}`; choose from {all}", all = names::choices())]
    UnknownTechnique(String),
    /// The suite lacks data that the technique needs.
    #[error("`{0}` needs {1}")]
    Needs(Technique, Missing),
}

impl Technique {
    /// Orders `suite` for `change`, as a stream: the first tests are known before the rest.
    pub fn rank<'a>(
        self,
        suite: &'a Suite,
        change: Option<&'a Change>,
        seed: u64,
    ) -> Result<Ranking<'a>, RankError> {
        let (ranking, _) =
            self.start(suite, change, seed).map_err(|lack| RankError::Needs(self, lack))?;
        Ok(ranking)
    }

    /// The whole of [`Self::rank`], with what is known of its optimality.
    pub fn order(
        self,
        suite: &Suite,
        change: Option<&Change>,
        seed: u64,
    ) -> Result<Order, RankError> {
        let (ranking, proven_optimal) =
            self.start(suite, change, seed).map_err(|lack| RankError::Needs(self, lack))?;
        Ok(Order { tests: ranking.map(|ranked| ranked.test).collect(), proven_optimal })
    }

    /// Whether it is one of T6 to T9, which need a change.
    pub fn is_version_specific(self) -> bool {
        Self::THESIS[5..].contains(&self)
    }

    /// The criticalities that it ranks by. `risk` raises a zero to half the lowest other value:
    /// a test of no operation still fails the build, so evidence against it must count.
    pub fn criticalities(self, suite: &Suite) -> Vec<f64> {
        let mut all = suite.criticalities();
        if self == Self::Risk {
            let lowest = all.iter().copied().filter(|&value| value > 0.0).reduce(f64::min);
            let floor = lowest.map_or(1.0, |lowest| lowest / 2.0);
            all.iter_mut().for_each(|value| *value = value.max(floor));
        }
        all
    }

    fn start<'a>(
        self,
        suite: &'a Suite,
        change: Option<&'a Change>,
        seed: u64,
    ) -> Result<(Ranking<'a>, Option<bool>), Missing> {
        use Feedback::{Additional, Total};
        use Level::{Function, Statement};

        let stakes = || Stake::all(&suite.criticalities(), &suite.costs());
        let general = |level, feedback| {
            Ok(Ranking::of_all(suite, engine::cover(suite.coverage_at(level)?, stakes(), feedback)))
        };
        let specific = |level, feedback| {
            changed::rank(suite, change, level, stakes(), feedback)
                .map(|tests| Ranking::of_all(suite, tests))
        };
        let searched = |order: Order| (Ranking::of_all(suite, order.tests), order.proven_optimal);
        let native = 0..suite.tests.len() as TestIndex;
        let ranking = match self {
            Self::Risk => risk::rank(suite, change, &self.criticalities(suite)),
            Self::RecentFailure => risk::rank_by_recent_failure(suite),
            Self::Native => Ranking::of_all(suite, native),
            Self::Fastest => Ranking::of_all(suite, fastest(suite)),
            Self::Random => Ranking::of_all(suite, Random::new(seed).shuffled(native.collect())),
            Self::TcovStat => general(Statement, Total)?,
            Self::TcovFunc => general(Function, Total)?,
            Self::AcovStat => general(Statement, Additional)?,
            Self::AcovFunc => general(Function, Additional)?,
            Self::FiTcovFuncBdiff => specific(Function, Total)?,
            Self::FiTcovStatBdiff => specific(Statement, Total)?,
            Self::FiAcovFuncBdiff => specific(Function, Additional)?,
            Self::FiAcovStatBdiff => specific(Statement, Additional)?,
            Self::BestCe => return search::best_ce(suite, seed).map(searched),
            Self::Oracle => return search::oracle(suite, change, seed).map(searched),
        };
        Ok((ranking, None))
    }
}

fn fastest(suite: &Suite) -> Vec<TestIndex> {
    let mut tests: Vec<(f64, TestIndex)> = suite.costs().into_iter().zip(0..).collect();
    tests.sort_by(|a, b| a.0.total_cmp(&b.0));
    tests.into_iter().map(|(_, test)| test).collect()
}
