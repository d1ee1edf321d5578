//! A runner that `firstfail.toml` describes: one command lists the tests, and another runs one.

mod coverage;
mod one;

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::sync::{OnceLock, mpsc};
use std::thread;

use anyhow::{Context, Result, ensure};
use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use firstfail_formats::settings::{CoverageSource, RunnerSettings, Template};
use rustc_hash::FxHashSet;

use self::one::Attempt;
use crate::process::{Exit, Grouping};
use crate::{
    Capabilities, Conductor, Ending, Event, Flow, ListedTest, Listing, Pass, Plan, Recognition,
    RecordRequest, Runner, Setting, TestCommand, Workers, ctest, was_interrupted,
};

struct Custom {
    command: TestCommand,
    settings: RunnerSettings,
    /// From the first pass.
    listing: OnceLock<Listing>,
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
        let listing = match self.listing.get() {
            Some(listing) => listing,
            None => self.list().map(|listing| self.listing.get_or_init(|| listing))?,
        };
        let mut plan = conductor.plan(listing.clone());
        let source = self.settings.coverage.as_ref().filter(|_| !plan.record.is_empty());
        let mut warning = (source.is_none() && !plan.record.is_empty()).then(|| {
            "no coverage was taken; say where it appears with `coverage` under [runner]".to_owned()
        });
        plan.record.retain(|_| source.is_some());

        let is_serial = *pass == Pass::Check { is_serial: true }
            || source.is_some_and(CoverageSource::is_shared);
        let jobs = if is_serial { 1 } else { listing.workers.count };
        let attempts = self.run(listing, &plan, jobs, !pass.is_aside(), conductor)?;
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
        Self { command: command.clone(), settings: settings.clone(), listing: OnceLock::new() }
    }

    fn prepare(&self, template: &Template) -> Command {
        let mut command = self.command.sibling(&template.words()[0]);
        command.args(&template.words()[1..]);
        command
    }

    fn list(&self) -> Result<Listing> {
        let mut list = self.prepare(&self.settings.list);
        let output =
            list.stdin(Stdio::null()).stderr(Stdio::inherit()).output().with_context(|| {
                format!("cannot start `{}` to list the tests", list.get_program().display())
            })?;
        ensure!(output.status.success(), "`list` under [runner] failed ({})", output.status);
        let text = String::from_utf8(output.stdout).context("the list of tests is not UTF-8")?;
        let mut seen = FxHashSet::default();
        let ids = text.lines().map(str::trim).filter(|id| !id.is_empty() && seen.insert(*id));
        let tests: Vec<ListedTest> = ids.map(|id| self.describe(id)).collect();
        ensure!(!tests.is_empty(), "`list` under [runner] printed no test");
        Ok(Listing {
            // A list may be filtered, and tests with files are known to be gone when those are.
            is_complete: tests.iter().all(|test| test.file.is_none()),
            tests,
            has_whole_containers: true,
            workers: Workers { count: self.settings.jobs.map_or(1, usize::from), first_share: 0 },
            ..Listing::default()
        })
    }

    /// A test's own file is the one that a word with its id names.
    fn describe(&self, id: &str) -> ListedTest {
        let words = self.settings.run.words().iter().filter(|word| word.contains("{test}"));
        let paths = words.map(|word| self.command.root.join(Template::fill(word, id, "")));
        let file =
            paths.filter(|path| path.is_file()).find_map(|path| self.command.relative(&path));
        ListedTest {
            id: id.to_owned(),
            container: id.to_owned(),
            origin: file.is_none().then(String::new),
            file,
            is_isolated: true,
            ..ListedTest::default()
        }
    }

    /// A test starts only once the verdicts before it have been heard, so none starts after a stop.
    fn run(
        &self,
        listing: &Listing,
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
                    let (sender, id) = (sender.clone(), &listing.tests[test as usize].id);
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
