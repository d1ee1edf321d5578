//! Maven Surefire and Gradle, through an agent that each of their test JVMs loads.

mod agent;
mod gradle;
mod maven;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde_json::json;

use self::agent::Agent;
use crate::command::program_name;
use crate::plugin::Server;
use crate::process::Grouping;
use crate::words::Words;
use crate::{
    Capabilities, Conductor, Ending, Pass, Recognition, Runner, TestCommand, was_interrupted,
};

const SOURCE_SUFFIXES: &[&str] = &[".java", ".kt", ".groovy", ".scala"];

pub fn recognize(command: &TestCommand) -> Option<Recognition> {
    // A wrapper that has lost its execute bit is run by a shell.
    let is_shell = matches!(program_name(&command.program), "sh" | "bash");
    let (script, arguments) = command.arguments.split_at_checked(usize::from(is_shell))?;
    let name = program_name(script.first().unwrap_or(&command.program));
    let arguments = Words(arguments.to_vec());
    let runner = |tool: Box<dyn Tool>| {
        let (command, script) = (command.clone(), Words(script.to_vec()));
        Recognition::Runner(Box::new(Jvm { command, script, tool }))
    };
    match name.trim_end_matches(".cmd").trim_end_matches(".bat") {
        "mvn" | "mvnw" => Some(maven::recognize(arguments, runner)),
        "gradle" | "gradlew" => Some(gradle::recognize(arguments, runner)),
        _ => None,
    }
}

/// What differs between the build tools.
trait Tool: Sync {
    fn name(&self) -> &'static str;

    /// The arguments that make it copy the jars of [`agent::JACOCO`] into `folder`, from the
    /// repositories that the user has set up.
    fn fetching(&self, folder: &Path) -> Result<Words>;

    /// The arguments of a pass, in which each test JVM gets the option `agent`.
    fn testing(&self, pass: &Pass, is_trial: bool, agent: &str, scratch: &Path) -> Result<Words>;

    fn reading(&self) -> Reading;

    /// Whether a line of ours can land inside one of its own.
    fn prints_lines_in_parts(&self) -> bool {
        false
    }

    /// The warning for a build that passed without a word from the agent.
    fn silence(&self) -> Option<&'static str>;
}

/// What a command says of its tests.
struct Reading {
    /// It leaves out modules or classes.
    is_narrowed: bool,
    /// It may leave out some of a class's methods.
    filters_methods: bool,
    /// Its reports name a method without parameters as `name()`.
    keeps_parentheses: bool,
    /// Its choices that can change a verdict.
    configuration: String,
}

struct Jvm {
    command: TestCommand,
    /// What comes before the tool's own arguments.
    script: Words,
    tool: Box<dyn Tool>,
}

impl Runner for Jvm {
    fn name(&self) -> &'static str {
        self.tool.name()
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            reorders_tests: true,
            records_as_it_runs: true,
            fails_mid_line: self.tool.prints_lines_in_parts(),
            source_suffixes: SOURCE_SUFFIXES,
        }
    }

    fn execute(&self, pass: &Pass, conductor: &mut dyn Conductor) -> Result<Ending> {
        let server = Server::start_on_loopback().context("cannot listen on a loopback port")?;
        let scratch = server.folder();
        let agent = Agent::build(&self.command, scratch)?;
        let jacoco = agent.jacoco(*pass == Pass::Record, |folder| {
            Ok(self.with_arguments(self.tool.fetching(folder)?))
        });
        let Reading { is_narrowed, filters_methods, keeps_parentheses, configuration } =
            self.tool.reading();
        let session = json!({
            "root": self.command.root,
            "sources": self.sources(),
            "jacoco": jacoco.as_ref().ok(),
            "is_complete": !is_narrowed,
            "filters_methods": filters_methods,
            "keeps_parentheses": keeps_parentheses,
            "configuration": configuration,
        });
        fs::write(scratch.join("session.json"), session.to_string())?;

        let option = format!("-javaagent:{}={}", agent.jar().display(), scratch.display());
        let mut command = self.with_arguments(self.tool.testing(
            pass,
            self.command.is_trial,
            &option,
            scratch,
        )?);
        if pass.is_aside() {
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        }
        let grouping = if pass.is_aside() { Grouping::Own } else { Grouping::Ours };
        let child = self.command.start(&mut command, grouping)?;
        let (exit, served) = server
            .serve(child, None, conductor)
            .with_context(|| format!("lost touch with {}", self.name()))?;

        let warning = match served.unsupported {
            Some(trouble) => Some(trouble),
            None if served.was_greeted => jacoco.err().map(|error| format!("{error:#}")),
            None => self.tool.silence().filter(|_| exit.code() == 0).map(str::to_owned),
        };
        // A build can be told to ignore failures, and those are to be confirmed like any others.
        let code = if exit.code() == 0 { i32::from(served.has_failure) } else { exit.code() };
        Ok(Ending { code, is_interrupted: was_interrupted(), warning })
    }
}

impl Jvm {
    fn with_arguments(&self, arguments: Words) -> Command {
        self.command.build_with(self.script.clone().with(arguments.0).0)
    }

    /// The paths of the project's source files, which the agent tells its classes by.
    fn sources(&self) -> Vec<String> {
        let root = &self.command.root;
        let mut walk = ignore::WalkBuilder::new(root);
        let files = walk.ignore(false).parents(false).require_git(false).build().flatten();
        let path = |file: ignore::DirEntry| {
            let path = file.path().strip_prefix(root).ok()?.to_str()?;
            let is_source = SOURCE_SUFFIXES.iter().any(|suffix| path.ends_with(suffix));
            is_source.then(|| path.replace(std::path::MAIN_SEPARATOR, "/"))
        };
        let mut paths: Vec<String> = files.filter_map(path).collect();
        paths.sort_unstable();
        paths
    }
}
