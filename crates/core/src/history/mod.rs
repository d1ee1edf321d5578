//! Past runs, and what can be learned from them.

mod run;

pub use run::{Outcome, Run, Status};
