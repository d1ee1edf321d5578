//! One machine's part of a run that several share.

mod environment;
mod membership;
mod names;
mod plan;

pub use self::environment::{current_build, current_shard};
pub use self::membership::Sharding;
pub use self::plan::plan_shards;
