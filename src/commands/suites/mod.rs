//! Commands on a suite folder or on the project's store.

pub(crate) mod load;
mod order;

use super::Common;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the tests in ranked order, one id a line
    Order(order::Arguments),
}

impl Command {
    pub fn execute(self, common: &Common) -> anyhow::Result<()> {
        match self {
            Self::Order(arguments) => arguments.execute(common),
        }
    }
}
