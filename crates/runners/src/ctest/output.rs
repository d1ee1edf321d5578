//! Following CTest's output, which tells of each test as it starts and ends.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result};
use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use rustc_hash::{FxHashMap, FxHashSet};

use super::arguments::Arguments;
use super::catalog::Catalog;
use crate::process::Grouping;
use crate::words::Words;
use crate::{Conductor, Event, Flow, Plan, TestResult, was_interrupted};

/// CTest's exit code when tests fail.
const FAILED: i32 = 8;
/// No process is started and ended in less.
const START_SECONDS: f64 = 0.0005;

/// How one call of CTest went.
#[derive(Default)]
pub struct Followed {
    pub code: i32,
    pub started: FxHashSet<TestIndex>,
    pub statuses: FxHashMap<TestIndex, Status>,
}

/// One of CTest's numbered tests.
struct Entry {
    test: TestIndex,
    /// While it runs. CTest itself prints times only to a hundredth of a second.
    start: Option<Instant>,
    failures: usize,
}

/// Runs CTest. With `disguise`, its output is shown, with the first text replaced by the second.
pub fn follow(
    arguments: &Arguments,
    words: &Words,
    catalog: &Catalog,
    plan: &Plan,
    disguise: Option<[String; 2]>,
    conductor: &mut dyn Conductor,
) -> Result<Followed> {
    let disguise = disguise.filter(|_| !arguments.is_quiet());
    let (errors, writer) = io::pipe()?;
    // In its own group, since CTest does not pass a signal on to its tests.
    let mut child = arguments
        .command
        .start(arguments.call(words).stdout(Stdio::piped()).stderr(writer), Grouping::Own)?;
    let stdout = child.take_stdout().context("it is piped")?;
    let mut tally = Tally {
        catalog,
        attempts: arguments.attempts(),
        entries: FxHashMap::default(),
        results: FxHashMap::default(),
        followed: Followed::default(),
    };
    let (mut is_stopped, mut has_failure) = (false, false);
    thread::scope(|scope| {
        scope.spawn(|| lines(errors).for_each(|line| show(&line, &disguise, io::stderr())));
        for line in lines(stdout) {
            if is_stopped {
                continue;
            }
            show(&line, &disguise, io::stdout());
            for event in tally.read(&String::from_utf8_lossy(&line)) {
                has_failure |= matches!(event, Event::Failed(_));
                let wants_stop = conductor.observe(event) == Flow::Stop;
                let is_through = tally.followed.statuses.len() >= plan.order.len();
                // At a failure CTest stops by itself, and still writes its reports.
                is_stopped |= wants_stop && !is_through && !(plan.stops_at_failure && has_failure);
            }
            if is_stopped {
                child.terminate();
            }
        }
    });
    let code = child.wait()?.code();
    let is_ours = is_stopped && !was_interrupted();
    Ok(Followed {
        code: if is_ours { FAILED * i32::from(has_failure) } else { code },
        ..tally.followed
    })
}

/// With their ends.
fn lines(stream: impl Read) -> impl Iterator<Item = Vec<u8>> {
    let mut reader = BufReader::new(stream);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        (reader.read_until(b'\n', &mut line).ok()? > 0).then_some(line)
    })
}

/// A closed pipe is no reason to stop.
fn show(line: &[u8], disguise: &Option<[String; 2]>, mut stream: impl Write) {
    if let Some([ours, real]) = disguise {
        let text = str::from_utf8(line).map(|text| text.replace(ours, real));
        stream.write_all(text.as_ref().map_or(line, |text| text.as_bytes())).ok();
    }
}

struct Tally<'a> {
    catalog: &'a Catalog,
    attempts: (usize, bool),
    entries: FxHashMap<u32, Entry>,
    /// By test, and then by the numbers of its namesakes.
    results: FxHashMap<TestIndex, FxHashMap<u32, TestResult>>,
    followed: Followed,
}

impl Tally<'_> {
    fn read(&mut self, line: &str) -> Vec<Event> {
        let line = line.trim_end_matches(['\r', '\n']);
        self.start(line);
        self.finish(line).unwrap_or_default()
    }

    /// As in `    Start  3: name`.
    fn start(&mut self, line: &str) -> Option<()> {
        let (number, name) = line.trim_start().strip_prefix("Start ")?.split_once(": ")?;
        let test = self
            .catalog
            .position(name)
            .or_else(|| self.catalog.position(name.rsplit_once(" (run ")?.0))?;
        let entry = self.entries.entry(number.trim().parse().ok()?);
        entry.or_insert(Entry { test, start: None, failures: 0 }).start = Some(Instant::now());
        self.followed.started.insert(test);
        Some(())
    }

    /// As in `2/9 Test  #3: name ....***Failed    0.01 sec`.
    fn finish(&mut self, line: &str) -> Option<Vec<Event>> {
        let (heading, rest) = line.split_once('#')?;
        let (number, rest) = rest.split_once(": ").filter(|_| is_heading(heading))?;
        let number = number.parse().ok()?;
        let entry = self.entries.get_mut(&number)?;
        let printed = rest.rsplit(' ').nth(1).and_then(|number| number.parse().ok());
        // On a busy machine, both lines of a test can reach us at once.
        let least = printed.map_or(0.0, |seconds: f64| seconds - 0.01).max(START_SECONDS);
        let seconds = entry.start.take()?.elapsed().as_secs_f64().max(least);
        let verdict = rest.strip_prefix(self.catalog.name(entry.test)).unwrap_or(rest);
        let status = match verdict.split_once("***").map(|(_, verdict)| verdict) {
            None if entry.failures > 0 => Status::Flaky,
            None => Status::Pass,
            Some(verdict)
                if verdict.starts_with("Skipped") || verdict.starts_with("Not Run (Disabled)") =>
            {
                Status::Skip
            }
            Some(verdict) => {
                entry.failures += 1;
                let (attempts, only_timeouts) = self.attempts;
                let is_retried = if only_timeouts {
                    verdict.starts_with("Timeout")
                } else {
                    !verdict.starts_with("Not Run")
                };
                if is_retried && entry.failures < attempts {
                    return None;
                }
                Status::Fail
            }
        };
        let test = entry.test;
        let results = self.results.entry(test).or_default();
        results.insert(number, TestResult::timed(status, seconds));
        let has = |status| results.values().any(|result| result.status == status);
        let worst =
            [Status::Fail, Status::Flaky, Status::Pass].into_iter().find(|&status| has(status));
        let mut events = Vec::from_iter((status == Status::Fail).then_some(Event::Failed(test)));
        if status == Status::Fail || results.len() >= self.catalog.tests[test as usize].namesakes {
            let seconds = results.values().map(|result| result.seconds).sum();
            let status = worst.unwrap_or(Status::Skip);
            self.followed.statuses.insert(test, status);
            events.push(Event::Finished(test, TestResult::timed(status, seconds)));
        }
        Some(events)
    }
}

/// `2/9 Test`, or for a repetition, `Test`.
fn is_heading(text: &str) -> bool {
    let count = text.trim_end().strip_suffix("Test");
    count.is_some_and(|count| count.chars().all(|character| "0123456789/ ".contains(character)))
}
