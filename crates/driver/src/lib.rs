//! Plans, executes, confirms and records a firstfail run.

mod git;
pub mod import;
mod knowledge;
mod patterns;
pub mod profile;
mod project;

pub use project::Project;
