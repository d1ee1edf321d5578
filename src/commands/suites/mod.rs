//! Commands on a suite folder or on the project's store.

use super::Common;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn execute(self, _common: &Common) -> anyhow::Result<()> {
        match self {}
    }
}
