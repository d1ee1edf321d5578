//! `cargo test`, whose harness cannot be told an order.

pub mod arguments;
pub mod coverage;
mod foreground;
pub mod instrumented;
pub mod launch;
mod libtest;
mod mapping;
pub mod metadata;
mod recording;
pub mod shim;
mod survey;
mod symbol;
mod whole;

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use rustc_hash::FxHashMap;

use self::arguments::Arguments;
use self::instrumented::InstrumentedBuild;
use self::launch::Launch;
use self::survey::Survey;
use self::whole::{Binaries, Output};
use crate::shim::alone;
use crate::{
    Capabilities, Conductor, Ending, Flow, Pass, Plan, Recognition, Runner, TestCommand,
    was_interrupted,
};

struct Cargo {
    command: TestCommand,
    arguments: Arguments,
    /// From the main pass. Passes aside run the binaries that it found, without cargo.
    survey: OnceLock<Survey>,
    scouted_messages: Mutex<FxHashMap<TestIndex, Vec<u8>>>,
}

pub fn recognize(command: &TestCommand) -> Option<Recognition> {
    let arguments = Arguments::parse(command, &["test", "t"])?;
    let Arguments { own, harness, .. } = &arguments;
    if own.has(&["--no-run", "--help", "-h"]) || harness.has(&["--list", "--help", "-h"]) {
        return Some(Recognition::NoTests);
    }
    let unsupported = if arguments.may_set_runner() {
        "`--config` may set how cargo starts tests"
    } else if harness
        .values("--format")
        .iter()
        .any(|format| format != "pretty" && format != "terse")
    {
        "the tests' output is in an unstable format"
    } else if harness.has(&["--bench", "--fail-fast", "--shuffle"])
        || !harness.values("--shuffle-seed").is_empty()
    {
        "the harness is told to run its tests in another way"
    } else {
        let runner = Cargo {
            command: command.clone(),
            arguments,
            survey: OnceLock::new(),
            scouted_messages: Mutex::default(),
        };
        return Some(Recognition::Runner(Box::new(runner)));
    };
    Some(Recognition::Unsupported(unsupported.to_owned()))
}

impl Runner for Cargo {
    fn name(&self) -> &'static str {
        "cargo test"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            reorders_tests: false,
            records_as_it_runs: false,
            fails_mid_line: false,
            source_suffixes: &[".rs"],
        }
    }

    fn execute(&self, pass: &Pass, conductor: &mut dyn Conductor) -> Result<Ending> {
        if !pass.is_aside() {
            let instrumented = (*pass == Pass::Record)
                .then(|| InstrumentedBuild::prepare(&self.command, &self.arguments));
            let launch = Launch::new(&self.command, &self.arguments, instrumented.transpose()?)?;
            return foreground::execute(self, Arc::new(launch), conductor);
        }
        let survey = self.survey.get().context("no test binary was built")?;
        let wants_instrumented = conductor.begin(survey.setting.clone()).is_some();
        ensure!(wants_instrumented == survey.setting.alters_code, "only the other build exists");
        let plan = conductor.plan(survey.listing.clone());
        let code = match pass {
            Pass::Scout { limit, .. } => {
                self.scout(survey, &plan, Instant::now() + *limit, conductor)
            }
            _ => check(survey, &plan, conductor)?,
        };
        Ok(Ending { code, is_interrupted: was_interrupted(), warning: None })
    }
}

impl Cargo {
    fn scout(
        &self,
        survey: &Survey,
        plan: &Plan,
        deadline: Instant,
        conductor: &mut dyn Conductor,
    ) -> i32 {
        let run = |test| alone::run(&mut survey.command_for(test), deadline).ok();
        let mut code = 0;
        alone::each(survey.listing.workers.count, &plan.order, run, |test, solo| {
            let Some((result, output)) = solo.and_then(|solo| Some((solo.result?, solo.output)))
            else {
                return Flow::Stop;
            };
            if result.status == Status::Fail {
                code = 1;
                let output = String::from_utf8_lossy(&output);
                let message = output.find("\nfailures:\n").map(|start| &output[start + 1..]);
                self.scouted_messages
                    .lock()
                    .expect("no holder panics")
                    .extend(message.map(|message| (test, message.into())));
            }
            alone::report(conductor, test, result)
        });
        code
    }

    fn scouted_messages(&self) -> FxHashMap<TestIndex, Vec<u8>> {
        self.scouted_messages.lock().expect("no holder panics").clone()
    }
}

fn check(survey: &Survey, plan: &Plan, conductor: &mut dyn Conductor) -> Result<i32> {
    // Nobody reads the output, so no failure's message is worth waiting for.
    let messages = plan.order.iter().map(|&test| (test, Vec::new())).collect();
    let mut binaries = Binaries::new(survey, plan, conductor, messages);
    let mut code = 0;
    for binary in binaries.order.clone().into_iter().map(|binary| &survey.binaries[binary]) {
        if !binaries.is_stopped && !was_interrupted() {
            code = code.max(binaries.run(binary, &binary.call, &Output::Withheld)?.code());
        }
    }
    Ok(code)
}
