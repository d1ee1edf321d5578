//! The verdict. Our order and our instrumentation must not turn a build red, nor a red one green.

use anyhow::Result;
use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use firstfail_runners::{Ending, Pass, RecordRequest, was_interrupted};

use super::aside::{Aside, Findings, with_container_before};
use super::main_pass::{Planned, Record};
use super::stage::Stage;
use super::{Notice, scout};

const CHECK: Pass = Pass::Check { is_serial: false };
const INTERRUPTED: i32 = 130;

/// What the run comes to, once its failures have been confirmed.
#[derive(Debug, Default)]
pub struct Verdict {
    pub code: i32,
    /// Tests that passed natively, and fail again our way.
    pub forgiven: Vec<(TestIndex, Cause)>,
    /// Tests that failed once, and passed under the same conditions.
    pub flaky: Vec<TestIndex>,
    /// With instrumentation, the runner could not even load or finish the tests.
    pub is_unrecordable: bool,
    /// What the scout left behind broke the main pass.
    pub is_unscoutable: bool,
    pub ran_unchanged: bool,
}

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

pub fn judge(stage: &Stage, record: &Record, ending: &Ending) -> Result<Verdict> {
    let mut judge = Judge { stage, verdict: Verdict { code: ending.code, ..Verdict::default() } };
    let failed = record.planned.as_ref().map(Planned::failed).unwrap_or_default();
    if !ending.is_interrupted {
        match &record.planned {
            Some(_) if !failed.is_empty() && ending.code != 0 => {
                judge.confirm_failures(record, &failed)?
            }
            Some(planned)
                if ending.code == 0
                    || (planned.unfinished() == 0 && !planned.listing.has_errors) => {}
            _ => judge.confirm_error(record)?,
        }
    }
    let mut verdict = judge.verdict;
    if let Some(planned) = &record.planned {
        if !ending.is_interrupted {
            explain_scout(stage, planned, &mut verdict);
        }
        let is_short = planned.unfinished() > 0 && !planned.is_out_of_time;
        if verdict.code == 0 && !verdict.ran_unchanged && (is_short || !failed.is_empty()) {
            verdict.code = if was_interrupted() { INTERRUPTED } else { 1 };
        }
    }
    Ok(verdict)
}

/// The scout's failure does not count if the main pass cleared the test, but it is worth knowing why.
fn explain_scout(stage: &Stage, planned: &Planned, verdict: &mut Verdict) {
    let scouted = &planned.scouted;
    for test in super::aside::positions(&planned.listing, &scouted.failed().collect::<Vec<_>>()) {
        if planned.status(test) == Some(Status::Pass) {
            if scout::repeat(stage, scouted, &planned.listing).status(planned.id(test))
                == Some(Status::Fail)
            {
                verdict.forgiven.push((test, Cause::MovedAhead));
            } else {
                verdict.flaky.push(test);
            }
        }
    }
}

struct Judge<'a> {
    stage: &'a Stage<'a>,
    verdict: Verdict,
}

impl Judge<'_> {
    fn confirm_failures(&mut self, record: &Record, failed: &[TestIndex]) -> Result<()> {
        let planned = record.planned.as_ref().expect("tests have failed");
        let is_suspect = |&test: &TestIndex| {
            is_instrumented(record, planned, test)
                || reordering(planned, test).is_some()
                || may_be_scouts_doing(planned)
        };
        let suspects: Vec<TestIndex> = failed.iter().copied().filter(is_suspect).collect();
        if suspects.is_empty() || (planned.stops_at_failure && suspects.len() < failed.len()) {
            return Ok(());
        }
        if planned.stops_at_failure && self.is_final(record, planned, suspects[0]) {
            return Ok(());
        }
        // Tests beyond the last suspect cannot have a bearing on it.
        let last = suspects.iter().copied().max().unwrap_or(0);
        // Unless one of them cleans up what a test that has now run twice left behind.
        let ran_twice = suspects
            .iter()
            .any(|&test| planned.scouted.status(planned.id(test)) == Some(Status::Pass));
        let native: Vec<TestIndex> =
            (0..if ran_twice { planned.listing.tests.len() as TestIndex } else { last + 1 })
                .collect();
        (self.stage.notify)(Notice::Confirming(native.len()));
        let aside = Aside {
            stops_at_failure: planned.stops_at_failure,
            announces: true,
            ..Aside::default()
        };
        // A runner that cannot make this check leaves it to the unchanged command.
        let natively = aside.run(self.stage, &CHECK, &planned.ids(&native)).ok();
        let is_cleared = |&test: &TestIndex| {
            natively.as_ref().is_none_or(|natively| {
                matches!(
                    natively.status(planned.id(test)),
                    Some(Status::Pass | Status::Flaky | Status::Skip)
                )
            })
        };
        let cleared: Vec<TestIndex> = suspects.into_iter().filter(is_cleared).collect();
        if cleared.is_empty() || was_interrupted() {
            return Ok(());
        }

        let end = planned
            .plan
            .order
            .iter()
            .rposition(|test| ran_twice || cleared.contains(test))
            .unwrap_or(0);
        let order = planned.ids(&planned.plan.order[..=end]);
        let Ok(again) = self.our_way(record, &order) else { return Ok(()) };
        if was_interrupted() {
            return Ok(());
        }
        let (recurring, flaky): (Vec<_>, Vec<_>) = cleared
            .into_iter()
            .partition(|&test| again.status(planned.id(test)) == Some(Status::Fail));
        let (disturbed, flaky) = self.blame_scout(record, planned, flaky);
        (self.verdict.flaky, self.verdict.is_unscoutable) = (flaky, !disturbed.is_empty());
        let may_be_either = |&test: &TestIndex| {
            is_instrumented(record, planned, test) && reordering(planned, test).is_some()
        };
        let plainly = recurring
            .iter()
            .any(may_be_either)
            .then(|| Aside::default().run(self.stage, &CHECK, &order).ok())
            .flatten();
        let cause = |test: TestIndex| {
            let passes_plainly = plainly
                .as_ref()
                .is_some_and(|plainly| plainly.status(planned.id(test)) == Some(Status::Pass));
            reordering(planned, test).filter(|_| !passes_plainly).unwrap_or(Cause::Instrumentation)
        };
        if self.verdict.flaky.is_empty() {
            self.run_unchanged()?;
        }
        if natively.is_some() || self.verdict.code == 0 {
            self.verdict.forgiven = recurring.into_iter().map(|test| (test, cause(test))).collect();
            self.verdict.forgiven.extend(disturbed.into_iter().map(|test| (test, Cause::Scout)));
        }
        Ok(())
    }

    /// Splits tests that passed our way into those that fail after a scout, and the rest. All
    /// tests run, since a later one may be what cleans up.
    fn blame_scout(
        &self,
        record: &Record,
        planned: &Planned,
        tests: Vec<TestIndex>,
    ) -> (Vec<TestIndex>, Vec<TestIndex>) {
        if tests.is_empty() || !may_be_scouts_doing(planned) {
            return (Vec::new(), tests);
        }
        scout::repeat(self.stage, &planned.scouted, &planned.listing);
        let again = self.our_way(record, &planned.ids(&planned.plan.order)).unwrap_or_default();
        tests.into_iter().partition(|&test| again.status(planned.id(test)) == Some(Status::Fail))
    }

    /// The shortcut: the test ran changed code, and also fails as it would natively, as far as its
    /// own container goes.
    fn is_final(&self, record: &Record, planned: &Planned, test: TestIndex) -> bool {
        let footprint = planned.footprints[test as usize].as_ref();
        if !record.prepared.knowledge.touches_change(&planned.decision.view, test, footprint) {
            return false;
        }
        let own = with_container_before(&planned.listing, test);
        let ran_so = if self.stage.runner.capabilities().reorders_tests {
            planned.listing.workers.count == 1 && planned.plan.order.starts_with(&own)
        } else {
            own.iter().all(|&test| planned.decision.selected[test as usize])
        };
        let passed_scout = planned.scouted.status(planned.id(test)) == Some(Status::Pass);
        if ran_so && !passed_scout && !is_instrumented(record, planned, test) {
            return true;
        }
        let findings =
            Aside::default().run(self.stage, &Pass::Check { is_serial: true }, &planned.ids(&own));
        findings.is_ok_and(|findings| findings.status(planned.id(test)) == Some(Status::Fail))
    }

    /// The runner failed with no test to blame, before it was through.
    fn confirm_error(&mut self, record: &Record) -> Result<()> {
        let running = record.planned.as_ref().filter(|planned| !planned.listing.has_errors);
        let is_reordered = running.is_some_and(|planned| !is_native(&planned.plan.order));
        let has_recorded = running.is_some_and(|planned| !planned.plan.record.is_empty());
        let was_instrumented =
            record.request.as_ref().is_some_and(|request| !request.starts_late || has_recorded);
        if !was_instrumented && !is_reordered {
            return Ok(());
        }
        let (native, ours) = running.map_or_else(Default::default, |planned| {
            let all: Vec<&str> =
                planned.listing.tests.iter().map(|test| test.id.as_str()).collect();
            (self.stage.notify)(Notice::Confirming(all.len()));
            (all, planned.ids(&planned.plan.order))
        });
        let aside = Aside { stops_at_failure: true, ..Aside::default() };
        let passes_natively =
            aside.run(self.stage, &CHECK, &native).map_or(true, |findings| findings.code == 0);
        if passes_natively
            && self.our_way(record, &ours).is_ok_and(|findings| findings.code != 0)
            && !was_interrupted()
        {
            self.run_unchanged()?;
            self.verdict.is_unrecordable = self.verdict.code == 0 && !is_reordered;
        }
        Ok(())
    }

    fn our_way(&self, record: &Record, order: &[&str]) -> Result<Findings> {
        let recorded = record.planned.iter().flat_map(|planned| planned.ids(&planned.plan.record));
        let recording = record.request.clone().map(|request| (request, recorded.collect()));
        Aside { recording, ..Aside::default() }.run(self.stage, &CHECK, order)
    }

    /// Its output and its reports come last, so they agree with the verdict.
    fn run_unchanged(&mut self) -> Result<()> {
        (self.stage.notify)(Notice::RunningUnchanged);
        self.stage.runner.restore_state();
        self.verdict.code = self.stage.command.run_unchanged()?;
        self.verdict.ran_unchanged = true;
        Ok(())
    }
}

fn is_instrumented(record: &Record, planned: &Planned, test: TestIndex) -> bool {
    let is_active =
        |request: &RecordRequest| !request.starts_late || !planned.plan.record.is_empty();
    record.request.as_ref().is_some_and(is_active)
        && (record.setting.alters_code || planned.plan.record.contains(&test))
}

/// A scout that found a failure came too late to cause it.
fn may_be_scouts_doing(planned: &Planned) -> bool {
    !planned.scouted.results.is_empty() && planned.scouted.failed().next().is_none()
}

fn is_native(order: &[TestIndex]) -> bool {
    order.iter().copied().eq(0..order.len() as TestIndex)
}

/// How the tests before `test` differed from those that natively are, if they did.
fn reordering(planned: &Planned, test: TestIndex) -> Option<Cause> {
    let order = &planned.plan.order;
    let before = &order[..order.iter().position(|&other| other == test)?];
    if before.iter().filter(|&&other| other < test).count() < test as usize {
        return Some(Cause::MovedAhead);
    }
    // Workers that start with shares of the order run later tests alongside.
    let relevant = if planned.listing.workers.first_share > 0 { order } else { before };
    (before.len() > test as usize || !is_native(relevant)).then_some(Cause::Overtaken)
}
