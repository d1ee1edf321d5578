//! `firstfail trial`.

use crate::commands::Common;

#[derive(clap::Args)]
pub struct Arguments {}

impl Arguments {
    pub fn execute(self, _common: &Common) -> anyhow::Result<()> {
        anyhow::bail!("`trial` is not built yet")
    }
}
