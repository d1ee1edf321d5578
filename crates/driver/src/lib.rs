//! Plans, executes, confirms and records a firstfail run.

pub mod import;
pub mod profile;
