//! Known faults: what they cost, and how hard they are to reveal.

use crate::TestIndex;

/// A fault and the tests that reveal it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Fault {
    /// Opaque text, unique in the suite.
    pub id: String,
    /// Ascending and without repeats; empty if no test reveals it.
    pub tests: Vec<TestIndex>,
    /// The change that it is in; `None` for a fault of every version.
    pub change: Option<String>,
    /// Its severity, where it was stated outright.
    pub cost: Option<f64>,
}
