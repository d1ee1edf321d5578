//! The verdict. We must not turn a green build red, nor a red one green.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use firstfail_runners::{Ending, was_interrupted};

use super::exposure::Cause;
use super::record::{Planned, Record};
use super::stage::Stage;
use super::{Notice, confirm, scout};

const INTERRUPTED: i32 = 130;
const UNLOADABLE: &str =
    "some tests do not load when they are instrumented, so they have no coverage";

/// What the run comes to, once its failures have been confirmed.
#[derive(Debug, Default)]
pub struct Verdict {
    pub code: i32,
    /// Tests that passed natively, and fail again our way.
    pub forgiven: BTreeMap<TestIndex, Cause>,
    /// Tests that failed once, and passed under the same conditions.
    pub flaky: BTreeSet<TestIndex>,
    /// With instrumentation, the runner could not even load or finish the tests.
    pub is_unrecordable: bool,
    pub ran_unchanged: bool,
}

impl Verdict {
    pub fn reach(stage: &Stage, record: &Record, ending: &Ending) -> Result<Self> {
        let mut verdict = Self { code: ending.code, ..Self::default() };
        // A trial judges its tests by runs of its own.
        if ending.code != 0 && !ending.is_interrupted && !stage.command.is_trial {
            verdict.confirm(stage, record)?;
        }
        if let Some(planned) = &record.planned {
            if !ending.is_interrupted {
                verdict.explain_scout(stage, planned);
            }
            let is_short = planned.unfinished() > 0 && !planned.is_out_of_time;
            // We stopped for what looked like a failure, and was only a test's own output.
            let is_false_alarm = planned.plan.stops_at_failure
                && planned.seen.has_failure
                && planned.failed().is_empty();
            if verdict.code == 0 && is_short && is_false_alarm && !was_interrupted() {
                verdict.run_unchanged(stage)?;
            }
            if verdict.code == 0
                && !verdict.ran_unchanged
                && (is_short || !planned.failed().is_empty())
            {
                verdict.code = if was_interrupted() { INTERRUPTED } else { 1 };
            }
        }
        Ok(verdict)
    }

    /// Whether what the scout left behind broke the main pass.
    pub fn is_unscoutable(&self) -> bool {
        self.forgiven.values().any(|&cause| cause == Cause::Scout)
    }

    fn confirm(&mut self, stage: &Stage, record: &Record) -> Result<()> {
        let failed = record.planned.as_ref().map(Planned::failed).unwrap_or_default();
        match &record.planned {
            Some(planned) if !failed.is_empty() => {
                let doubts = confirm::failures(stage, record, planned, &failed);
                if doubts.flaky.is_empty() && !doubts.ours.is_empty() {
                    self.run_unchanged(stage)?;
                }
                if !doubts.are_unchecked || self.code == 0 {
                    self.forgiven.extend(doubts.ours);
                }
                self.flaky.extend(doubts.flaky);
            }
            // Every test passed, so this is a rule of the project's, such as a coverage threshold,
            // unless we changed what is built beside the tests.
            Some(planned) if planned.unfinished() == 0 && !planned.listing.has_errors => {
                let is_built_for_us =
                    record.setting.alters_code && !stage.runner.capabilities().records_as_it_runs;
                if is_built_for_us && record.was_instrumented() {
                    self.run_unchanged(stage)?;
                }
            }
            _ => {
                if let Some(cause) = confirm::error(stage, record) {
                    self.run_unchanged(stage)?;
                    self.is_unrecordable = self.code == 0 && cause == Cause::Instrumentation;
                    if self.is_unrecordable && stage.options.records_all {
                        stage.warn(UNLOADABLE.to_owned());
                    }
                }
            }
        }
        Ok(())
    }

    /// Its output and its reports come last, so they agree with the verdict.
    fn run_unchanged(&mut self, stage: &Stage) -> Result<()> {
        (stage.notify)(Notice::RunningUnchanged);
        stage.runner.restore_state();
        self.code = stage.command.run_unchanged()?;
        self.ran_unchanged = true;
        Ok(())
    }

    /// The scout's failure does not count if the main pass cleared the test, but it must not recur.
    fn explain_scout(&mut self, stage: &Stage, planned: &Planned) {
        let mut cleared = planned.scouts_failures();
        cleared.retain(|&test| planned.status(test) == Some(Status::Pass));
        if cleared.is_empty() {
            return;
        }
        let again = scout::repeat(stage, &planned.scouted, &planned.listing);
        for test in cleared {
            if again.status(planned.id(test)) == Some(Status::Fail) {
                self.forgiven.insert(test, Cause::MovedAhead);
            } else {
                self.flaky.insert(test);
            }
        }
    }
}
