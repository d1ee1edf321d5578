//! Control of test runners for firstfail.
//!
//! A [`Runner`] starts the user's command, lists its tests, runs those that a [`Conductor`] picks
//! and reports what happened. It decides nothing.

mod cache;
mod cargo;
mod command;
pub mod identity;
mod plugin;
mod process;
mod protocol;
mod pytest;
mod runner;

pub use cargo::act_as_shim;
pub use command::TestCommand;
pub use process::was_interrupted;
pub use protocol::{
    Event, Footprint, ListedTest, Listing, Outline, Plan, RecordRequest, Setting, TestResult,
    Workers,
};
pub use runner::{Capabilities, Conductor, Ending, Flow, Pass, Recognition, Runner};

/// The runners that firstfail knows, as users would name them.
pub const SUPPORTED: &str = "pytest and cargo test";

/// Finds the runner that `command` calls.
pub fn recognize(command: &TestCommand) -> Recognition {
    pytest::recognize(command).or_else(|| cargo::recognize(command)).unwrap_or(Recognition::Unknown)
}
