//! How a test's run differed from its run under the bare command.

use firstfail_core::TestIndex;
use rustc_hash::FxHashSet;

use super::record::{Planned, Record};

/// Why a test fails our way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// It ran without some of the tests that natively precede it.
    MovedAhead,
    /// It ran after tests that natively follow it, or after its own in another order.
    Overtaken,
    Instrumentation,
    /// It met something that the scout had left behind.
    Scout,
}

/// What each test of the main pass was exposed to.
pub struct Exposure<'a> {
    planned: &'a Planned,
    /// The tests before this one ran just as they natively do.
    first_reordered: usize,
    /// `None` for all.
    instrumented: Option<FxHashSet<TestIndex>>,
}

impl<'a> Exposure<'a> {
    pub fn new(record: &Record, planned: &'a Planned) -> Self {
        let order = &planned.plan.order;
        let in_place =
            order.iter().zip(0..).take_while(|&(&test, position)| test == position).count();
        // Workers that start with shares of the order run later tests alongside the first.
        let runs_alongside = planned.listing.workers.first_share > 0 && in_place < order.len();
        let is_altered = record.setting.alters_code && record.was_instrumented();
        Self {
            planned,
            first_reordered: if runs_alongside { 0 } else { in_place },
            instrumented: (!is_altered).then(|| planned.plan.record.iter().copied().collect()),
        }
    }

    pub fn is_instrumented(&self, test: TestIndex) -> bool {
        self.instrumented.as_ref().is_none_or(|tests| tests.contains(&test))
    }

    pub fn is_reordered(&self, test: TestIndex) -> bool {
        test as usize >= self.first_reordered
    }

    pub fn has_reordering(&self) -> bool {
        self.first_reordered < self.planned.plan.order.len()
    }

    /// A scout that found a failure cannot be what turned the run red.
    pub fn follows_scout(&self) -> bool {
        !self.planned.scouted.results.is_empty() && self.planned.scouted.failed().next().is_none()
    }

    /// Whether anything of ours may have made `test` fail.
    pub fn is_suspect(&self, test: TestIndex) -> bool {
        self.is_instrumented(test) || self.is_reordered(test) || self.follows_scout()
    }

    /// In which way a reordered test was.
    pub fn reordering(&self, test: TestIndex) -> Cause {
        let before = self.planned.plan.order.iter().take_while(|&&other| other != test);
        if before.filter(|&&other| other < test).count() < test as usize {
            Cause::MovedAhead
        } else {
            Cause::Overtaken
        }
    }
}
