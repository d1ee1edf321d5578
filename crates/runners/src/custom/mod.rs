//! A runner that `firstfail.toml` describes: one command lists the tests, and another runs one.

mod coverage;
mod list;
mod one;

use std::io::{self, Write};
use std::process::Command;
use std::sync::{OnceLock, mpsc};
use std::thread;

use anyhow::Result;
use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use firstfail_formats::settings::{CoverageSource, RunnerSettings, Template};
use rustc_hash::FxHashSet;

use self::one::Attempt;
use crate::process::{Exit, Grouping};
use crate::{
    Capabilities, Conductor, Ending, Event, Flow, Listing, Pass, Plan, Recognition, RecordRequest,
    Runner, Setting, TestCommand, ctest, was_interrupted,
};

struct Custom {
    command: TestCommand,
    settings: RunnerSettings,
    /// The list of tests, from the first pass.
    printed: OnceLock<String>,
}

pub fn recognize(command: &TestCommand) -> Option<Recognition> {
    Some(Recognition::Runner(Box::new(Custom::new(command, command.custom.as_ref()?))))
}

/// What stands for the bare command where the settings name none.
pub fn run_as_listed(command: &TestCommand, settings: &RunnerSettings) -> Result<i32> {
    struct AsListed;
    impl Conductor for AsListed {
        fn begin(&mut self, _: Setting) -> Option<RecordRequest> {
            None
        }
        fn plan(&mut self, listing: Listing) -> Plan {
            Plan { order: (0..listing.tests.len() as TestIndex).collect(), ..Plan::default() }
        }
        fn observe(&mut self, _: Event) -> Flow {
            Flow::Continue
        }
    }
    Ok(Custom::new(command, settings).execute(&Pass::Main, &mut AsListed)?.code)
}

impl Runner for Custom {
    fn name(&self) -> &'static str {
        "custom"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            reorders_tests: true,
            records_as_it_runs: false,
            fails_mid_line: false,
            source_suffixes: ctest::SOURCE_SUFFIXES,
        }
    }

    fn can_record(&self) -> bool {
        self.settings.coverage.is_some()
    }

    fn execute(&self, pass: &Pass, conductor: &mut dyn Conductor) -> Result<Ending> {
        let RunnerSettings { build, run, .. } = &self.settings;
        // The project is fingerprinted first, so an edit during the build stays pending.
        conductor.begin(Setting { description: format!("{build:?} {run:?}"), alters_code: false });
        let ending = |code| Ending { code, is_interrupted: was_interrupted(), warning: None };
        if let Some(build) = build.as_ref().filter(|_| !pass.is_aside()) {
            let exit = self.command.start(&mut self.prepare(build), Grouping::Ours)?.wait()?;
            if exit != Exit::SUCCESS {
                return Ok(ending(exit.code()));
            }
        }
        let ids = list::ids(match self.printed.get() {
            Some(printed) => printed,
            None => list::printed(self).map(|printed| self.printed.get_or_init(|| printed))?,
        });
        let listing = list::listing(self, &ids);
        let workers = listing.workers.count;
        let mut plan = conductor.plan(listing);
        let source = self.settings.coverage.as_ref().filter(|_| !plan.record.is_empty());
        let mut warning = (source.is_none() && !plan.record.is_empty()).then(|| {
            "no coverage was taken; say where it appears with `coverage` under [runner]".to_owned()
        });
        plan.record.retain(|_| source.is_some());

        let is_serial = *pass == Pass::Check { is_serial: true }
            || source.is_some_and(CoverageSource::is_shared);
        let jobs = if is_serial { 1 } else { workers };
        let attempts = self.run(&ids, &plan, jobs, !pass.is_aside(), conductor)?;
        let has_failure = attempts.iter().any(|attempt| attempt.result.status == Status::Fail);
        if let Some(source) = source.filter(|_| !pass.is_aside()) {
            let reported = coverage::report(&self.command, source, &attempts, conductor);
            warning = reported.err().map(|error| format!("{error:#}"));
        }
        Ok(Ending { warning, ..ending(if was_interrupted() { 130 } else { has_failure.into() }) })
    }
}

impl Custom {
    fn new(command: &TestCommand, settings: &RunnerSettings) -> Self {
        Self { command: command.clone(), settings: settings.clone(), printed: OnceLock::new() }
    }

    fn prepare(&self, template: &Template) -> Command {
        let mut command = self.command.sibling(&template.words()[0]);
        command.args(&template.words()[1..]);
        command
    }

    /// A test starts only once the verdicts before it have been heard, so none starts after a stop.
    fn run(
        &self,
        ids: &[&str],
        plan: &Plan,
        jobs: usize,
        is_shown: bool,
        conductor: &mut dyn Conductor,
    ) -> Result<Vec<Attempt>> {
        let recorded: FxHashSet<TestIndex> = plan.record.iter().copied().collect();
        let (sender, finished) = mpsc::channel();
        let (mut waiting, mut running, mut attempts) = (plan.order.iter(), 0, Vec::new());
        thread::scope(|scope| {
            loop {
                for &test in
                    waiting.by_ref().take(jobs - running).take_while(|_| !was_interrupted())
                {
                    let (sender, id) = (sender.clone(), ids[test as usize]);
                    let records = recorded.contains(&test);
                    scope.spawn(move || sender.send(one::run(self, test, id, records)));
                    running += 1;
                }
                if running == 0 {
                    return Ok(attempts);
                }
                running -= 1;
                let Some((attempt, report)) = finished.recv()?? else { continue };
                let failure =
                    (attempt.result.status == Status::Fail).then_some(Event::Failed(attempt.test));
                for event in
                    failure.into_iter().chain([Event::Finished(attempt.test, attempt.result)])
                {
                    if conductor.observe(event) == Flow::Stop {
                        waiting = [].iter();
                    }
                }
                if is_shown {
                    // A closed pipe is no reason to leave tests out.
                    io::stdout().write_all(&report).ok();
                }
                attempts.push(attempt);
            }
        })
    }
}
