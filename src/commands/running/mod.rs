//! Commands that run tests.

mod demo;
mod lines;
mod record;
mod run;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::ensure;
use firstfail_driver::{Options, Project};

use super::Common;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a test command with the likeliest failures first, and learn from it
    Run(run::Arguments),
    /// Run a test command in its own order, and take every test's coverage
    ///
    /// cargo test needs this once, and again after large changes. pytest is recorded as it runs.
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
    /// The test command [default: `command` in firstfail.toml]
    #[arg(value_name = "COMMAND", trailing_var_arg = true)]
    words: Vec<OsString>,
}

impl TestCommand {
    /// Exits as the test command would.
    fn run(self, options: &Options, common: &Common) -> anyhow::Result<ExitCode> {
        let mut project = Project::find(common.store.as_deref())?;
        let mut words = self.words;
        if words.is_empty() {
            words = project.settings().command.iter().map(OsString::from).collect();
            project.enter_root();
        }
        ensure!(
            !words.is_empty(),
            "name a test command after `--`, as in `firstfail run -- pytest`, or set `command` in firstfail.toml"
        );
        let summary = firstfail_driver::run(&project, options, &words, &|notice| {
            lines::tell(&notice, options)
        })?;
        lines::conclude(&summary, options, common.format);
        Ok(ExitCode::from(u8::try_from(summary.code).unwrap_or(u8::MAX)))
    }
}
