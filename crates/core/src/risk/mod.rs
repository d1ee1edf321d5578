//! The default technique: the chance of failing, per second.
//!
//! The change and the history suggest hypotheses about what is broken. Each has a weight and, for
//! each test, a chance that the test exposes it. The greedy engine turns those into an order, and
//! [`explain`] reads the same terms back as reasons.

mod evidence;
mod explain;
mod footprint;
mod gaps;
mod hypothesis;
mod kinship;
mod order;
mod parameters;
mod recent_failure;
mod sites;
mod tally;
mod words;

pub use explain::{Explanation, Reason, explain};
pub use gaps::{Gap, gaps};
pub use hypothesis::{Cause, Place};
pub(crate) use kinship::Relatives;
pub use kinship::median;
pub(crate) use order::rank_with;
pub(crate) use recent_failure::rank_by_failure_rate;

use crate::{Change, Ranking, Suite};

/// Orders `suite` by whatever it has of changed lines, coverage, names, history and costs.
pub fn rank<'a>(
    suite: &'a Suite,
    change: Option<&'a Change>,
    criticalities: &[f64],
) -> Ranking<'a> {
    rank_with(suite, change, criticalities, &suite.experience())
}

/// Orders `suite` by each test's decayed failure rate per second, and then by cost.
pub fn rank_by_recent_failure(suite: &Suite) -> Ranking<'_> {
    rank_by_failure_rate(suite, &suite.experience())
}
