//! The interface between the driver and every runner.

use std::time::Duration;

use crate::{Event, Listing, Plan, RecordRequest, Setting};

/// What a command turned out to be.
pub enum Recognition {
    /// It runs tests, under this runner.
    Runner(Box<dyn Runner>),
    /// It calls a known runner for something else, such as its help.
    NoTests,
    /// It calls a known runner in a way that cannot be controlled, for this reason.
    Unsupported(String),
    /// It calls no known runner.
    Unknown,
}

/// One test command, which can be executed several times, and from several threads at once.
pub trait Runner: Sync {
    /// As users know it.
    fn name(&self) -> &'static str;

    /// What it can do.
    fn capabilities(&self) -> Capabilities;

    /// Runs the command once. An error means that trouble of ours kept the tests from running.
    fn execute(&self, pass: &Pass, conductor: &mut dyn Conductor) -> anyhow::Result<Ending>;

    /// Whether [`Pass::Record`] can get coverage at all.
    fn can_record(&self) -> bool {
        true
    }

    /// Undoes what the main pass left for the runner's next run, such as a list of failures.
    fn restore_state(&self) {}

    /// For a command that does not build: one of the project's files, given from its root, that
    /// was edited after the build that the main pass tested.
    fn unbuilt<'a>(&self, _paths: &[&'a str]) -> Option<&'a str> {
        None
    }
}

/// What a runner can do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Capabilities {
    /// It can run tests in any order. If not, it runs whole containers, each in its own order, and
    /// is scouted while its main pass waits for a plan.
    pub reorders_tests: bool,
    /// It takes coverage in an ordinary run. If not, only in [`Pass::Record`].
    pub records_as_it_runs: bool,
    /// Its output may be in the middle of a line when a test fails.
    pub fails_mid_line: bool,
    /// How the names of its source files end.
    pub source_suffixes: &'static [&'static str],
}

/// Why the command is executed. Only the main and recording passes show output or write reports.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Pass {
    /// The user's run.
    Main,
    /// The user's run, with whatever it takes to get coverage.
    Record,
    /// An advisory run of a few tests that starts sooner than the main pass can.
    Scout {
        /// The containers of those tests; no others need to be loaded.
        containers: Vec<String>,
        /// It is ended after this long.
        limit: Duration,
    },
    /// A run that repeats or confirms a failure.
    Check {
        /// Whether to use one worker, whatever the command says.
        is_serial: bool,
    },
}

impl Pass {
    /// Whether its output and reports are withheld.
    pub fn is_aside(&self) -> bool {
        matches!(self, Self::Scout { .. } | Self::Check { .. })
    }
}

/// Makes the decisions of one pass. The calls come in this order; the first two at most once,
/// unless the listing comes in batches.
pub trait Conductor {
    /// The runner has started and has loaded none of the project. `Some` asks it to be ready to
    /// record coverage.
    fn begin(&mut self, setting: Setting) -> Option<RecordRequest>;

    /// The tests are known.
    fn plan(&mut self, listing: Listing) -> Plan;

    /// Something happened.
    fn observe(&mut self, event: Event) -> Flow;
}

/// Whether to start further tests.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    /// Go on.
    Continue,
    /// Start no more. The exit code is then that of the tests that ran.
    Stop,
}

/// How a pass ended.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Ending {
    /// As a shell would report it.
    pub code: i32,
    /// The user cut it short, from inside the runner or with a signal.
    pub is_interrupted: bool,
    /// Trouble of ours that did not keep the tests from running.
    pub warning: Option<String>,
}
