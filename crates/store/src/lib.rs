//! What firstfail has learned of a project, and fingerprints of its files.
//!
//! The store is one SQLite file. It holds test ids, paths, function names, verdicts, times and
//! hashes: never source text, test output, command arguments or environment values.

mod account;
mod blob;
mod database;
mod error;
pub mod fingerprint;
mod learn;
mod memory;
mod prune;
mod runs;
mod schema;
mod tree;

pub use account::{Account, ChangedFile, LastRun};
pub use database::Store;
pub use error::StoreError;
pub use learn::{Footprint, Lesson, TestLesson};
pub use memory::{
    Configuration, Fidelity, FileVersion, KnownTest, LineSet, Memory, Outline, Restraint, Snapshot,
    State,
};
pub use runs::{DEFAULT_KEPT_RUNS, RunRecord, TestOutcome};
pub use tree::{KnownFiles, Tree};
