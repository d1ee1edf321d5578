//! Test suites, prioritization techniques, schedules and metrics.
//!
//! This crate computes; it knows nothing of files, processes, clocks or test runners.

mod change;
pub mod engine;
pub mod history;
pub mod risk;
mod rows;
pub mod running;
mod suite;
mod technique;

pub use change::{Change, ChangedLine, Edit, LineKind};
pub use rows::Rows;
pub use suite::{Function, Readers, Source, Suite, Test, TestIndex, Unit, UnitIndex};
pub use technique::{RankError, Ranked, Ranking, Technique};
