//! pytest, through a plugin that is embedded here and loaded by way of the environment.

pub(crate) mod identity;
mod invocation;

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use serde_json::json;

pub use self::invocation::recognize;
use crate::cache::{self, Embedded, embed};
use crate::plugin::Server;
use crate::process::Grouping;
use crate::state::State;
use crate::{Capabilities, Conductor, Ending, Pass, Runner, TestCommand, was_interrupted};

const PLUGIN: &[Embedded] = embed!["python/":
    "firstfail_plugin.py",
    "children/sitecustomize.py",
    "_firstfail/__init__.py",
    "_firstfail/aside.py",
    "_firstfail/blocks.py",
    "_firstfail/configuration.py",
    "_firstfail/decline.py",
    "_firstfail/effects.py",
    "_firstfail/link.py",
    "_firstfail/listing.py",
    "_firstfail/monitor.py",
    "_firstfail/moved.py",
    "_firstfail/ordering.py",
    "_firstfail/outline.py",
    "_firstfail/probes.py",
    "_firstfail/project.py",
    "_firstfail/recorder.py",
    "_firstfail/recording.py",
    "_firstfail/results.py",
    "_firstfail/startup.py",
    "_firstfail/swap.py",
];
const NO_TESTS_COLLECTED: i32 = 5;

struct Pytest {
    command: TestCommand,
    state: State,
}

impl Runner for Pytest {
    fn name(&self) -> &'static str {
        "pytest"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            reorders_tests: true,
            records_as_it_runs: true,
            fails_mid_line: true,
            source_suffixes: &[".py"],
        }
    }

    fn execute(&self, pass: &Pass, conductor: &mut dyn Conductor) -> Result<Ending> {
        let server = Server::start().context("cannot make a temporary folder")?;
        let mut command = self.prepare(pass, &server).context("cannot unpack the pytest plugin")?;
        let grouping = if pass.is_aside() { Grouping::Own } else { Grouping::Ours };
        let limit = if let Pass::Scout { limit, .. } = pass { Some(*limit) } else { None };
        let (exit, served) = self.state.around(pass, || {
            let child = self.command.start(&mut command, grouping)?;
            server.serve(child, limit, conductor).context("lost touch with pytest")
        })?;

        let is_interrupted = was_interrupted() || served.was_abandoned;
        let mut warning =
            served.unsupported.map(|reason| format!("this pytest ran in its own order: {reason}"));
        if !served.was_greeted && warning.is_none() && !is_interrupted {
            let reason = "pytest did not load firstfail's plugin";
            if exit.code() != 0 {
                bail!(reason);
            }
            warning = Some(format!("{reason}, and ran in its own order"));
        }
        if !pass.is_aside() {
            self.state.remember(served.state_files);
        }
        let is_our_doing = served.left_out_all && exit.code() == NO_TESTS_COLLECTED;
        Ok(Ending { code: if is_our_doing { 0 } else { exit.code() }, is_interrupted, warning })
    }

    fn restore_state(&self) {
        self.state.restore();
    }
}

impl Pytest {
    fn prepare(&self, pass: &Pass, server: &Server) -> Result<Command> {
        let scratch = server.folder();
        let plugin = cache::folder(PLUGIN, b"", scratch)?;
        let key = [plugin.file_name().unwrap_or_default(), self.command.root.as_os_str()]
            .join("\0".as_ref());
        let probed_code = cache::folder(&[], key.as_encoded_bytes(), scratch)?;
        // The plugin takes these out again before any test runs.
        let additions =
            [("PYTHONPATH", utf8(&plugin)?, ":"), ("PYTEST_ADDOPTS", "-p firstfail_plugin", " ")];
        let session = json!({
            "socket": utf8(&server.address())?,
            "root": utf8(&self.command.root)?,
            "plugin": utf8(&plugin)?,
            "children": utf8(&plugin.join("children"))?,
            "cache": utf8(&probed_code)?,
            "spool": utf8(scratch)?,
            "additions": serde_json::Map::from_iter(additions.map(|(name, ours, joint)| (name.to_owned(), json!([ours, joint])))),
            "is_aside": pass.is_aside(),
            "is_serial": matches!(pass, Pass::Scout { .. } | Pass::Check { is_serial: true }),
            "only_files": if let Pass::Scout { containers, .. } = pass { Some(containers) } else { None },
        });
        let mut command = self.command.build();
        command.env("FIRSTFAIL_SESSION", session.to_string());
        for (name, ours, joint) in additions {
            let theirs = self.command.variable(name).filter(|value| !value.is_empty());
            let parts: Vec<OsString> = [ours.into()].into_iter().chain(theirs).collect();
            command.env(name, parts.join(joint.as_ref()));
        }
        if pass.is_aside() {
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
            // For `coverage run -m pytest`.
            command.env("COVERAGE_FILE", scratch.join("coverage"));
        }
        Ok(command)
    }
}

fn utf8(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| format!("{} is not valid UTF-8", path.display()))
}
