//! The custom runner.
