//! Commands that measure what ordering gains on a project.

mod report;
mod study;
mod trial;

pub use self::trial::act_as_worker;
use super::Common;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find out which of your tests reveal which faults, and write that as a suite folder
    Trial(trial::Arguments),
    /// Compare the techniques on suite folders with known faults, and recommend one
    Study(study::Arguments),
    /// Show the last run and the health of the project's tests
    Report(report::Arguments),
}

impl Command {
    pub fn execute(self, common: &Common) -> anyhow::Result<()> {
        match self {
            Self::Trial(arguments) => arguments.execute(common),
            Self::Study(arguments) => arguments.execute(common),
            Self::Report(arguments) => arguments.execute(common),
        }
    }
}
