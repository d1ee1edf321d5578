//! What past runs say of each test's time and latest verdict.

use firstfail_core::history::{Run, Status};

/// Enough for a median to pass over one slow run, and few enough to follow a real change.
const TIMES_KEPT: usize = 3;

/// One test's recent past.
#[derive(Debug, Clone, Default)]
pub struct Past {
    passes: Vec<f64>,
    /// A failing test stops early, so this time counts only where it never passed.
    last_failure: Option<f64>,
    pub last_status: Option<Status>,
    /// Runs since it last took part in one; all of them if it never did.
    pub idle_runs: usize,
}

impl Past {
    pub fn of_each(runs: &[Run], tests: usize) -> Vec<Self> {
        let mut pasts = vec![Self { idle_runs: runs.len(), ..Self::default() }; tests];
        for (age, run) in runs.iter().rev().enumerate() {
            for outcome in &run.outcomes {
                let past = &mut pasts[outcome.test as usize];
                past.last_status.get_or_insert(outcome.status);
                past.idle_runs = past.idle_runs.min(age);
                match outcome.status {
                    Status::Pass if past.passes.len() < TIMES_KEPT => {
                        past.passes.push(outcome.seconds)
                    }
                    Status::Fail | Status::Flaky => {
                        past.last_failure = past.last_failure.or(Some(outcome.seconds))
                    }
                    Status::Pass | Status::Skip => {}
                }
            }
        }
        pasts
    }

    /// Unknown for a test that never ran or was always skipped.
    pub fn seconds(&self) -> Option<f64> {
        median(self.passes.clone()).or(self.last_failure)
    }
}

/// The lower of the middle two, since noise only ever adds time.
pub fn median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}
