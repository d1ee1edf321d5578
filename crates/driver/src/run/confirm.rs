//! Finding out whether a failure is our doing, by running tests again out of sight.

use anyhow::Result;
use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use firstfail_runners::{Pass, was_interrupted};

use super::aside::{Aside, Findings, with_container_before};
use super::exposure::{Cause, Exposure};
use super::record::{Planned, Record};
use super::stage::Stage;
use super::{Notice, scout};

const CHECK: Pass = Pass::Check { is_serial: false };

/// The failures that did not hold up in native order.
#[derive(Default)]
pub struct Doubts {
    /// They fail again our way.
    pub ours: Vec<(TestIndex, Cause)>,
    /// They pass our way too.
    pub flaky: Vec<TestIndex>,
    /// The runner could not try them natively, so only the unchanged command can clear them.
    pub are_unchecked: bool,
}

/// Confirms the tests that `failed` in the main pass.
pub fn failures(stage: &Stage, record: &Record, planned: &Planned, failed: &[TestIndex]) -> Doubts {
    let inquiry = Inquiry { stage, record, planned, exposure: Exposure::new(record, planned) };
    let suspects: Vec<TestIndex> =
        failed.iter().copied().filter(|&test| inquiry.exposure.is_suspect(test)).collect();
    let is_settled = || {
        planned.stops_at_failure && (suspects.len() < failed.len() || inquiry.is_final(failed[0]))
    };
    if suspects.is_empty() || is_settled() {
        return Doubts::default();
    }
    // A later test may be what cleans up after one that has now run twice.
    let needs_all = suspects.iter().any(|&test| planned.passed_scout(test));
    let natively = inquiry.natively(&suspects, needs_all);
    let is_cleared = |&test: &TestIndex| {
        natively.as_ref().map_or(true, |findings| {
            findings.status(planned.id(test)).is_some_and(|status| status != Status::Fail)
        })
    };
    let mut cleared: Vec<TestIndex> = suspects.into_iter().filter(is_cleared).collect();
    cleared.sort_unstable();
    let doubts = (!cleared.is_empty() && !was_interrupted())
        .then(|| inquiry.repeat(cleared, needs_all).ok())
        .flatten();
    Doubts {
        are_unchecked: natively.is_err(),
        ..doubts.filter(|_| !was_interrupted()).unwrap_or_default()
    }
}

/// For a runner that failed before it was through, with no test to blame: if that is our doing, why.
pub fn error(stage: &Stage, record: &Record) -> Option<Cause> {
    let running = record.planned.as_ref().filter(|planned| !planned.listing.has_errors);
    let is_reordered =
        running.is_some_and(|planned| Exposure::new(record, planned).has_reordering());
    if !record.was_instrumented() && !is_reordered {
        return None;
    }
    let native: Vec<&str> =
        running.iter().flat_map(|planned| &planned.listing.tests).map(|test| &*test.id).collect();
    if !native.is_empty() {
        (stage.notify)(Notice::Confirming(native.len()));
    }
    let aside = Aside { stops_at_failure: true, ..Aside::default() };
    let passes_natively =
        aside.run(stage, &CHECK, &native).map_or(true, |findings| findings.code == 0);
    let ours = running.map(|planned| planned.ids(&planned.plan.order)).unwrap_or_default();
    let recurs = || our_way(stage, record, &ours).is_ok_and(|findings| findings.code != 0);
    (passes_natively && recurs() && !was_interrupted()).then_some(if is_reordered {
        Cause::Overtaken
    } else {
        Cause::Instrumentation
    })
}

fn our_way(stage: &Stage, record: &Record, order: &[&str]) -> Result<Findings> {
    let recorded = record.planned.iter().flat_map(|planned| planned.ids(&planned.plan.record));
    let recording = record.request.clone().map(|request| (request, recorded.collect()));
    Aside { recording, ..Aside::default() }.run(stage, &CHECK, order)
}

struct Inquiry<'a> {
    stage: &'a Stage<'a>,
    record: &'a Record,
    planned: &'a Planned,
    exposure: Exposure<'a>,
}

impl Inquiry<'_> {
    fn fails_in(&self, findings: &Findings, test: TestIndex) -> bool {
        findings.status(self.planned.id(test)) == Some(Status::Fail)
    }

    /// The shortcut under `-x`: the test ran changed code, and also fails uninstrumented after its
    /// own container's earlier tests.
    fn is_final(&self, test: TestIndex) -> bool {
        let Self { stage, record, planned, exposure } = self;
        let footprint = planned.seen.footprints[test as usize].as_ref();
        if !record.prepared.knowledge.touches_change(&planned.decision.view, test, footprint) {
            return false;
        }
        let own = with_container_before(&planned.listing, test);
        let ran_so = if stage.runner.capabilities().reorders_tests {
            planned.listing.workers.count == 1 && planned.plan.order.starts_with(&own)
        } else {
            own.iter().all(|&test| planned.decision.selected[test as usize])
        };
        let check =
            || Aside::default().run(stage, &Pass::Check { is_serial: true }, &planned.ids(&own));
        (ran_so && !planned.passed_scout(test) && !exposure.is_instrumented(test))
            || check().is_ok_and(|findings| self.fails_in(&findings, test))
    }

    /// Runs the native order as far as the last suspect, or all of it.
    fn natively(&self, suspects: &[TestIndex], needs_all: bool) -> Result<Findings> {
        let last = suspects.iter().copied().max().filter(|_| !needs_all);
        let tests = self
            .planned
            .listing
            .tests
            .iter()
            .take(last.map_or(usize::MAX, |last| last as usize + 1));
        let order: Vec<&str> = tests.map(|test| &*test.id).collect();
        (self.stage.notify)(Notice::Confirming(order.len()));
        Aside {
            stops_at_failure: self.planned.stops_at_failure,
            announces: true,
            ..Aside::default()
        }
        .run(self.stage, &CHECK, &order)
    }

    /// Runs our order again, for tests that passed natively; they are ascending.
    fn repeat(&self, cleared: Vec<TestIndex>, needs_all: bool) -> Result<Doubts> {
        let Self { stage, record, planned, exposure } = self;
        let last = planned
            .plan
            .order
            .iter()
            .rposition(|test| needs_all || cleared.binary_search(test).is_ok());
        let order = planned.ids(&planned.plan.order[..=last.unwrap_or(0)]);
        let again = our_way(stage, record, &order)?;
        let (recurring, mut flaky): (Vec<_>, Vec<_>) = cleared.into_iter().partition(|&test| {
            let has_overflowed = planned.seen.overflowed.contains(&test);
            self.fails_in(&again, test) || (has_overflowed && exposure.is_instrumented(test))
        });

        let may_be_either =
            |&test: &TestIndex| exposure.is_instrumented(test) && exposure.is_reordered(test);
        let plainly = recurring
            .iter()
            .any(may_be_either)
            .then(|| Aside::default().run(stage, &CHECK, &order).ok())
            .flatten();
        let cause = |test: TestIndex| {
            let is_order = exposure.is_reordered(test)
                && plainly.as_ref().is_none_or(|plainly| self.fails_in(plainly, test));
            (test, if is_order { exposure.reordering(test) } else { Cause::Instrumentation })
        };
        let mut ours: Vec<_> = recurring.into_iter().map(cause).collect();
        if !flaky.is_empty() && exposure.follows_scout() {
            scout::repeat(stage, &planned.scouted, &planned.listing);
            let after_scout = our_way(stage, record, &order)?;
            ours.extend(
                flaky
                    .extract_if(.., |test| self.fails_in(&after_scout, *test))
                    .map(|test| (test, Cause::Scout)),
            );
        }
        Ok(Doubts { ours, flaky, are_unchecked: false })
    }
}
