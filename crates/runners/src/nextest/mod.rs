//! cargo-nextest, which takes its order from priorities in a copy of the project's configuration.

mod config;
mod events;
mod inventory;
mod line;
mod ranks;
mod recording;
mod run;

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};

use self::inventory::Inventory;
use self::line::Line;
use crate::cargo::instrumented::InstrumentedBuild;
use crate::cargo::launch::Launch;
use crate::process::heed_ctrl_c;
use crate::{
    Capabilities, Conductor, Ending, Pass, Recognition, Runner, Setting, TestCommand,
    was_interrupted,
};

struct Nextest {
    line: Line,
    /// From the main pass.
    inventory: OnceLock<Inventory>,
    /// The instrumented build, if the main pass made one.
    launch: OnceLock<Arc<Launch>>,
}

pub fn recognize(command: &TestCommand) -> Option<Recognition> {
    let line = Line::parse(command)?;
    let own = &line.arguments.own;
    if own.has(&["--no-run", "--unit-graph", "--help", "-h"]) {
        return Some(Recognition::NoTests);
    }
    let has = |options: &[&str]| line.value(options, None).is_some();
    let formats = own.values("--cargo-message-format");
    let unsupported = if has(&["--archive-file", "--binaries-metadata", "--cargo-metadata"]) {
        "nextest reuses a build that was made elsewhere"
    } else if has(&["-R", "--rerun", "--stress-count", "--stress-duration"]) {
        "nextest is told to repeat tests"
    } else if has(&["--debugger", "--tracer"]) {
        "nextest runs a test under a debugger or tracer"
    } else if formats.iter().any(|format| format.contains("json")) {
        "cargo's messages would be mixed with nextest's list of tests"
    } else {
        let runner = Nextest { line, inventory: OnceLock::new(), launch: OnceLock::new() };
        return Some(Recognition::Runner(Box::new(runner)));
    };
    Some(Recognition::Unsupported(unsupported.to_owned()))
}

impl Runner for Nextest {
    fn name(&self) -> &'static str {
        "cargo nextest"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            reorders_tests: true,
            records_as_it_runs: false,
            // Its progress bar stands on the last line.
            fails_mid_line: std::io::IsTerminal::is_terminal(&std::io::stderr()),
            source_suffixes: &[".rs"],
        }
    }

    fn execute(&self, pass: &Pass, conductor: &mut dyn Conductor) -> Result<Ending> {
        heed_ctrl_c();
        let Line { command, arguments, .. } = &self.line;
        if *pass == Pass::Record {
            ensure!(!arguments.may_set_runner(), "`--config` may set how nextest starts tests");
            let build = InstrumentedBuild::prepare(command, arguments)?;
            let launch = Launch::new(command, arguments, Some(build))?;
            self.launch.get_or_init(|| Arc::new(launch));
        }
        let instrumented = self.launch.get().and_then(|launch| launch.instrumented.as_ref());
        let inventory = if pass.is_aside() {
            self.inventory.get().context("no test was listed")?
        } else {
            match Inventory::take(&self.line, instrumented)? {
                Ok(inventory) => self.inventory.get_or_init(|| inventory),
                Err(exit) => {
                    let is_interrupted = was_interrupted();
                    return Ok(Ending { code: exit.code(), is_interrupted, warning: None });
                }
            }
        };
        let description = inventory.description.clone();
        let request = conductor.begin(Setting { description, alters_code: instrumented.is_some() });
        let plan = conductor.plan(inventory.listing.clone());
        let launch = self.launch.get().filter(|_| request.is_some() || !pass.is_aside());
        run::run(&self.line, inventory, launch, pass.is_aside(), &plan, conductor)
    }
}
