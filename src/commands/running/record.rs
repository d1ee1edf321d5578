//! `firstfail record`.

use std::process::ExitCode;

use firstfail_core::Technique;
use firstfail_driver::Options;

use super::TestCommand;
use crate::commands::Common;

#[derive(clap::Args)]
#[command(override_usage = "firstfail record [OPTIONS] -- <COMMAND>...")]
pub struct Arguments {
    #[command(flatten)]
    command: TestCommand,
}

impl Arguments {
    pub fn execute(self, common: &Common) -> anyhow::Result<ExitCode> {
        self.command.run(
            &Options { technique: Technique::Native, records_all: true, ..Options::default() },
            common,
        )
    }
}
