//! Commands on a suite folder or on the project's store.

mod export;
pub(crate) mod load;
mod minimize;
mod order;
mod score;
mod show;

use firstfail_core::{Level, Suite};

use super::Common;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the tests in ranked order, one id a line
    Order(order::Arguments),
    /// Print what is known of a suite: costs, criticality, operations and faults
    Show(show::Arguments),
    /// Measure how soon an order reveals faults and covers code
    Score(score::Arguments),
    /// Print a cheap subset of the tests that has the same coverage
    Minimize(minimize::Arguments),
    /// Write the project's store as a suite folder of plain files
    Export(export::Arguments),
}

impl Command {
    pub fn execute(self, common: &Common) -> anyhow::Result<()> {
        match self {
            Self::Order(arguments) => arguments.execute(common),
            Self::Show(arguments) => arguments.execute(common),
            Self::Score(arguments) => arguments.execute(common),
            Self::Minimize(arguments) => arguments.execute(common),
            Self::Export(arguments) => arguments.execute(common),
        }
    }
}

/// The option of the commands that work at either level of coverage.
#[derive(clap::Args)]
struct LevelOption {
    /// The unit of coverage [default: statement, unless only functions are known]
    #[arg(long, value_enum)]
    level: Option<LevelName>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LevelName {
    Statement,
    Function,
}

impl LevelOption {
    fn of(&self, suite: &Suite) -> Level {
        match self.level {
            Some(LevelName::Statement) => Level::Statement,
            Some(LevelName::Function) => Level::Function,
            None => suite.finest_level(),
        }
    }
}
