//! From a ranking to what a runner is told to do: which tests, in what order, on which machine.

mod budget;
mod nesting;
mod schedule;
mod shard;
mod workers;
mod workload;

pub use budget::{Budget, BudgetError, Claims};
pub use shard::{Balance, Kinship, Shard, ShardError};
pub use workload::{Job, Workload};
