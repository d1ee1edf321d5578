//! `firstfail plan`.

use crate::commands::Common;

#[derive(clap::Args)]
pub struct Arguments {}

impl Arguments {
    pub fn execute(self, _common: &Common) -> anyhow::Result<()> {
        anyhow::bail!("`plan` is not built yet")
    }
}
