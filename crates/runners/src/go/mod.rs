//! `go test`, which runs the tests of a package in the order of their source.

mod binary;
mod flags;
mod inventory;
mod launch;
mod mark;
mod pattern;
mod recording;
mod replay;
mod scout;
mod source;
mod terse;
mod transcript;
mod whole;

use std::sync::OnceLock;

use anyhow::{Context, Result};

use self::flags::Flags;
use self::inventory::Inventory;
use crate::process::heed_ctrl_c;
use crate::{
    Capabilities, Conductor, Ending, Pass, Recognition, Runner, Setting, TestCommand,
    was_interrupted,
};

struct Go {
    command: TestCommand,
    flags: Flags,
    /// From the main pass.
    inventory: OnceLock<Inventory>,
}

pub fn recognize(command: &TestCommand) -> Option<Recognition> {
    let flags = Flags::parse(command)?;
    let wants_help = flags.passed.has(&["-h", "-help", "--help"]);
    let runs_none = flags.has_any(&["c", "n", "list"]);
    if wants_help || runs_none || flags.value("count") == "0" {
        return Some(Recognition::NoTests);
    }
    let runner = Go { command: command.clone(), flags, inventory: OnceLock::new() };
    Some(Recognition::Runner(Box::new(runner)))
}

impl Runner for Go {
    fn name(&self) -> &'static str {
        "go test"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            reorders_tests: false,
            records_as_it_runs: false,
            fails_mid_line: false,
            source_suffixes: &[".go"],
        }
    }

    fn execute(&self, pass: &Pass, conductor: &mut dyn Conductor) -> Result<Ending> {
        heed_ctrl_c();
        let inventory = if pass.is_aside() {
            self.inventory.get().context("no test was listed")?
        } else {
            let inventory = Inventory::take(&self.command, self.flags.clone())?;
            self.inventory.get_or_init(|| inventory)
        };
        let request = conductor
            .begin(Setting { description: inventory.description.clone(), alters_code: true });
        let plan = conductor.plan(inventory.listing.clone());
        if let Pass::Scout { limit, .. } = pass {
            let code = scout::run(inventory, &plan.order, *limit, conductor)?;
            return Ok(Ending { code, is_interrupted: was_interrupted(), warning: None });
        }
        let ending = match request.filter(|_| !plan.record.is_empty()) {
            Some(request) => {
                recording::run(inventory, &plan, &request, pass.is_aside(), conductor)?
            }
            None => whole::run(inventory, &plan, pass.is_aside(), None, conductor)?.0,
        };
        Ok(Ending { is_interrupted: was_interrupted(), ..ending })
    }
}
