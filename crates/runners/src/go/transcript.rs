//! Verdicts and times, read from the output of a test binary.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use rustc_hash::FxHashMap;

use super::mark::{self, Mark};
use crate::TestResult;
use crate::output::Lines;
use crate::process::Exit;

/// About what an empty test costs. Results that arrive together would otherwise seem free.
pub const LEAST_SECONDS: f64 = 0.000_025;
/// How far the time that go prints may be too long.
const ROUNDING_SECONDS: f64 = 0.005;

#[derive(Default)]
struct State {
    running_since: Option<Instant>,
    /// Before its pause.
    spent: Duration,
    has_started: bool,
    result: Option<TestResult>,
}

/// Follows the output of one binary.
pub struct Transcript<'a> {
    positions: FxHashMap<&'a str, TestIndex>,
    states: BTreeMap<TestIndex, State>,
    /// If not, only failures are named.
    is_verbose: bool,
    lines: Lines,
    start: Instant,
    /// From the first test's start to the last one's end.
    testing: Option<(Instant, Instant)>,
    last_failure: Option<Instant>,
    has_concluded: bool,
}

impl<'a> Transcript<'a> {
    pub fn new(tests: impl Iterator<Item = (&'a str, TestIndex)>, is_verbose: bool) -> Self {
        let positions: FxHashMap<_, _> = tests.collect();
        Self {
            states: positions.values().map(|&test| (test, State::default())).collect(),
            positions,
            is_verbose,
            lines: Lines::default(),
            start: Instant::now(),
            testing: None,
            last_failure: None,
            has_concluded: false,
        }
    }

    /// Takes more output, gives each whole line to `take`, and returns the results in it.
    pub fn read(
        &mut self,
        bytes: &[u8],
        now: Instant,
        mut take: impl FnMut(&[u8]),
    ) -> Vec<(TestIndex, TestResult)> {
        let mut results = Vec::new();
        for line in self.lines.add(bytes) {
            results.extend(self.read_line(&String::from_utf8_lossy(&line), now));
            take(&line);
        }
        results
    }

    pub fn unfinished_line(&self) -> &[u8] {
        &self.lines.unfinished
    }

    fn read_line(&mut self, line: &str, now: Instant) -> Option<(TestIndex, TestResult)> {
        self.has_concluded |= mark::is_conclusion(line);
        let (_, mark) = Mark::find(line)?;
        let (Mark::Runs(name) | Mark::Pauses(name) | Mark::Ends(name, ..)) = mark else {
            return None;
        };
        let test = *self.positions.get(name)?;
        let state = self.states.get_mut(&test)?;
        self.testing.get_or_insert((now, now)).1 = now;
        self.has_concluded = false;
        state.spent += state.running_since.take().map_or(Duration::ZERO, |since| now - since);
        let Mark::Ends(_, status, printed) = mark else {
            state.running_since = matches!(mark, Mark::Runs(_)).then_some(now);
            state.has_started = true;
            return None;
        };
        // go's own time leaves out parallel subtests, and ours is short if output came late.
        let spent = std::mem::take(&mut state.spent).as_secs_f64();
        let seconds = spent.max(printed - ROUNDING_SECONDS).max(LEAST_SECONDS);
        // A name can come several times, as under `-count`. A failure stands, and a pass over a skip.
        if state
            .result
            .is_some_and(|result| result.status == Status::Fail || status == Status::Skip)
        {
            return None;
        }
        self.last_failure = (status == Status::Fail).then_some(now).or(self.last_failure);
        Some((test, *state.result.insert(TestResult::timed(status, seconds))))
    }

    /// The results that the binary's end adds or corrects. After `-failfast` it `may_have_stopped`.
    pub fn conclude(
        &mut self,
        exit: Exit,
        may_have_stopped: bool,
        now: Instant,
    ) -> Vec<(TestIndex, TestResult)> {
        let is_success = exit == Exit::SUCCESS;
        let running = self.running();
        // Of several that ran side by side, nothing tells which took the process down.
        let culprit = match running[..] {
            [(test, since)] if !self.has_concluded && Some(since) >= self.last_failure => {
                Some((test, since))
            }
            _ => None,
        };
        let ran_all =
            self.has_concluded && (is_success || (self.has_failure() && !may_have_stopped));
        let share = (now - self.start).as_secs_f64() / self.states.len() as f64;
        let estimate = |status| TestResult { status, seconds: share, is_estimate: true };
        let mut results = Vec::new();
        for (&test, state) in &mut self.states {
            let result = match (state.result, culprit) {
                (_, Some((culprit, since))) if culprit == test => {
                    TestResult::timed(Status::Fail, (now - since).as_secs_f64())
                }
                // A test printed what looks like a verdict, or `TestMain` overruled it.
                (Some(result), _) if is_success && result.status == Status::Fail => {
                    TestResult { status: Status::Pass, ..result }
                }
                (None, _) if ran_all && (!self.is_verbose || (state.has_started && is_success)) => {
                    estimate(Status::Pass)
                }
                // Such as when `TestMain` finds no database, and returns.
                (None, _) if is_success && running.is_empty() && !state.has_started => {
                    estimate(Status::Skip)
                }
                _ => continue,
            };
            results.push((test, *state.result.insert(result)));
        }
        results
    }

    fn running(&self) -> Vec<(TestIndex, Instant)> {
        self.states.iter().filter_map(|(&test, it)| Some((test, it.running_since?))).collect()
    }

    pub fn is_in_test(&self) -> bool {
        !self.running().is_empty()
    }

    /// Whether every test has a result.
    pub fn is_through(&self) -> bool {
        self.states.values().all(|state| state.result.is_some())
    }

    pub fn has_failure(&self) -> bool {
        self.results().any(|(_, result)| result.status == Status::Fail)
    }

    pub fn results(&self) -> impl Iterator<Item = (TestIndex, TestResult)> {
        self.states.iter().filter_map(|(&test, state)| Some((test, state.result?)))
    }

    /// The time before the first test and after the last.
    pub fn setup_seconds(&self, now: Instant) -> Option<f64> {
        let (first, last) = self.testing.filter(|_| self.is_verbose && self.has_concluded)?;
        Some((now - self.start).saturating_sub(last - first).as_secs_f64())
    }
}

#[cfg(test)]
mod tests {
    use Status::*;
    use proptest::prelude::*;

    use super::*;
    use crate::fuzz;

    /// Feeds one line a second.
    fn results(is_verbose: bool, exit: i32, output: &str) -> Vec<(TestIndex, Status, u32)> {
        let mut transcript = Transcript::new(["A", "B", "C"].into_iter().zip(0..), is_verbose);
        let mut now = Instant::now();
        for line in output.split_inclusive('\n') {
            now += Duration::from_secs(1);
            transcript.read(line.as_bytes(), now, |_| {});
        }
        transcript.conclude(Exit::Code(exit), false, now);
        transcript.results().map(|(test, it)| (test, it.status, it.seconds as u32)).collect()
    }

    #[test]
    fn a_pause_is_not_billed_and_quoted_output_is_no_verdict() {
        let output = "=== RUN   A\n=== PAUSE A\n=== RUN   B\n        --- FAIL: A (0.00s)\n\
            dots...--- SKIP: B (0.00s)\n\x16=== CONT  A\n--- PASS: A/x (0.00s)\n--- PASS: A (0.00s)\nPASS\n";
        assert_eq!(results(true, 0, output), [(0, Pass, 3), (1, Skip, 2), (2, Skip, 3)]);
    }

    #[test]
    fn a_crash_is_blamed_only_on_a_test_that_ran_alone() {
        let alone = "=== RUN   A\n--- FAIL: A (0.00s)\n=== RUN   B\nsignal: killed\n";
        assert_eq!(results(true, 2, alone), [(0, Fail, 1), (1, Fail, 1)]);
        let beside_a_panic = "=== CONT  A\n=== CONT  B\n--- FAIL: B (0.00s)\npanic: no\n";
        assert_eq!(results(true, 2, beside_a_panic), [(1, Fail, 1)]);
        assert_eq!(results(true, 2, "=== CONT  A\n=== CONT  B\npanic: test timed out\n"), []);
    }

    #[test]
    fn without_v_the_others_pass_only_if_the_binary_got_to_its_end() {
        assert_eq!(
            results(false, 1, "--- FAIL: B (0.00s)\nFAIL\n"),
            [(0, Pass, 0), (1, Fail, 0), (2, Pass, 0)]
        );
        assert_eq!(results(false, 2, "--- FAIL: B (0.00s)\npanic: no\n"), [(1, Fail, 0)]);
    }

    #[test]
    fn a_verdict_after_an_unfinished_line_is_found_or_else_is_no_pass() {
        let output = |printed| {
            format!(
                "=== RUN   A\n--- FAIL: A (0.00s)\n=== RUN   B\n{printed}--- FAIL: B (0.00s)\nFAIL\n"
            )
        };
        for printed in ["    text", "=== RUN of the mill"] {
            assert_eq!(results(true, 1, &output(printed)), [(0, Fail, 1), (1, Fail, 1)]);
        }
        assert_eq!(results(true, 1, &output("    b.go:1: like a log")), [(0, Fail, 1)]);
    }

    proptest! {
        #![proptest_config(fuzz::config())]

        #[test]
        fn whatever_tests_print_a_failure_stands_and_a_success_has_none(
            [before, after] in proptest::array::uniform2(fuzz::text(mark::SAMPLE)),
            is_verbose: bool,
        ) {
            let failed =
                results(is_verbose, 1, &format!("{before}\n--- FAIL: B (0.00s)\n{after}\nFAIL\n"));
            prop_assert!(failed.iter().any(|&(test, status, _)| (test, status) == (1, Fail)));
            let passed = results(is_verbose, 0, &format!("{before}\nPASS\n"));
            prop_assert!(
                passed.iter().all(|&(_, status, seconds)| status != Fail && seconds < u32::MAX)
            );
        }
    }
}
