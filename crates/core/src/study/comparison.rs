//! One technique against another, version by version.

use serde::Serialize;

use super::Data;
use crate::statistics::{Paired, holm};
use crate::{Hardness, Technique};

/// A corrected p value below this is taken for a difference.
pub const SIGNIFICANCE: f64 = 0.05;
/// Values of APFDc this close are about equal.
pub const NEAR: f64 = 0.05;
/// With fewer versions, the t test rests on its assumptions alone, and decides nothing.
pub const FEWEST_VERSIONS: usize = 5;

/// What the data says of the first of two things.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// Its mean is significantly higher.
    Better,
    /// Significantly lower.
    Worse,
    /// Neither, and the whole confidence interval is within [`NEAR`] of zero.
    Even,
    /// The data cannot tell.
    Unclear,
}

impl Outcome {
    /// `p` is that of `paired`, corrected for its family.
    pub(super) fn of(paired: &Paired, p: f64) -> Self {
        match () {
            () if paired.n < FEWEST_VERSIONS => Self::Unclear,
            () if p < SIGNIFICANCE && paired.difference > 0.0 => Self::Better,
            () if p < SIGNIFICANCE => Self::Worse,
            () if is_negligible(paired) => Self::Even,
            () => Self::Unclear,
        }
    }
}

pub(super) fn is_negligible(paired: &Paired) -> bool {
    paired.interval.is_some_and(|ends| ends.iter().all(|end| end.abs() <= NEAR))
}

/// Two techniques, on the versions that both could order.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    /// The one whose lead is measured.
    pub first: Technique,
    /// The other.
    pub second: Technique,
    /// Their APFDc.
    #[serde(flatten)]
    pub paired: Paired,
    /// The t test's p, corrected by Holm's method for the comparisons listed with this one.
    pub p_holm: f64,
    /// The same for the signed-rank test.
    pub p_wilcoxon_holm: f64,
    /// By `p_holm`.
    pub outcome: Outcome,
}

impl Comparison {
    /// Compares each of `pairs` that some version of `class` has.
    pub(super) fn of_techniques(
        data: &Data,
        class: Hardness,
        pairs: impl IntoIterator<Item = [Technique; 2]>,
    ) -> Vec<Self> {
        let values = |[first, second]: [Technique; 2]| {
            let both = data
                .blocks(class)
                .filter_map(|(_, it)| Some([it.apfdc(first)?, it.apfdc(second)?]));
            ([first, second], both.collect())
        };
        Self::family(pairs.into_iter().map(values))
    }

    pub(super) fn family(
        members: impl Iterator<Item = ([Technique; 2], Vec<[f64; 2]>)>,
    ) -> Vec<Self> {
        let members: Vec<_> =
            members.filter_map(|(pair, values)| Some((pair, Paired::of(&values)?))).collect();
        let by_t = holm(members.iter().map(|(_, paired)| paired.p));
        let by_rank = holm(members.iter().map(|(_, paired)| paired.p_wilcoxon));
        let compare = |(([first, second], paired), (p_holm, p_wilcoxon_holm)): (
            ([Technique; 2], Paired),
            _,
        )| {
            let outcome = Outcome::of(&paired, p_holm);
            Self { first, second, paired, p_holm, p_wilcoxon_holm, outcome }
        };
        members.into_iter().zip(by_t.into_iter().zip(by_rank)).map(compare).collect()
    }
}
