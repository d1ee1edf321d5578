//! One `cargo nextest run`, as a plan says.

use std::io::{self, Write};
use std::process::Stdio;
use std::sync::Arc;

use anyhow::{Result, ensure};
use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use tempfile::TempDir;

use super::config::{self, MaxFail};
use super::events::Events;
use super::inventory::Inventory;
use super::line::{self, FAIL_FAST, Line, NO_FAIL_FAST};
use super::ranks;
use super::recording::Recorder;
use crate::cargo::launch::Launch;
use crate::process::{Exit, Grouping};
use crate::shim::alone;
use crate::words::Words;
use crate::{Conductor, Ending, Event, Flow, Plan, TestResult, was_interrupted};

const TESTS_FAILED: i32 = 100;
/// Bad options, filters and settings, and a failed build. The listing had none, so they are ours.
const REFUSALS: [i32; 5] = [2, 94, 95, 96, 101];

/// `launch` has the instrumented build, if that is the one to run.
pub fn run(
    line: &Line,
    inventory: &Inventory,
    launch: Option<&Arc<Launch>>,
    is_aside: bool,
    plan: &Plan,
    conductor: &mut dyn Conductor,
) -> Result<Ending> {
    let is_ignored = |test: &TestIndex| inventory.tests[*test as usize].is_ignored;
    let (ignored, wanted): (Vec<_>, Vec<_>) = plan.order.iter().copied().partition(is_ignored);
    let levels = ranks::levels(&inventory.tests, &wanted);
    let order = levels.concat();
    let mut progress = Progress::new(inventory, plan, order.len());
    if order != wanted {
        progress.order = [&order[..], &ignored].concat();
        conductor.observe(Event::Amended(progress.order.clone()));
    }

    let scratch = tempfile::tempdir()?;
    let mut own = arguments(line, inventory, &levels, is_aside, &scratch)?;
    let mut max_fail = inventory.config.max_fail(line);
    if is_aside || (plan.stops_at_failure && !inventory.listing.stops_at_failure) {
        let choice = if plan.stops_at_failure { FAIL_FAST } else { NO_FAIL_FAST };
        own = own.without(&[FAIL_FAST, NO_FAIL_FAST].concat(), &["--max-fail"]).with([choice[0]]);
        max_fail = None;
    }
    let format = line.value(&["--message-format"], Some("NEXTEST_MESSAGE_FORMAT"));
    let shows_events = format.is_some_and(|format| format != "human");
    if !shows_events {
        own = own.without(&[], &["--message-format", "--message-format-version"]);
        own = own.with(["--message-format=libtest-json-plus", "--message-format-version=0.1"]);
    }
    let mut recorder = launch.map(|launch| Recorder::start(launch, inventory)).transpose()?;
    let mut command = match launch.zip(recorder.as_ref()) {
        Some((launch, recorder)) => launch.cargo(own, &recorder.shims),
        None => line.arguments.command(&line.command, own, None),
    };
    command.env("NEXTEST_EXPERIMENTAL_LIBTEST_JSON", "1").stdout(Stdio::piped());
    let (mut shown, mut grouping): (Box<dyn Write>, _) = (Box::new(io::stdout()), Grouping::Ours);
    if is_aside {
        command.stdin(Stdio::null()).stderr(Stdio::null());
        (shown, grouping) = (Box::new(io::sink()), Grouping::Own);
    }

    let nextest = line.command.start(&mut command, grouping)?;
    let (handle, mut events) = (nextest.handle(), Events::new(inventory, &order, shows_events));
    let mut is_stopped = false;
    let exit = nextest.follow(None, |bytes| {
        for (test, result) in events.read(bytes, &mut shown) {
            // A test that is ended from outside is called failed.
            let is_ended = is_stopped || was_interrupted() || progress.has_reached(max_fail);
            if is_ended && result.status == Status::Fail {
                continue;
            }
            let is_new = progress.statuses[test as usize].is_none();
            let flow = progress.report(test, result, conductor);
            if let Some(recorder) = recorder.as_mut().filter(|_| is_new && !is_aside) {
                recorder.add(test, result.status, conductor);
            }
            // After a failure nextest stops by itself, and lets the running tests finish.
            let stops_itself = plan.stops_at_failure && progress.failures > 0 && !is_aside;
            if flow == Flow::Stop && !stops_itself && !is_stopped && progress.remaining > 0 {
                handle.interrupt();
                is_stopped = true;
            }
        }
        Flow::Continue
    })?;
    events.finish(&mut shown);

    let mut code = exit.map_or(TESTS_FAILED, Exit::code);
    ensure!(
        progress.remaining < order.len() || !REFUSALS.contains(&code) || was_interrupted(),
        "nextest refused what firstfail added to its command"
    );
    if is_stopped && !was_interrupted() {
        code = if progress.failures > 0 { TESTS_FAILED } else { 0 };
    }
    if progress.remaining == 0 {
        progress.skip_up_to(None, conductor);
    }
    let warning = recorder.and_then(|recorder| recorder.finish(conductor));
    Ok(Ending { code, is_interrupted: was_interrupted(), warning })
}

/// The user's options, with a copy of the configuration if the order or the tests are not its own.
fn arguments(
    line: &Line,
    inventory: &Inventory,
    levels: &[Vec<TestIndex>],
    is_aside: bool,
    scratch: &TempDir,
) -> Result<Words> {
    let (mut own, order) = (line::quietly(&line.arguments.own), levels.concat());
    let mut overrides =
        if order.is_sorted() { Vec::new() } else { ranks::overrides(inventory, levels) };
    if order.len() < inventory.tests.iter().filter(|test| !test.is_ignored).count() {
        overrides.push(config::default_filter(&ranks::filterset(inventory, &order), None));
        own = line::unfiltered(&own).without(&[], &["--no-tests"]).with(["--no-tests=pass"]);
    }
    if overrides.is_empty() && !is_aside {
        return Ok(own);
    }
    inventory.config.amend(&own, overrides, is_aside, scratch)
}

/// Reports verdicts, and among them the ignored tests, for which nextest has no place in its order.
struct Progress<'a> {
    inventory: &'a Inventory,
    order: Vec<TestIndex>,
    /// How much of the order has been looked through for ignored tests.
    passed_over: usize,
    /// By listed test.
    statuses: Vec<Option<Status>>,
    remaining: usize,
    failures: usize,
}

impl<'a> Progress<'a> {
    fn new(inventory: &'a Inventory, plan: &Plan, remaining: usize) -> Self {
        let statuses = vec![None; inventory.tests.len()];
        let order = plan.order.clone();
        Self { inventory, order, passed_over: 0, statuses, remaining, failures: 0 }
    }

    fn report(&mut self, test: TestIndex, result: TestResult, to: &mut dyn Conductor) -> Flow {
        self.skip_up_to(Some(test), to);
        let before = self.statuses[test as usize].replace(result.status);
        self.remaining -= usize::from(before.is_none());
        self.failures += usize::from(result.status == Status::Fail && before != Some(Status::Fail));
        alone::report(to, test, result)
    }

    /// Passes over tests that are ignored or have ended, as far as `last`.
    fn skip_up_to(&mut self, last: Option<TestIndex>, conductor: &mut dyn Conductor) {
        while let Some(&test) = self.order.get(self.passed_over).filter(|&&it| Some(it) != last) {
            if self.inventory.tests[test as usize].is_ignored {
                conductor.observe(Event::Finished(test, TestResult::timed(Status::Skip, 0.0)));
            } else if self.statuses[test as usize].is_none() {
                return;
            }
            self.passed_over += 1;
        }
    }

    fn has_reached(&self, max_fail: Option<MaxFail>) -> bool {
        max_fail.is_some_and(|most| most.is_immediate && self.failures >= most.count)
    }
}
