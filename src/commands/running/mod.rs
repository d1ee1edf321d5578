//! Commands that run tests.

use super::Common;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn execute(self, _common: &Common) -> anyhow::Result<std::process::ExitCode> {
        match self {}
    }
}
