//! Jest and Vitest, through a plugin that is embedded here and loaded by way of `NODE_OPTIONS`.
//!
//! A test is a file: both runners load, isolate and schedule whole files.

mod invocation;
mod lines;
mod records;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

pub use self::invocation::recognize;
use self::records::Recording;
use crate::cache::{self, Embedded, embed};
use crate::plugin::Server;
use crate::process::{Grouping, heed_ctrl_c};
use crate::state::State;
use crate::{Capabilities, Conductor, Ending, Pass, Runner, TestCommand, was_interrupted};

const PLUGIN: &[Embedded] = embed!["plugin/":
    "link.cjs",
    "node.sh",
    "options.cjs",
    "pass.cjs",
    "preload.cjs",
    "setting.cjs",
    "jest/blocks.cjs",
    "jest/main.cjs",
    "jest/probes.cjs",
    "jest/reporter.cjs",
    "jest/worker.cjs",
    "recording/child.cjs",
    "recording/children.cjs",
    "recording/counters.cjs",
    "recording/project.cjs",
    "recording/reads.cjs",
    "recording/recorder.cjs",
    "recording/scripts.cjs",
    "recording/spies.cjs",
    "vitest/listing.cjs",
    "vitest/main.cjs",
    "vitest/reporter.cjs",
    "vitest/worker.cjs",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Jest,
    Vitest,
}

struct JavaScript {
    kind: Kind,
    command: TestCommand,
    /// How the main pass came to start the runner. Other passes repeat only that, and not the
    /// script around it, whose other steps may be slow or publish something.
    call: OnceLock<Call>,
    state: State,
}

#[derive(Deserialize)]
struct Call {
    program: PathBuf,
    arguments: Vec<String>,
    folder: PathBuf,
    variables: BTreeMap<String, String>,
}

/// What the plugin is told before the runner starts.
#[derive(Serialize)]
struct Session<'a> {
    runner: Kind,
    socket: PathBuf,
    root: &'a Path,
    scratch: &'a Path,
    is_aside: bool,
}

impl Runner for JavaScript {
    fn name(&self) -> &'static str {
        match self.kind {
            Kind::Jest => "Jest",
            Kind::Vitest => "Vitest",
        }
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            reorders_tests: true,
            records_as_it_runs: true,
            fails_mid_line: false,
            source_suffixes: &[
                ".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx", ".vue", ".svelte",
            ],
        }
    }

    fn execute(&self, pass: &Pass, conductor: &mut dyn Conductor) -> Result<Ending> {
        heed_ctrl_c();
        let name = self.name();
        let server = Server::start().context("cannot make a temporary folder")?;
        let mut command = self
            .prepare(pass, &server)
            .with_context(|| format!("cannot unpack the {name} plugin"))?;
        let grouping = if pass.is_aside() { Grouping::Own } else { Grouping::Ours };
        let mut recording = Recording::new(conductor);
        let (exit, served) = self.state.around(pass, || {
            let child = self.command.start(&mut command, grouping)?;
            server.serve(child, None, &mut recording).context(format!("lost touch with {name}"))
        })?;
        let mut ending =
            Ending { code: exit.code(), is_interrupted: was_interrupted(), warning: None };
        let unloaded = format!("{name} did not load firstfail's plugin");
        if pass.is_aside() {
            ensure!(served.was_greeted, unloaded);
            return Ok(ending);
        }

        recording.report(&self.command, server.folder());
        self.state.remember(served.state_files);
        if let Some(call) = read_json(&server.folder().join("call.json")) {
            self.call.set(call).ok();
        }
        // A command that fails this early, as in a script's first step, has said why.
        let is_unexplained = !served.was_greeted && ending.code == 0;
        ending.warning = served
            .unsupported
            .map(|reason| format!("this {name} ran in its own order: {reason}"))
            .or(is_unexplained.then(|| format!("{unloaded}, and ran in its own order")));
        Ok(ending)
    }

    fn restore_state(&self) {
        self.state.restore();
    }
}

impl JavaScript {
    fn prepare(&self, pass: &Pass, server: &Server) -> Result<Command> {
        let scratch = server.folder();
        // Node names a module by its real path.
        let plugin = cache::folder(PLUGIN, b"", scratch)?.canonicalize()?;
        let preload = format!("--require {}", serde_json::to_string(&plugin.join("preload.cjs"))?);
        let session = Session {
            runner: self.kind,
            socket: server.address(),
            root: &self.command.root,
            scratch,
            is_aside: pass.is_aside(),
        };
        let (mut command, theirs) = match self.call.get() {
            Some(Call { program, arguments, folder, variables }) => {
                let mut command = Command::new(program);
                command.args(arguments).current_dir(folder).env_clear().envs(variables);
                (command, variables.get("NODE_OPTIONS").map(Into::into))
            }
            None => (self.command.build(), self.command.variable("NODE_OPTIONS")),
        };
        let options: Vec<_> = theirs.into_iter().chain([preload.clone().into()]).collect();
        // The plugin takes these out again before any test runs.
        command
            .env("NODE_OPTIONS", options.join(" ".as_ref()))
            .env("FIRSTFAIL_PRELOAD", preload)
            .env("FIRSTFAIL_SESSION", serde_json::to_string(&session)?);
        if pass.is_aside() {
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        }
        Ok(command)
    }
}

/// `None` if the plugin did not get to write it.
fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}
