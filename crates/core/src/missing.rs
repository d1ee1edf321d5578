//! Data that a technique or a metric needs, and where to get it.

/// What a suite lacks. Each message completes "… needs".
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Missing {
    /// [`Suite::coverage`](crate::Suite::coverage).
    #[error(
        "each test's coverage: add coverage.txt or coverage.csv to a suite folder, or run \
         `firstfail record` in a project"
    )]
    Coverage,
    /// Coverage of functions, from either source.
    #[error("function coverage: add coverage-function.txt, or units.csv with a `function` column")]
    FunctionCoverage,
    /// The function that each unit lies in.
    #[error("the function of each unit: add units.csv with a `function` column")]
    Functions,
    /// Any change.
    #[error(
        "a change: add changes.csv to a suite folder, or run `firstfail record` in a project \
         before editing it"
    )]
    Change,
    /// The choice of one change among several.
    #[error("one change of the suite's {0}: choose it with --change")]
    ChoiceOfChange(usize),
    /// A fault that some test reveals.
    #[error("a fault that some test reveals, from faults.csv in a suite folder")]
    Faults,
    /// [`Suite::profile`](crate::Suite::profile).
    #[error(
        "an operational profile: add operations.csv and uses.csv to a suite folder, or \
         operations to a project's firstfail.toml"
    )]
    Profile,
}
