//! The commands, one a file, in groups.

mod experiments;
mod history;
mod machines;
mod running;
mod suites;

use std::path::PathBuf;
use std::process::ExitCode;

pub use self::experiments::act_as_worker;
use crate::output::Format;

/// Runs first the tests that your change most probably broke.
#[derive(clap::Parser)]
#[command(
    version,
    after_help = "\
Start with: firstfail run -x -- pytest
What it learns is kept in the project's store. A suite folder holds the same in plain files."
)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

/// Options of every command.
#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// The store's folder [default: .firstfail in the project's root]
    #[arg(long, global = true, value_name = "DIR", env = "FIRSTFAIL_STORE")]
    store: Option<PathBuf>,
    /// How to print the result
    #[arg(long, global = true, value_enum, default_value_t)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Running(running::Command),
    #[command(flatten)]
    Suites(suites::Command),
    #[command(flatten)]
    History(history::Command),
    #[command(flatten)]
    Experiments(experiments::Command),
    #[command(flatten)]
    Machines(machines::Command),
}

impl Arguments {
    pub fn execute(self) -> anyhow::Result<ExitCode> {
        match self.command {
            Command::Running(command) => return command.execute(&self.common),
            Command::Suites(command) => command.execute(&self.common)?,
            Command::History(command) => command.execute(&self.common)?,
            Command::Experiments(command) => command.execute(&self.common)?,
            Command::Machines(command) => command.execute(&self.common)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
