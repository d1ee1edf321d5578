//! JUnit XML reports, in the dialects that test runners write.
//!
//! Declared counts are ignored, since producers get them wrong: only `testcase` elements count.

mod case;
mod repeats;
mod report;
mod time;

pub use case::{Case, Producer};
pub use repeats::combine;
pub use report::{Report, TestResult, read};
