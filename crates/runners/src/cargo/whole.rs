//! Whole binaries, which alone decide the verdict: tests that share a process can differ apart.

use std::fs::File;
use std::io::{self, IsTerminal, Seek, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use rustc_hash::FxHashMap;

use super::libtest::Transcript;
use super::survey::{Binary, Libtest, Survey};
use crate::process::{Child, Exit, Grouping};
use crate::shim::{Call, alone};
use crate::words::Words;
use crate::{Conductor, Flow, Plan, TestResult, was_interrupted};

const LIBTEST_FAILURE: Exit = Exit::Code(101);
/// For a test that is run again alone, on top of the time that its binary had run.
const BLAME_PATIENCE: Duration = Duration::from_secs(5);

/// Where a binary's output goes.
pub enum Output {
    Shown,
    /// To be shown when cargo gets to this binary.
    Saved {
        stdout: File,
        stderr: File,
    },
    Withheld,
}

impl Output {
    pub fn saved() -> io::Result<Self> {
        Ok(Self::Saved { stdout: tempfile::tempfile()?, stderr: tempfile::tempfile()? })
    }

    /// Output that cannot be written is lost, as it would be to the binary itself.
    pub fn show(self) {
        if let Self::Saved { mut stdout, mut stderr } = self {
            stderr.rewind().and_then(|()| io::copy(&mut stderr, &mut io::stderr())).ok();
            stdout
                .rewind()
                .and_then(|()| io::copy(&mut stdout, &mut io::stdout()))
                .and_then(|_| io::stdout().flush())
                .ok();
        }
    }

    fn connect(&self, command: &mut Command) -> io::Result<()> {
        match self {
            Self::Shown => command,
            Self::Saved { stdout, stderr } => {
                command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?)
            }
            Self::Withheld => {
                command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null())
            }
        };
        Ok(())
    }

    fn write(&self, bytes: &[u8]) {
        match self {
            Self::Shown => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()).ok(),
            Self::Saved { stdout, .. } => (&*stdout).write_all(bytes).ok(),
            Self::Withheld => None,
        };
    }
}

/// Runs binaries as a plan says, and reports their tests.
pub struct Binaries<'a> {
    survey: &'a Survey,
    pub conductor: &'a mut dyn Conductor,
    /// What the scout printed for the tests that it saw fail.
    messages: FxHashMap<TestIndex, Vec<u8>>,
    is_planned: Vec<bool>,
    /// The planned binaries, in order.
    pub order: Vec<usize>,
    may_stop: bool,
    pub is_stopped: bool,
}

impl<'a> Binaries<'a> {
    pub fn new(
        survey: &'a Survey,
        plan: &Plan,
        conductor: &'a mut dyn Conductor,
        messages: FxHashMap<TestIndex, Vec<u8>>,
    ) -> Self {
        let mut is_planned = vec![false; survey.listing.tests.len()];
        let mut is_ordered = vec![false; survey.binaries.len()];
        let mut order = Vec::new();
        for &test in &plan.order {
            is_planned[test as usize] = true;
            let binary = survey.binary_of(test);
            order.extend((!std::mem::replace(&mut is_ordered[binary], true)).then_some(binary));
        }
        Self {
            survey,
            conductor,
            messages,
            is_planned,
            order,
            may_stop: plan.may_stop,
            is_stopped: false,
        }
    }

    /// Runs what is planned of `binary`, as `call` says.
    pub fn run(&mut self, binary: &Binary, call: &Call, output: &Output) -> io::Result<Exit> {
        let wanted = |&test: &TestIndex| self.is_planned[test as usize] && !self.is_stopped;
        let tests: Vec<TestIndex> = binary.tests.clone().filter(wanted).collect();
        match &binary.libtest {
            Some(libtest) => self.run_libtest(binary, libtest, call, &tests, output),
            None if tests.is_empty() => Ok(Exit::SUCCESS),
            None => {
                let (start, mut command) =
                    (Instant::now(), self.survey.launch.real_command(call, None));
                output.connect(&mut command)?;
                let exit = Child::spawn(&mut command, Grouping::Ours)?.wait()?;
                if !was_interrupted() && exit != Exit::CLOSED_PIPE {
                    let status = if exit == Exit::SUCCESS { Status::Pass } else { Status::Fail };
                    self.report(tests[0], TestResult::timed(status, start.elapsed().as_secs_f64()));
                }
                Ok(exit)
            }
        }
    }

    fn run_libtest(
        &mut self,
        binary: &Binary,
        libtest: &Libtest,
        call: &Call,
        tests: &[TestIndex],
        output: &Output,
    ) -> io::Result<Exit> {
        let names: Vec<&str> = tests
            .iter()
            .map(|test| libtest.names[(test - binary.tests.start) as usize].as_str())
            .collect();
        let mut command = self.survey.launch.real_command(call, Some(&arguments(libtest, &names)));
        output.connect(&mut command)?;
        let grouping = if self.may_stop { Grouping::Own } else { Grouping::Ours };
        let (start, child) =
            (Instant::now(), Child::spawn(command.stdout(Stdio::piped()), grouping)?);

        let mut transcript = Transcript::new(names, &libtest.ignored, libtest.threads);
        let mut failed = Vec::new();
        let exit = child.follow(None, |bytes| {
            output.write(bytes);
            for (position, result) in transcript.read(bytes, Instant::now()) {
                failed.extend((result.status == Status::Fail).then_some(tests[position]));
                self.report(tests[position], result);
            }
            // The harness prints a failure's message at its very end. Only the scout's copy of
            // that message lets us end it sooner, and then only if tests remain.
            let has_messages = failed.iter().all(|test| self.messages.contains_key(test));
            let is_cut = self.is_stopped && has_messages && !transcript.is_complete();
            if is_cut { Flow::Stop } else { Flow::Continue }
        })?;
        let Some(exit) = exit else {
            output.write(b"\n");
            failed.iter().for_each(|test| output.write(&self.messages[test]));
            return Ok(if failed.is_empty() { Exit::SUCCESS } else { LIBTEST_FAILURE });
        };
        for (position, result) in transcript.conclude(exit, Instant::now()) {
            self.report(tests[position], result);
        }
        if !transcript.has_concluded(exit) && !was_interrupted() {
            let suspects: Vec<TestIndex> =
                transcript.unfinished().into_iter().map(|position| tests[position]).collect();
            self.blame(&suspects, start.elapsed() + BLAME_PATIENCE)?;
        }
        Ok(exit)
    }

    /// Finds which of the tests that were running took the process down with it.
    fn blame(&mut self, suspects: &[TestIndex], patience: Duration) -> io::Result<()> {
        for &test in suspects {
            let solo = alone::run(&mut self.survey.command_for(test), Instant::now() + patience)?;
            let has_summary = String::from_utf8_lossy(&solo.output).contains("\ntest result: ");
            if let Some(result) =
                solo.result.filter(|result| result.status == Status::Fail || !has_summary)
            {
                self.report(test, TestResult { status: Status::Fail, ..result });
            }
        }
        Ok(())
    }

    fn report(&mut self, test: TestIndex, result: TestResult) {
        self.is_stopped |= alone::report(self.conductor, test, result) == Flow::Stop;
    }
}

fn arguments(libtest: &Libtest, names: &[&str]) -> Words {
    let mut arguments = libtest.arguments.clone();
    if names.len() < libtest.names.len() {
        // No test has an empty name, and with no name at all every test would run.
        arguments = arguments.without_filters().with(["--exact", ""]).with(names);
    }
    // The harness would have seen the terminal, were we not reading its output.
    let shows_output = arguments.has(&["--nocapture", "--no-capture"]);
    if io::stdout().is_terminal() && !shows_output && arguments.values("--color").is_empty() {
        arguments = arguments.with(["--color", "always"]);
    }
    arguments
}
