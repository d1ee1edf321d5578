//! Starting cargo with our shims, and turning the calls that it makes back into real commands.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::arguments::Arguments;
use super::instrumented::InstrumentedBuild;
use super::shim::Shims;
use crate::TestCommand;
use crate::shim::Call;
use crate::words::Words;

/// The command, with what cargo's configuration says of how it runs tests.
pub struct Launch {
    pub command: TestCommand,
    pub arguments: Arguments,
    pub instrumented: Option<InstrumentedBuild>,
    runner_variable: String,
    /// The project's own runner for test binaries, such as an emulator.
    own_runner: Vec<OsString>,
    own_rustdoc: Option<PathBuf>,
}

impl Launch {
    pub fn new(
        command: &TestCommand,
        arguments: &Arguments,
        instrumented: Option<InstrumentedBuild>,
    ) -> Result<Self> {
        let options = cargo_config2::ResolveOptions::default()
            .cargo(&command.program)
            .env(command.environment());
        let config = cargo_config2::Config::load_with_options(&command.folder, options)
            .context("cannot read cargo's configuration")?;
        let [target] = &config
            .build_target_for_config(arguments.own.values("--target").iter().map(String::as_str))?
            [..]
        else {
            anyhow::bail!("the command builds for several targets at once");
        };
        let own_runner = config
            .runner(target)?
            .map(|runner| Words::default().with([runner.path]).with(runner.args).0);
        Ok(Self {
            command: command.clone(),
            arguments: arguments.clone(),
            instrumented,
            runner_variable: format!(
                "CARGO_TARGET_{}_RUNNER",
                target.triple().to_uppercase().replace(['-', '.'], "_")
            ),
            own_runner: own_runner.unwrap_or_default(),
            own_rustdoc: config.build.rustdoc.clone(),
        })
    }

    /// The user's command, with `own` as the subcommand's part, calling `shims`.
    pub fn cargo(&self, own: Words, shims: &Shims) -> Command {
        let mut cargo = self.arguments.command(&self.command, own, self.instrumented.as_ref());
        cargo.env(&self.runner_variable, shims.runner()).env("RUSTDOC", shims.rustdoc());
        cargo
    }

    /// The variables that we set for cargo, with their own values. A test that runs cargo itself
    /// must not reach our shims.
    pub fn restored_variables(&self) -> [(&str, Option<OsString>); 3] {
        [&self.runner_variable, "RUSTDOC", "RUSTC_WORKSPACE_WRAPPER"]
            .map(|name| (name, self.command.variable(name)))
    }

    /// The program that cargo meant to call, and all of its arguments.
    pub fn words(&self, call: &Call) -> Vec<OsString> {
        if !call.is_rustdoc() {
            return Words(self.own_runner.clone()).with(&call.arguments).0;
        }
        let beside_cargo = call
            .variable("CARGO")
            .map(|cargo| Path::new(cargo).with_file_name("rustdoc"))
            .filter(|path| path.exists());
        let rustdoc = self.own_rustdoc.clone().or(beside_cargo).unwrap_or_else(|| "rustdoc".into());
        let arguments = Words(call.arguments.clone());
        // The option had the shorter name until it became stable.
        let option =
            ["--test-runtool", "--runtool"].into_iter().find(|option| arguments.has(&[option]));
        let mut words =
            Words::default().with([rustdoc]).with(arguments.without(&[], option.as_slice()).0);
        for (position, word) in self.own_runner.iter().enumerate() {
            let option =
                option.map(|option| format!("{option}{}", if position == 0 { "" } else { "-arg" }));
            words = words.with(option.into_iter().flat_map(|option| [option.into(), word.clone()]));
        }
        words.0
    }

    /// What cargo would have run without us, with other `arguments` for a test binary if given.
    pub fn real_command(&self, call: &Call, arguments: Option<&Words>) -> Command {
        let mut words = self.words(call);
        if let Some(arguments) = arguments {
            words.truncate(self.own_runner.len() + 1);
            words.extend_from_slice(&arguments.0);
        }
        let mut command = call.command(&words);
        for (name, value) in self.restored_variables() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}
