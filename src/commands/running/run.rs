//! `firstfail run`.

use std::process::ExitCode;

use firstfail_core::Technique;
use firstfail_core::running::Budget;
use firstfail_driver::Options;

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

impl Arguments {
    pub fn execute(self, common: &Common) -> anyhow::Result<ExitCode> {
        let options = Options {
            technique: self.technique,
            seed: self.seed,
            stops_at_failure: self.fail_fast,
            budget: self.budget,
            only_affected: self.affected,
            base: self.base,
            records_all: false,
        };
        self.command.run(&options, common)
    }
}
