//! What firstfail has learned of a project, and fingerprints of its files.
//!
//! The store is one SQLite file. It holds test ids, paths, function names, verdicts, times and
//! hashes: never source text, test output, command arguments or environment values.

mod account;
mod blob;
mod database;
mod error;
mod facts;
pub mod fingerprint;
mod index;
mod known_files;
mod learn;
mod memory;
mod names;
mod parts;
mod prune;
mod recap;
mod runs;
mod schema;
pub mod sync;
mod tree;

pub use account::{Account, ChangedFile, LastRun};
pub use database::Store;
pub use error::StoreError;
pub use facts::{
    Configuration, Fidelity, FileVersion, Home, LineSet, LineSets, Outline, Restraint, Snapshot,
    merge_outlines,
};
pub use known_files::KnownFiles;
pub use learn::{Footprint, Lesson, TestLesson};
pub use memory::{KnownTest, Memory, State};
pub use runs::{DEFAULT_KEPT_RUNS, RunRecord, TestOutcome};
pub use tree::Tree;
