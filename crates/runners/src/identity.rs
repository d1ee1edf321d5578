//! The ids of tests that reports name: the same that the runners give them when they run.

pub use crate::pytest::identity::{PytestClasses, PythonModules};

/// A Rust test's id, from the `classname` and `name` of a cargo-nextest report.
pub fn nextest(binary: &str, name: &str) -> String {
    format!("{binary} {name}")
}
