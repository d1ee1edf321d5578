//! The last run, and the health of a project's tests.

mod health;
mod last_run;
mod uncovered;

use anyhow::{Context, Result};
use firstfail_core::history::Run;
use serde::Serialize;

pub use self::health::{OrderDependent, Slow, Unsteady};
pub use self::last_run::{Decisions, LastRun, Step};
pub use self::uncovered::Uncovered;
use crate::Project;

/// What `firstfail report` shows.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Report {
    /// The number of tests that exist.
    pub tests: usize,
    /// The number of runs that are kept.
    pub runs: usize,
    /// The latest run made here or, without one, the newest that is known.
    pub last_run: Option<LastRun>,
    /// What no test covers of that run's change and of edits since; `None` if coverage cannot tell.
    pub uncovered: Option<Vec<Uncovered>>,
    /// Every test that was timed, slowest first.
    pub slow: Vec<Slow>,
    /// Tests that both failed and passed in one run, most often first.
    pub flaky: Vec<Unsteady>,
    /// Other tests whose verdicts keep changing.
    pub flipping: Vec<Unsteady>,
    /// Tests that failed only because of the order.
    pub order_dependent: Vec<OrderDependent>,
}

impl Report {
    /// The strings are warnings for the user.
    pub fn of(project: &Project) -> Result<(Self, Vec<String>)> {
        let (suite, warnings) = project.suite()?;
        let store = project.open_store()?;
        let stored = store.last_run().with_context(|| project.store_trouble())?;
        let memory = store.recall(None, None).with_context(|| project.store_trouble())?;
        let changes = stored.as_ref().map_or(&[][..], |run| &run.account.changes);
        // Reports do not say what changed, so there an empty list proves nothing.
        let has_edits = |run: &Run| !run.changed_files.is_empty();
        let knows_edits = stored.is_some() || suite.history.iter().any(has_edits);
        let (flaky, flipping) = health::unsteady(&suite, knows_edits);
        let report = Self {
            tests: suite.tests.len(),
            runs: suite.history.len(),
            uncovered: uncovered::since(project.root(), &suite, changes),
            last_run: LastRun::of(&suite, stored),
            slow: health::slow(&suite),
            flaky,
            flipping,
            order_dependent: health::order_dependent(&suite, memory),
        };
        Ok((report, warnings))
    }
}
