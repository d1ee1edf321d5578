//! What a run tells its caller, which alone talks to the user.

use std::collections::BTreeMap;

/// News while a run is under way.
#[derive(Debug, Clone, PartialEq)]
pub enum Notice {
    /// Trouble of ours, which does not change the verdict.
    Warning(String),
    /// The command calls no runner that we know, and runs unchanged.
    Unknown,
    /// Sent once, before the first test.
    Opening(Opening),
    /// Sent once for each test, as soon as it fails.
    Failed {
        /// Its id.
        test: String,
        /// The runner's output may be in the middle of a line.
        is_mid_line: bool,
    },
    /// This many tests are being run again, in native order and out of sight.
    Confirming(usize),
    /// Our way of running seems to have caused a failure, so the unchanged command decides.
    RunningUnchanged,
}

/// What changed, and what goes first.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Opening {
    /// No listed test has run before.
    pub is_learning: bool,
    /// The files that some listed test has yet to pass on.
    pub changed_files: Vec<String>,
    /// Their changed lines, as far as those are known.
    pub changed_lines: usize,
    /// The commit that the working tree was compared with, if any.
    pub against: Option<String>,
    /// The test that goes first, unless the order is native.
    pub first: Option<String>,
    /// A changed file that keeps `--affected` from leaving anything out.
    pub unbounded: Option<String>,
}

/// How a run ended.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Summary {
    /// The exit code.
    pub code: i32,
    /// The tests that the command lists. With none, the other fields are empty.
    pub listed: usize,
    /// Tests that passed, in the end.
    pub passed: usize,
    /// Tests that the runner skipped.
    pub skipped: usize,
    /// Tests that failed, in the order in which they did.
    pub failed: Vec<String>,
    /// Tests that failed and also passed under the same conditions.
    pub flaky: Vec<String>,
    /// Tests that fail only in our order or alone, and will keep their place.
    pub order_dependent: Vec<String>,
    /// Tests that fail only while coverage is recorded.
    pub unrecordable: Vec<String>,
    /// The files, from the project's root, that define the tests named above, as far as known.
    pub files: BTreeMap<String, String>,
    /// Tests left out by a stop, a budget, a selection or a shard.
    pub left_out: usize,
    /// Those of them that belong to other shards.
    pub on_other_shards: usize,
    /// Tests that the runner was to run, and gave no verdict for.
    pub unreported: usize,
    /// The first failure that stands.
    pub first_failure: Option<FirstFailure>,
    /// Tests whose coverage was recorded.
    pub recorded: usize,
    /// Coverage is missing or outdated for most tests, and only `record` can take it.
    pub wants_recording: bool,
    /// Something else reordered the tests after us.
    pub was_order_ignored: bool,
    /// The verdict is that of the unchanged command, run afterwards.
    pub ran_unchanged: bool,
    /// The scout's run broke the main one, and will not be repeated.
    pub gave_up_scouting: bool,
    /// The user cut it short.
    pub was_interrupted: bool,
}

/// The wait for a failure.
#[derive(Debug, Clone, PartialEq)]
pub struct FirstFailure {
    /// Its id.
    pub test: String,
    /// From the start of the run until it was announced.
    pub seconds: f64,
    /// Its place among the tests in the order that they were tried, from 1.
    pub rank: usize,
}
