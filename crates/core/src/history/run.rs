//! The record of one run.

use crate::TestIndex;

/// One past run of some of a suite's tests.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Run {
    /// Unique in its history.
    pub id: String,
    /// One for each test that ran or was skipped.
    pub outcomes: Vec<Outcome>,
    /// The paths that changed since the run before, where known.
    pub changed_files: Vec<String>,
}

/// How one test fared in one run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Outcome {
    /// The test.
    pub test: TestIndex,
    /// Its verdict.
    pub status: Status,
    /// Its own time, without set-up that it shares with other tests.
    pub seconds: f64,
}

/// A test's verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Status {
    /// It passed.
    Pass,
    /// It failed, or its set-up or tear-down did.
    Fail,
    /// It both failed and passed on the same code.
    Flaky,
    /// The runner skipped it.
    Skip,
}
