//! Verdicts and times, read from the lines in which CTest tells of each test's start and end.

use std::time::Instant;

use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use rustc_hash::{FxHashMap, FxHashSet};

use super::catalog::Catalog;
use crate::{Event, TestResult, output};

/// No process is started and ended in less.
const START_SECONDS: f64 = 0.0005;

pub struct Tally<'a> {
    pub started: FxHashSet<TestIndex>,
    pub statuses: FxHashMap<TestIndex, Status>,
    catalog: &'a Catalog,
    attempts: (usize, bool),
    entries: FxHashMap<u32, Entry>,
    /// By test, and then by the numbers of its namesakes.
    results: FxHashMap<TestIndex, FxHashMap<u32, TestResult>>,
}

/// One of CTest's numbered tests.
struct Entry {
    test: TestIndex,
    /// While it runs. CTest itself prints times only to a hundredth of a second.
    start: Option<Instant>,
    failures: usize,
}

impl<'a> Tally<'a> {
    /// `attempts` are how often a failing test is tried in all, and whether only after a timeout.
    pub fn new(catalog: &'a Catalog, attempts: (usize, bool)) -> Self {
        let (started, statuses, entries, results) = Default::default();
        Self { started, statuses, catalog, attempts, entries, results }
    }

    pub fn read(&mut self, line: &str) -> Vec<Event> {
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
        self.started.insert(test);
        Some(())
    }

    /// As in `2/9 Test  #3: name ....***Failed    0.01 sec`.
    fn finish(&mut self, line: &str) -> Option<Vec<Event>> {
        let (heading, rest) = line.split_once('#')?;
        let (number, rest) = rest.split_once(": ").filter(|_| is_heading(heading))?;
        let number = number.parse().ok()?;
        let entry = self.entries.get_mut(&number)?;
        let verdict = match rest.strip_prefix(self.catalog.name(entry.test)) {
            Some(verdict) if verdict.starts_with(" .") => verdict,
            // Dots follow a whole name, so a test's output quotes another run of CTest.
            _ if rest.contains(" ...") => return None,
            _ => rest,
        };
        let printed = rest.rsplit(' ').nth(1).and_then(output::seconds);
        // On a busy machine, both lines of a test can reach us at once.
        let least = printed.map_or(0.0, |seconds| seconds - 0.01).max(START_SECONDS);
        let seconds = entry.start.take()?.elapsed().as_secs_f64().max(least);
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
            self.statuses.insert(test, status);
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fuzz;

    const SAMPLE: &str = "    Start 1: größe\n    Start 2: b\n\
        1/2 Test #2: b .......***Timeout   1.50 sec\n\
        Start 2: b (run 2/2)\n    Test #2: b .......   Passed    0.01 sec\n\
        2/2 Test #1: größe ...***Not Run (Disabled)   0.00 sec\n";

    fn results(output: &str, attempts: usize) -> Vec<(TestIndex, TestResult)> {
        let catalog = Catalog::read(r#"{"tests": [{"name": "größe"}, {"name": "b"}]}"#).unwrap();
        let mut tally = Tally::new(&catalog, (attempts, false));
        let result = |event| match event {
            Event::Finished(test, result) => Some((test, result)),
            _ => None,
        };
        let results: Vec<_> =
            output.lines().flat_map(|it| tally.read(it)).filter_map(result).collect();
        assert!(results.iter().all(|(test, _)| tally.started.contains(test)));
        results
    }

    #[test]
    fn the_output_of_a_ctest_inside_a_test_is_no_verdict() {
        let output = "Start 2: b\n2/2 Test #2: bb ...   Passed 0.01 sec\n\
            1/2 Test #2: b ...***Failed 0.01 sec";
        assert!(
            results(output, 1).iter().map(|(test, it)| (*test, it.status)).eq([(1, Status::Fail)])
        );
    }

    proptest! {
        #![proptest_config(fuzz::config())]

        #[test]
        fn any_output_gives_sound_times_to_started_tests(
            output in fuzz::text(SAMPLE),
            attempts in 0..3usize,
        ) {
            prop_assert!(
                results(&output, attempts).iter().all(|(_, result)| fuzz::is_sound(result))
            );
        }
    }
}
