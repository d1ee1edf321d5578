//! Commands that run tests.

mod ci;
mod demo;
mod lines;
mod record;
mod run;

use std::ffi::OsString;
use std::process::ExitCode;

use firstfail_driver::{Options, Project};

use super::Common;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a test command with the likeliest failures first, and learn from it
    Run(run::Arguments),
    /// Run a test command in its own order, and take every test's coverage
    ///
    /// Do this once, and again after large changes. A runner that records as it runs, such as
    /// pytest, needs none.
    Record(record::Arguments),
    /// Break a small Rust project, and time its tests with and without firstfail
    Demo(demo::Arguments),
}

impl Command {
    pub fn execute(self, common: &Common) -> anyhow::Result<ExitCode> {
        match self {
            Self::Run(arguments) => arguments.execute(common),
            Self::Record(arguments) => arguments.execute(common),
            Self::Demo(arguments) => arguments.execute(common),
        }
    }
}

/// The test command of `run` and `record`.
#[derive(clap::Args)]
struct TestCommand {
    /// Under GitHub Actions, write no annotations and no job summary
    #[arg(long)]
    no_annotations: bool,
    /// The test command [default: `command` or `[runner]` in firstfail.toml]
    #[arg(value_name = "COMMAND", trailing_var_arg = true)]
    words: Vec<OsString>,
}

impl TestCommand {
    /// Exits as the test command would.
    fn run(self, options: &Options, common: &Common) -> anyhow::Result<ExitCode> {
        let project = Project::find(common.store.as_deref())?;
        let summary = firstfail_driver::run(&project, options, &self.words, &|notice| {
            lines::tell(&notice, options)
        })?;
        if !self.no_annotations {
            ci::report(&summary, options, project.root());
        }
        lines::conclude(&summary, options, common.format);
        Ok(ExitCode::from(u8::try_from(summary.code).unwrap_or(u8::MAX)))
    }
}
