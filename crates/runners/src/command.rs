//! The user's test command.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use firstfail_formats::settings::RunnerSettings;

use crate::custom;
use crate::process::{Child, Grouping, find_program};

/// A test command, and where it runs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TestCommand {
    pub(crate) program: OsString,
    pub(crate) arguments: Vec<OsString>,
    /// From a leading `env NAME=VALUE`, which would otherwise overwrite what we set.
    variables: Vec<(OsString, OsString)>,
    pub(crate) folder: PathBuf,
    /// The project's root, where ids and paths start.
    pub(crate) root: PathBuf,
    /// The runner that stands in for it.
    pub(crate) custom: Option<RunnerSettings>,
    /// It runs in a trial's copy: every test must really run, and nothing may be published.
    pub is_trial: bool,
}

impl TestCommand {
    /// `words` is the program and its arguments.
    pub fn new(words: &[OsString], folder: &Path, root: &Path) -> Result<Self> {
        ensure!(
            !words.is_empty(),
            "name a test command after `--`, as in `firstfail run -- pytest`, or set `command` in firstfail.toml"
        );
        let assignment = |word: &OsString| {
            let (name, value) =
                word.to_str()?.split_once('=').filter(|(name, _)| !name.starts_with('-'))?;
            Some((name.into(), value.into()))
        };
        let variables: Vec<_> = words[1..].iter().map_while(assignment).collect();
        let rest = &words[1 + variables.len()..];
        let is_plain_env = words[0] == "env"
            && rest.first().is_some_and(|word| !word.to_string_lossy().starts_with('-'));
        let (variables, words) = if is_plain_env { (variables, rest) } else { (Vec::new(), words) };
        Ok(Self {
            program: find_program(&words[0]),
            arguments: words[1..].to_vec(),
            variables,
            folder: folder.to_owned(),
            root: root.to_owned(),
            custom: None,
            is_trial: false,
        })
    }

    /// The command `words`, which may be none, with a runner that stands in for it.
    pub fn custom(runner: &RunnerSettings, words: &[OsString], root: &Path) -> Result<Self> {
        let none = [OsString::new()];
        let command = Self::new(if words.is_empty() { &none } else { words }, root, root)?;
        Ok(Self { custom: Some(runner.clone()), ..command })
    }

    /// Another program, in the same folder and environment.
    pub(crate) fn sibling(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.envs(self.variables.iter().cloned()).current_dir(&self.folder);
        command
    }

    /// Fails if there is no such program.
    pub fn check_program(&self) -> Result<()> {
        let program = Path::new(&self.program);
        let path = self.variable("PATH").filter(|_| program.components().count() == 1);
        let folders = path.iter().flat_map(std::env::split_paths).chain([PathBuf::new()]);
        let exists = { folders }.any(|folder| self.folder.join(folder).join(program).is_file());
        ensure!(exists || self.custom.is_some(), "cannot find the program `{}`", program.display());
        Ok(())
    }

    /// Runs it just as given, and returns its exit code.
    pub fn run_unchanged(&self) -> Result<i32> {
        ensure!(!self.is_trial, "a trial cannot run the command unchanged");
        if let Some(runner) = self.custom.as_ref().filter(|_| self.program.is_empty()) {
            return custom::run_as_listed(self, runner);
        }
        Ok(self.start(&mut self.build(), Grouping::Ours)?.wait()?.code())
    }

    pub(crate) fn start(&self, command: &mut Command, grouping: Grouping) -> Result<Child> {
        Child::spawn(command, grouping)
            .with_context(|| format!("cannot start `{}`", command.get_program().display()))
    }

    pub(crate) fn build(&self) -> Command {
        self.build_with(&self.arguments)
    }

    pub(crate) fn build_with(
        &self,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Command {
        let mut command = self.sibling(&self.program);
        command.args(arguments);
        command
    }

    /// The environment that the bare command would have.
    pub(crate) fn environment(&self) -> impl Iterator<Item = (OsString, OsString)> {
        std::env::vars_os().chain(self.variables.clone())
    }

    pub(crate) fn variable(&self, name: &str) -> Option<OsString> {
        self.environment().filter(|(key, _)| key == name).last().map(|(_, value)| value)
    }

    /// A path from the project's root, if it lies inside.
    pub(crate) fn relative(&self, path: &Path) -> Option<String> {
        let path = path.canonicalize().ok()?;
        Some(path.strip_prefix(&self.root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
    }
}

/// A program's name, without its folder.
pub(crate) fn program_name(word: &OsStr) -> &str {
    Path::new(word).file_name().and_then(OsStr::to_str).unwrap_or_default()
}
