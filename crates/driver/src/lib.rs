//! Plans, executes, confirms and records a firstfail run.

mod git;
pub mod import;
mod knowledge;
mod patterns;
pub mod profile;
mod project;
pub mod report;
mod run;
pub mod sync;
pub mod trial;

pub use project::Project;
pub use run::{
    FirstFailure, Notice, Opening, Options, Sharding, Summary, current_build, current_shard,
    plan_shards, run,
};
