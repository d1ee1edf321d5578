//! Commands that take in past runs, replay them and explain a rank.

use super::Common;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn execute(self, _common: &Common) -> anyhow::Result<()> {
        match self {}
    }
}
