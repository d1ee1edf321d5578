//! Control of test runners for firstfail.
//!
//! A [`Runner`] starts the user's command, lists its tests, runs those that a [`Conductor`] picks
//! and reports what happened. It decides nothing.

mod cache;
mod cargo;
mod command;
mod covered;
mod ctest;
mod custom;
#[cfg(test)]
mod fuzz;
mod gcov;
mod go;
pub mod identity;
mod javascript;
mod jvm;
mod nextest;
mod output;
mod plugin;
mod process;
mod protocol;
mod pytest;
mod runner;
mod shim;
mod state;
mod words;

pub use cache::lasting as cache_folder;
pub use command::TestCommand;
pub use process::{family, link_program as symlink, was_interrupted};
pub use protocol::{
    Event, Footprint, ListedTest, Listing, Outline, Plan, RecordRequest, Setting, TestResult,
    Workers,
};
pub use runner::{Capabilities, Conductor, Ending, Flow, Pass, Recognition, Runner};
pub use shim::act_as_shim;

/// The runners that firstfail knows, as users would name them.
pub const SUPPORTED: &str =
    "pytest, cargo test, cargo nextest, ctest, go test, Jest, Vitest, Maven and Gradle";

/// Finds the runner that `command` calls.
pub fn recognize(command: &TestCommand) -> Recognition {
    if let Some(reason) = process::UNSUPPORTED {
        return Recognition::Unsupported(reason.to_owned());
    }
    let recognizers = [
        custom::recognize,
        pytest::recognize,
        nextest::recognize,
        cargo::recognize,
        ctest::recognize,
        go::recognize,
        javascript::recognize,
        jvm::recognize,
    ];
    recognizers.iter().find_map(|recognize| recognize(command)).unwrap_or(Recognition::Unknown)
}
