//! One test's past, in a few numbers.

use super::{Outcome, Status};

/// How much the latest verdict counts in each moving average.
const FAILURE_MEMORY: f64 = 0.5;
const FLIP_MEMORY: f64 = 0.05;
const TIME_MEMORY: f64 = 0.2;
/// A failure stops being a reason to move a test once it has passed this often in a row.
const FORGIVEN_AFTER: u32 = 10;

/// What a test's runs so far come to. Runs are numbered from 1.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Track {
    /// The latest run that listed it; 0 for none.
    pub last_run: u32,
    /// Its verdict in that run.
    pub last_status: Option<Status>,
    /// The runs in which it was not skipped.
    pub verdicts: u32,
    /// How many of those it failed.
    pub failures: u32,
    /// How many of those were flaky.
    pub flakes: u32,
    /// The latest run in which it failed or was flaky; 0 for none.
    pub last_trouble: u32,
    /// Whether it was flaky in that run.
    pub was_flaky_last: bool,
    /// Its passes since then.
    pub passes_in_a_row: u32,
    /// Its failures since it last did not fail.
    pub failures_in_a_row: u32,
    /// A quick moving average of failure, in which a flaky run counts half.
    pub failure_rate: f64,
    /// A slow moving average of changes of verdict.
    pub flip_rate: f64,
    /// A moving average of its time.
    pub seconds: f64,
}

impl Track {
    /// Whether it failed in the latest run that listed it.
    pub fn is_failing(&self) -> bool {
        self.last_status == Some(Status::Fail)
    }

    /// Whether it failed or was flaky lately.
    pub fn is_under_suspicion(&self) -> bool {
        self.last_trouble > 0 && self.passes_in_a_row < FORGIVEN_AFTER
    }

    pub(super) fn note(&mut self, run: u32, outcome: &Outcome) {
        self.last_run = run;
        self.last_status = Some(outcome.status);
        let was_failing = self.failures_in_a_row > 0;
        let (failure, flipped) = match outcome.status {
            Status::Skip => return,
            Status::Pass => (0.0, was_failing),
            Status::Flaky => (0.5, true),
            Status::Fail => (1.0, !was_failing),
        };
        let (passed, failed) = (outcome.status == Status::Pass, outcome.status == Status::Fail);
        self.verdicts += 1;
        self.failures += u32::from(failed);
        self.flakes += u32::from(outcome.status == Status::Flaky);
        if !passed {
            (self.last_trouble, self.was_flaky_last) = (run, !failed);
        }
        self.passes_in_a_row = if passed { self.passes_in_a_row + 1 } else { 0 };
        self.failures_in_a_row = if failed { self.failures_in_a_row + 1 } else { 0 };
        self.failure_rate += FAILURE_MEMORY * (failure - self.failure_rate);
        self.flip_rate += FLIP_MEMORY * (f64::from(flipped) - self.flip_rate);
        let share = TIME_MEMORY.max(1.0 / f64::from(self.verdicts));
        self.seconds += share * (outcome.seconds - self.seconds);
    }
}
