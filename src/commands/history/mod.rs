//! Commands that take in past runs, replay them and explain a rank.

mod import;
mod replay;
mod why;
pub(super) mod wording;

use super::Common;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say why tests rank where they do, and which changed lines no test covers
    Why(why::Arguments),
    /// Add JUnit XML reports of past runs, and per-test coverage, to the project's store
    Import(import::Arguments),
    /// Show how soon each technique would have found the failures of past runs
    Replay(replay::Arguments),
}

impl Command {
    pub fn execute(self, common: &Common) -> anyhow::Result<()> {
        match self {
            Self::Why(arguments) => arguments.execute(common),
            Self::Import(arguments) => arguments.execute(common),
            Self::Replay(arguments) => arguments.execute(common),
        }
    }
}
