//! Commands for work across machines, and for installing.

mod generate;
mod plan;
mod sync;

use super::Common;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a balanced plan of shards, for `run --shard --plan`
    Plan(plan::Arguments),
    /// Exchange runs with a folder or an S3-compatible bucket
    Sync(sync::Arguments),
    /// Print shell completions or the man page
    Generate(generate::Arguments),
}

impl Command {
    pub fn execute(self, common: &Common) -> anyhow::Result<()> {
        match self {
            Self::Plan(arguments) => arguments.execute(common),
            Self::Sync(arguments) => arguments.execute(common),
            Self::Generate(arguments) => arguments.execute(common),
        }
    }
}
