//! `firstfail run`.

use std::path::PathBuf;
use std::process::ExitCode;

use firstfail_core::Technique;
use firstfail_core::running::{Budget, Shard, ShardError};
use firstfail_driver::{Options, Sharding, current_build, current_shard};
use firstfail_formats::plan_file::PlanFile;

use super::TestCommand;
use crate::commands::Common;

#[derive(clap::Args)]
#[command(override_usage = "firstfail run [OPTIONS] -- <COMMAND>...")]
pub struct Arguments {
    /// Stop at the first failure
    #[arg(short = 'x', long, alias = "exitfirst")]
    fail_fast: bool,
    /// Run only what fits in a time (90s, 2m) or in a share of the tests' time (20%)
    #[arg(long, value_name = "TIME|SHARE")]
    budget: Option<Budget>,
    /// Run only the tests that the change can reach, or all when that cannot be told
    #[arg(long)]
    affected: bool,
    /// Run only this machine's part of the tests: shard I of N, from 1, or the one that GitLab CI,
    /// CircleCI or Buildkite says this job is
    #[arg(long, value_name = "I/N|auto", value_parser = parse_shard)]
    shard: Option<ShardChoice>,
    /// Take the shards' parts from this file of `firstfail plan`; give every shard the same
    #[arg(long, value_name = "FILE", requires = "shard")]
    plan: Option<PathBuf>,
    /// Also count as changed what differs from this git revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// How to rank the tests; `firstfail order --help` lists the techniques
    #[arg(long, short, value_name = "NAME", default_value_t)]
    technique: Technique,
    /// The seed of `random` and of the search `best-ce`
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
    #[command(flatten)]
    command: TestCommand,
}

#[derive(Clone, Copy)]
enum ShardChoice {
    Auto,
    Given(Shard),
}

fn parse_shard(text: &str) -> Result<ShardChoice, ShardError> {
    if text == "auto" { Ok(ShardChoice::Auto) } else { text.parse().map(ShardChoice::Given) }
}

impl Arguments {
    pub fn execute(self, common: &Common) -> anyhow::Result<ExitCode> {
        let shard = match self.shard {
            Some(ShardChoice::Auto) => Some(current_shard()?),
            Some(ShardChoice::Given(shard)) => Some(shard),
            None => None,
        };
        let plan =
            self.plan.zip(shard).map(|(path, shard)| PlanFile::read(&path, shard)).transpose()?;
        let options = Options {
            technique: self.technique,
            seed: self.seed,
            stops_at_failure: self.fail_fast,
            budget: self.budget,
            only_affected: self.affected,
            base: self.base,
            sharding: shard.map(|shard| Sharding::new(shard, plan.as_ref())),
            build: shard.and_then(current_build),
            records_all: false,
        };
        self.command.run(&options, common)
    }
}
