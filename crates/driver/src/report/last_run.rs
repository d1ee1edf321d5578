//! One run's tests, with their places and the reasons for them.

use firstfail_core::Suite;
use firstfail_core::history::{Outcome, Status};
use firstfail_store as store;
use rustc_hash::FxHashMap;
use serde::Serialize;

/// A run, test by test.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct LastRun {
    /// How many newer runs came from reports or other machines.
    pub newer_runs: usize,
    /// `None` for a run that was not made here, whose order is not known.
    #[serde(flatten)]
    pub decisions: Option<Decisions>,
    /// The tests that ran, as they ran, and then the rest.
    pub order: Vec<Step>,
}

/// What is known only of a run that was made here.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Decisions {
    /// In RFC 3339 form, in UTC.
    pub started: String,
    /// The runner's name.
    pub runner: String,
    /// The technique's name.
    pub technique: String,
    /// What it exited with.
    pub exit_code: i32,
    /// How long it took.
    pub seconds: f64,
    /// Seconds until its first failure.
    pub first_failure: Option<f64>,
    /// The files that its tests had yet to pass on.
    pub changed_files: Vec<String>,
}

/// One test of a run.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Step {
    /// Its id.
    pub test: String,
    /// `pass`, `fail`, `flaky`, `skip`, `not run`, or `removed` if it has since ceased to exist.
    pub status: &'static str,
    /// Its own time, if it ran.
    pub seconds: Option<f64>,
    /// Whether there was a reason to bring it forward.
    pub moved: bool,
    /// Those reasons as they then stood, for the first tests that `risk` moved.
    pub reasons: Vec<String>,
}

impl LastRun {
    pub(super) fn of(suite: &Suite, stored: Option<store::LastRun>) -> Option<Self> {
        let Some(store::LastRun { id, started, runner, order, account }) = stored else {
            let step =
                |it: &Outcome| Step::new(suite.tests[it.test as usize].id.clone(), Some(Some(it)));
            let order = suite.history.last()?.outcomes.iter().map(step).collect();
            return Some(Self { newer_runs: 0, decisions: None, order });
        };
        let newer_runs = suite.history.iter().rev().position(|run| run.id == id);
        let run = newer_runs.and_then(|age| suite.history.iter().nth_back(age));
        let mut outcomes: FxHashMap<&str, Option<&Outcome>> =
            suite.tests.iter().map(|test| (test.id.as_str(), None)).collect();
        for outcome in run.iter().flat_map(|run| &run.outcomes) {
            outcomes.insert(&suite.tests[outcome.test as usize].id, Some(outcome));
        }
        let step = |(test, moved): (String, bool)| {
            let outcome = outcomes.get(test.as_str()).copied();
            Step { moved, ..Step::new(test, outcome) }
        };
        let mut order: Vec<Step> = order.into_iter().zip(account.moved).map(step).collect();
        for (place, reasons) in account.reasons {
            order.get_mut(place as usize)?.reasons = reasons;
        }
        let decisions = Decisions {
            started: jiff::Timestamp::from_second(started / 1_000_000).ok()?.to_string(),
            runner,
            technique: account.technique,
            exit_code: account.exit_code,
            seconds: account.seconds,
            first_failure: account.first_failure,
            changed_files: account.changes.into_iter().map(|file| file.path).collect(),
        };
        Some(Self { newer_runs: newer_runs.unwrap_or(0), decisions: Some(decisions), order })
    }
}

impl Step {
    /// `outcome` is `None` for a test that is gone, and `Some(None)` for one that did not run.
    fn new(test: String, outcome: Option<Option<&Outcome>>) -> Self {
        let status = match outcome.map(|outcome| outcome.map(|it| it.status)) {
            Some(Some(Status::Pass)) => "pass",
            Some(Some(Status::Fail)) => "fail",
            Some(Some(Status::Flaky)) => "flaky",
            Some(Some(Status::Skip)) => "skip",
            Some(None) => "not run",
            None => "removed",
        };
        let seconds = outcome.flatten().filter(|it| it.status != Status::Skip).map(|it| it.seconds);
        Self { test, status, seconds, moved: false, reasons: Vec::new() }
    }
}
