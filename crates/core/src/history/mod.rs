//! Past runs, and what can be learned from them.

mod experience;
pub mod replay;
mod run;
mod track;

pub use experience::{Experience, Sign};
pub use run::{Outcome, Run, Status};
pub use track::Track;
