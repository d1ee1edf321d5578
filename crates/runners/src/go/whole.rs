//! Whole packages, which alone decide the verdict. go builds, vets, prints and exits as ever, and
//! we answer its calls to run test binaries.

use std::io::{self, Write};
use std::time::Instant;

use anyhow::Result;
use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use rustc_hash::{FxHashMap, FxHashSet};

use super::binary::{self, Binary};
use super::inventory::Inventory;
use super::launch::{Launch, News, Process};
use super::recording::Recording;
use super::replay;
use super::terse::Terse;
use super::transcript::Transcript;
use crate::output::Lines;
use crate::process::{Child, Exit, Grouping, Handle};
use crate::shim::{Answer, Call, Caller, alone};
use crate::{Conductor, Ending, Event, Flow, Plan, TestResult, was_interrupted};

const FAILURE: Exit = Exit::Code(1);
/// go looks for this, and then says so of the package.
const NO_TESTS: &[u8] = b"testing: warning: no tests to run\n";

pub type Outcomes = FxHashMap<TestIndex, TestResult>;

pub fn run(
    inventory: &Inventory,
    plan: &Plan,
    is_aside: bool,
    recording: Option<&mut Recording>,
    conductor: &mut dyn Conductor,
) -> Result<(Ending, Outcomes)> {
    let planned = inventory.by_package(&plan.order);
    let mut order: Vec<usize> = planned.iter().map(|(package, _)| *package).collect();
    let waiting: FxHashMap<_, _> = planned.into_iter().collect();
    let flags: Vec<&str> = recording.iter().flat_map(|it| &it.flags).map(String::as_str).collect();
    let launch = if is_aside {
        Launch::aside(inventory, &order, &flags)?
    } else if order.is_sorted() {
        Launch::main(inventory, None, &flags)?
    } else {
        // A package with no test to run still has to compile, and to pass vet.
        order
            .extend((0..inventory.packages.len()).filter(|package| !waiting.contains_key(package)));
        Launch::main(inventory, Some(&order), &flags)?
    };
    let mut session = Session {
        inventory,
        plan,
        is_aside,
        recording,
        conductor,
        launch,
        waiting,
        running: FxHashMap::default(),
        unshown_failures: FxHashSet::default(),
        lines: Lines::default(),
        outcomes: Outcomes::default(),
        is_stopped: false,
        warning: None,
    };
    let code = session.serve();
    Ok((Ending { code, is_interrupted: false, warning: session.warning }, session.outcomes))
}

struct Session<'a, 'r> {
    inventory: &'a Inventory,
    plan: &'a Plan,
    is_aside: bool,
    recording: Option<&'a mut Recording<'r>>,
    conductor: &'a mut dyn Conductor,
    launch: Launch,
    /// By package, the planned tests that have yet to start.
    waiting: FxHashMap<usize, Vec<TestIndex>>,
    running: FxHashMap<usize, Running<'a>>,
    /// Packages that failed, until go has said so.
    unshown_failures: FxHashSet<&'a str>,
    /// Of go's own output.
    lines: Lines,
    outcomes: Outcomes,
    is_stopped: bool,
    warning: Option<String>,
}

struct Running<'a> {
    binary: Binary<'a>,
    caller: Caller,
    handle: Handle,
    transcript: Transcript<'a>,
    terse: Option<Terse>,
    was_ended: bool,
    /// Results that count only if the package does not go on to fail outside its tests, as it does
    /// when `TestMain` finds a leak.
    held: Vec<(TestIndex, TestResult)>,
}

impl Session<'_, '_> {
    /// Returns go's exit code.
    fn serve(&mut self) -> i32 {
        let (mut exit, mut has_given_up) = (None, false);
        while exit.is_none() || !self.running.is_empty() {
            match self.launch.next() {
                News::Called(call, caller) => self.start(call, caller),
                News::Printed(Process::Binary(package), bytes, now) => {
                    self.read(package, &bytes, now)
                }
                News::Ended(Process::Binary(package), exit, now) => self.end(package, exit, now),
                News::Printed(Process::Go, bytes, _) => {
                    // go would link every other package, only to be told that it has no tests.
                    if self.show(&bytes) && self.is_stopped && !self.waiting.is_empty() {
                        self.launch.go.interrupt();
                        has_given_up = true;
                    }
                }
                News::Ended(Process::Go, ended, _) => {
                    exit = Some(if has_given_up { FAILURE } else { ended });
                    // What is left has outlasted go's timeout, or a signal.
                    self.running.values().for_each(|running| running.handle.kill());
                }
            }
        }
        exit.map_or(1, Exit::code)
    }

    /// Passes on go's output, and says whether that has now told of every failure.
    fn show(&mut self, bytes: &[u8]) -> bool {
        if !self.is_aside {
            io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()).ok();
        }
        let had_failures = !self.unshown_failures.is_empty();
        for line in self.lines.add(bytes) {
            let line = String::from_utf8_lossy(&line);
            let replayed = replay::replayed(self.inventory, &line);
            if let Some((package, tests)) = replayed.and_then(|it| self.waiting.remove_entry(&it)) {
                let results =
                    replay::results(self.inventory, &self.inventory.packages[package], &tests);
                self.report(results);
            }
            if line.contains("FAIL") {
                let line = line.replace("\\t", "\t");
                self.unshown_failures.retain(|name| !line.contains(&format!("FAIL\t{name}\t")));
            }
        }
        had_failures && self.unshown_failures.is_empty()
    }

    fn start(&mut self, call: Call, mut caller: Caller) {
        let inventory = self.inventory;
        let unchanged = Answer::Become(binary::unchanged(inventory, &call));
        let Some(package) = inventory.called(&call) else { return caller.answer(&unchanged) };
        let binary = Binary::new(inventory, package, call);
        let tests = self.waiting.remove(&package).unwrap_or_default();
        // With no test at all, a package still runs its `TestMain`.
        if self.is_stopped
            || was_interrupted()
            || (tests.is_empty() && !binary.package.tests.is_empty())
        {
            caller.print(NO_TESTS);
            return caller.answer(&Answer::End(Exit::SUCCESS));
        }
        let log = match &self.recording {
            Some(recording) => recording.prepare(&binary),
            None => replay::draft_log(inventory, &binary).filter(|_| !self.is_aside),
        };
        let flags = (log.iter().map(|log| format!("-test.testlogfile={}", log.display())))
            .chain(self.plan.stops_at_failure.then(|| "-test.failfast=true".to_owned()));
        let grouping = if self.plan.may_stop { Grouping::Own } else { Grouping::Ours };
        let transcript = binary.transcript(&tests);
        // What we cannot start, the shim can try, and go then says what is wrong.
        let Ok(child) = Child::spawn_merged(binary.command(&tests, flags.collect()), grouping)
        else {
            return caller.answer(&unchanged);
        };
        let running = Running {
            caller,
            handle: child.handle(),
            transcript,
            terse: binary.is_made_verbose().then(Terse::default),
            was_ended: false,
            held: Vec::new(),
            binary,
        };
        self.running.insert(package, running);
        self.launch.follow(Process::Binary(package), child);
    }

    fn read(&mut self, package: usize, bytes: &[u8], now: Instant) {
        let running = self.running.get_mut(&package).expect("it has not ended");
        let mut shown = Vec::new();
        let results = running.transcript.read(bytes, now, |line| {
            running.terse.iter_mut().for_each(|terse| terse.read(line, &mut shown));
        });
        running.caller.print(if running.terse.is_some() { &shown } else { bytes });
        let Some(&(last, _)) = results.last() else { return };
        let has_failure = results.iter().any(|(_, result)| result.status == Status::Fail);
        running.held.extend(results);
        if has_failure {
            self.unshown_failures.insert(&running.binary.package.import_path);
            let results = std::mem::take(&mut running.held);
            self.report(results);
        } else {
            let flow = self.conductor.observe(Event::TearingDown(last));
            self.heed(flow);
        }
    }

    fn end(&mut self, package: usize, mut exit: Exit, now: Instant) {
        let mut running = self.running.remove(&package).expect("it ends once");
        if running.terse.is_some() {
            running.caller.print(running.transcript.unfinished_line());
        }
        if running.was_ended && matches!(exit, Exit::Signal(_)) {
            exit = if running.transcript.has_failure() { FAILURE } else { Exit::SUCCESS };
        } else if !was_interrupted() {
            self.conclude(&mut running, exit, now);
        }
        let name = running.binary.package.import_path.as_str();
        match exit {
            Exit::SUCCESS => self.unshown_failures.remove(name),
            _ => self.unshown_failures.insert(name),
        };
        self.report(running.held);
        running.caller.answer(&Answer::End(exit));
    }

    /// For a binary that came to its own end.
    fn conclude(&mut self, running: &mut Running, exit: Exit, now: Instant) {
        let Running { binary, transcript, held, .. } = running;
        let (package, name) = (binary.package, &binary.package.import_path);
        let may_have_stopped =
            self.plan.stops_at_failure || self.inventory.listing.stops_at_failure;
        held.extend(transcript.conclude(exit, may_have_stopped, now));
        if !transcript.has_failure() && !transcript.is_in_test() {
            if exit != Exit::SUCCESS {
                held.clear();
                self.warning =
                    Some(format!("{name} failed outside its tests, so they have no verdict"));
            } else if transcript.results().count() == package.tests.len()
                && !self.is_aside
                && self.recording.is_none()
            {
                replay::keep(self.inventory, binary, transcript.results());
            }
        }
        if let Some(recording) = &mut self.recording {
            recording.read(binary, transcript);
        }
        if let Some(seconds) = transcript.setup_seconds(now).filter(|_| package.has_main) {
            self.conductor.observe(Event::SetUp { name: name.clone(), seconds });
        }
    }

    fn report(&mut self, results: Vec<(TestIndex, TestResult)>) {
        for (test, result) in results {
            self.outcomes.insert(test, result);
            let flow = alone::report(self.conductor, test, result);
            self.heed(flow);
        }
    }

    /// A binary that is about to stop by itself is left to clean up in its `TestMain`.
    fn heed(&mut self, flow: Flow) {
        if flow == Flow::Stop && !std::mem::replace(&mut self.is_stopped, true) {
            for running in self.running.values_mut() {
                let stops = self.plan.stops_at_failure && running.transcript.has_failure();
                if !stops && !running.transcript.is_through() {
                    running.handle.kill();
                    running.was_ended = true;
                }
            }
        }
    }
}
