//! Test suites, prioritization techniques, schedules and metrics.
//!
//! This crate computes; it knows nothing of files, processes, clocks or test runners.
//!
//! Describe a [`Suite`], order it with a [`Technique`], and judge the order with [`metrics`]:
//!
//! ```
//! use firstfail_core::metrics::Timeline;
//! use firstfail_core::{Rows, Suite, Technique, Test};
//!
//! let coverage = Rows::from_iter([vec![0, 1], vec![0, 1, 2, 4], vec![0, 3, 4]]);
//! let suite = Suite {
//!     tests: vec![Test::new("T1", 5.0), Test::new("T2", 10.0), Test::new("T3", 4.0)],
//!     coverage: Some(coverage.clone().into()),
//!     ..Suite::default()
//! };
//! let order = Technique::AcovStat.order(&suite, None, 0)?;
//! assert_eq!(order.tests, [2, 0, 1]);
//!
//! let scores = Timeline::complete(&suite, &order.tests)?.coverage_scores(&coverage);
//! assert_eq!(scores.ce?, 11.0 / 19.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod change;
mod coverage;
pub mod engine;
mod fault;
pub mod history;
mod id_list;
mod level;
pub mod metrics;
mod minimize;
mod missing;
mod profile;
mod random;
pub mod risk;
mod rows;
pub mod running;
mod search;
pub mod statistics;
pub mod study;
mod suite;
mod technique;
mod test_code;
pub mod wording;

pub use change::{Change, ChangedLine, Edit, LineKind};
pub use coverage::Coverage;
pub use fault::{Fault, FaultCost, Hardness, WeighedFault};
pub use id_list::{IdIndex, IdList};
pub use level::Level;
pub use minimize::{Subset, minimize};
pub use missing::Missing;
pub use profile::{Operation, Profile};
pub use rows::{Rows, make_set};
pub use suite::{
    Function, Readers, Source, Suite, Test, TestIndex, Unit, UnitIndex, UnknownChange, family,
};
pub use technique::{Order, RankError, Ranked, Ranking, Technique};
