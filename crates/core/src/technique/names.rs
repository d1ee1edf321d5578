//! What the techniques are called.

use std::fmt;
use std::str::FromStr;

use super::{RankError, Technique};

impl Technique {
    /// The thesis's techniques, T1 to T9.
    pub const THESIS: [Self; 9] = [
        Self::Random,
        Self::TcovStat,
        Self::TcovFunc,
        Self::AcovStat,
        Self::AcovFunc,
        Self::FiTcovFuncBdiff,
        Self::FiTcovStatBdiff,
        Self::FiAcovFuncBdiff,
        Self::FiAcovStatBdiff,
    ];

    /// Every technique.
    pub fn all() -> impl Iterator<Item = Self> {
        let others = [Self::Risk, Self::RecentFailure, Self::Native, Self::Fastest];
        others.into_iter().chain(Self::THESIS).chain([Self::BestCe, Self::Oracle])
    }

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Risk => "risk",
            Self::RecentFailure => "recent-failure",
            Self::Native => "native",
            Self::Fastest => "fastest",
            Self::Random => "random",
            Self::TcovStat => "tcov-stat",
            Self::TcovFunc => "tcov-func",
            Self::AcovStat => "acov-stat",
            Self::AcovFunc => "acov-func",
            Self::FiTcovFuncBdiff => "fi-tcov-func-bdiff",
            Self::FiTcovStatBdiff => "fi-tcov-stat-bdiff",
            Self::FiAcovFuncBdiff => "fi-acov-func-bdiff",
            Self::FiAcovStatBdiff => "fi-acov-stat-bdiff",
            Self::BestCe => "best-ce",
            Self::Oracle => "oracle",
        }
    }

    /// Its label in the thesis, such as `T4`.
    pub fn label(self) -> Option<String> {
        Self::THESIS
            .iter()
            .position(|&technique| technique == self)
            .map(|at| format!("T{}", at + 1))
    }
}

/// Every name, for a message.
pub(super) fn choices() -> String {
    let describe = |technique: Technique| match technique.label() {
        Some(label) => format!("{technique} ({label})"),
        None => technique.to_string(),
    };
    Technique::all().map(describe).collect::<Vec<_>>().join(", ")
}

/// Reads a name or a label, in any letter case.
impl FromStr for Technique {
    type Err = RankError;

    fn from_str(text: &str) -> Result<Self, RankError> {
        let found = Self::all().find(|technique| {
            technique.name().eq_ignore_ascii_case(text)
                || technique.label().is_some_and(|label| label.eq_ignore_ascii_case(text))
        });
        found.ok_or_else(|| RankError::UnknownTechnique(text.to_owned()))
    }
}

impl fmt::Display for Technique {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
