//! Test suites, prioritization techniques, schedules and metrics.
//!
//! This crate computes; it knows nothing of files, processes, clocks or test runners.

mod change;
pub mod engine;
mod fault;
pub mod history;
mod profile;
pub mod risk;
mod rows;
pub mod running;
mod suite;
mod technique;

pub use change::{Change, ChangedLine, Edit, LineKind};
pub use fault::Fault;
pub use profile::{Operation, Profile};
pub use rows::Rows;
pub use suite::{
    Function, Readers, Source, Suite, Test, TestIndex, Unit, UnitIndex, UnknownChange,
};
pub use technique::{RankError, Ranked, Ranking, Technique};
