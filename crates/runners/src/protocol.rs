//! What runners tell and are told. A test is named by its position in the [`Listing`].

use std::collections::BTreeMap;

use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use serde::{Deserialize, Serialize};

/// The conditions that tests run under.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Setting {
    /// The toolchain, packages and features, in any words. A pass counts only under equal ones.
    pub description: String,
    /// Recording changes the project's code, for tests that are not recorded too.
    pub alters_code: bool,
}

/// How to record coverage.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct RecordRequest {
    /// What runs at load time is known, so nothing need be instrumented before the plan.
    pub starts_late: bool,
    /// Files not to instrument.
    pub leave_alone: Vec<String>,
    /// Files whose [`Outline`] is known already.
    pub outlined: Vec<String>,
}

/// The tests that the command would run, in native order.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct Listing {
    /// Ids are unique.
    pub tests: Vec<ListedTest>,
    /// Ids of tests that exist, and that the command's filters leave out.
    pub filtered_out: Vec<String>,
    /// Whether these two lists hold every test of the containers that they name.
    pub has_whole_containers: bool,
    /// Whether they also name every container that there is.
    #[serde(default)]
    pub is_complete: bool,
    /// The command's filters pick cases inside the tests, so a pass says nothing of a whole test.
    #[serde(default)]
    pub runs_parts: bool,
    /// Further listings may follow, each with a [`Plan`] in its own positions. Events count on
    /// through all of them, and `is_complete` is said of all together.
    #[serde(default)]
    pub is_batch: bool,
    /// Tests that share a set-up have to run together. Their set-ups are named outermost first.
    #[serde(default)]
    pub nests: bool,
    /// Some tests could not be loaded.
    pub has_errors: bool,
    /// The command itself says to stop at the first failure.
    pub stops_at_failure: bool,
    /// A test that takes its worker down is tried again.
    pub retries_crashes: bool,
    /// The time spent loading tests, which a scout of a few files is mostly spared; 0 if a second
    /// process must not run alongside.
    pub loading_seconds: f64,
    /// How tests run side by side.
    pub workers: Workers,
}

/// One test, and what limits its place in the order.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct ListedTest {
    /// The same wherever in the project the command is called from.
    pub id: String,
    /// The module or binary that holds it.
    pub container: String,
    /// The file that defines it, from the project's root.
    pub file: Option<String>,
    /// Names of the set-up that it shares with other tests.
    pub setups: Vec<String>,
    /// It stays among the neighbours that have this tier.
    pub tier: String,
    /// It needs the earlier tests of this chain to run before it.
    pub chain: Option<String>,
    /// Where it is defined, if its container holds none of the tests that are defined with it.
    pub origin: Option<String>,
    /// It loads the project's code afresh, so it uses nothing that another test computed.
    pub is_isolated: bool,
}

/// How tests run side by side.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub struct Workers {
    /// How many at once.
    pub count: usize,
    /// Each worker starts with this many consecutive tests; 0 if they are dealt in another way.
    pub first_share: usize,
}

impl Default for Workers {
    fn default() -> Self {
        Self { count: 1, first_share: 0 }
    }
}

/// What to run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Plan {
    /// Tests that are absent are left out.
    pub order: Vec<TestIndex>,
    /// The tests whose coverage is wanted.
    pub record: Vec<TestIndex>,
    /// Whether a [`Flow::Stop`](crate::Flow::Stop) may follow.
    pub may_stop: bool,
    /// Whether it follows the first failure, which a runner may be able to see to by itself.
    pub stops_at_failure: bool,
}

/// Something that happened in a pass.
#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// The runner's own rules add to the plan or reorder it, and this is what will run.
    Amended(Vec<TestIndex>),
    /// A test of a batch turned out to be one that the command's filters leave out.
    Withdrawn(TestIndex),
    /// A test is failing; it may still have to tear down.
    Failed(TestIndex),
    /// A test ran out of stack. How deep it gets depends on probes, and on what a compiler has
    /// optimized by then, so a failure of our doing need not recur.
    Overflowed(TestIndex),
    /// A test is about to tear down, so a stop now lets it close what it shares with others.
    TearingDown(TestIndex),
    /// A test's verdict. A later one replaces it.
    Finished(TestIndex, TestResult),
    /// What a test ran.
    Covered(TestIndex, Footprint),
    /// What ran outside any test; there can be several of these.
    Loaded(Footprint),
    /// Lines, by path, at which the project's code opened one of its files.
    Opened(BTreeMap<String, Vec<u32>>),
    /// A source file's functions.
    Outlined(Outline),
    /// A shared set-up was made and torn down.
    SetUp {
        /// As in [`ListedTest::setups`]. It starts with `::` if it lasts for the whole process.
        name: String,
        /// The time for both.
        seconds: f64,
    },
}

/// A test's verdict and time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TestResult {
    /// The verdict.
    pub status: Status,
    /// Without shared set-up.
    pub seconds: f64,
    /// The runner timed only a group, of which this is an even share.
    pub is_estimate: bool,
}

impl TestResult {
    pub(crate) fn timed(status: Status, seconds: f64) -> Self {
        Self { status, seconds, is_estimate: false }
    }
}

/// What a stretch of a run depended on. Paths start at the project's root.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
pub struct Footprint {
    /// The lines that ran, in any order. Lines that are not executable may be among them.
    pub lines: BTreeMap<String, Vec<u32>>,
    /// Files that were read.
    pub reads: Vec<String>,
    /// Something ran that could not be followed, so anything may matter.
    pub opaque: bool,
}

/// The executable lines of a source file.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct Outline {
    /// From the project's root.
    pub path: String,
    /// Names, empty for top-level code, with ascending lines.
    pub functions: Vec<(String, Vec<u32>)>,
}
