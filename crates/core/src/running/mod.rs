//! From a ranking to what a runner is told to do: which tests, in what order.

mod budget;
mod schedule;
mod workers;
mod workload;

pub use budget::{Budget, BudgetError, Claims};
pub use workload::{Job, Workload};
