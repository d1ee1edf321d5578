//! Verdicts and times, read from the output of Rust's standard test harness.
//!
//! Its structured output and its timings are unstable features. But it starts tests in listed
//! order whenever a thread is free, so the moment of each result gives the start of another test.

use std::time::Instant;

use firstfail_core::history::Status;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::TestResult;
use crate::output::Lines;
use crate::process::Exit;

/// About what a test's thread costs. Results that arrive together would otherwise seem free.
const LEAST_SECONDS: f64 = 0.000_125;

/// Follows the output of one binary. Tests are positions in `names`.
pub struct Transcript<'a> {
    names: Vec<&'a str>,
    positions: FxHashMap<&'a str, usize>,
    ignored: &'a FxHashSet<String>,
    threads: usize,
    lines: Lines,
    /// When each test started, as far as they have.
    starts: Vec<Instant>,
    results: Vec<Option<TestResult>>,
    /// A test whose name was printed and whose verdict was not: its own output came between.
    announced: Option<usize>,
    /// The names after the latest `failures:`. From the first, output is quoted rather than live.
    failures: Option<FxHashSet<usize>>,
    has_summary: bool,
    /// With `--quiet`, only failures are named, so nothing tells which tests are running.
    names_passes: bool,
}

impl<'a> Transcript<'a> {
    pub fn new(names: Vec<&'a str>, ignored: &'a FxHashSet<String>, threads: usize) -> Self {
        Self {
            positions: names.iter().copied().zip(0..).collect(),
            results: vec![None; names.len()],
            names,
            ignored,
            threads,
            lines: Lines::default(),
            starts: Vec::new(),
            announced: None,
            failures: None,
            has_summary: false,
            names_passes: false,
        }
    }

    /// Takes more output, and returns the results in it.
    pub fn read(&mut self, bytes: &[u8], now: Instant) -> Vec<(usize, TestResult)> {
        let lines = self.lines.add(bytes).into_iter();
        let plain = lines.map(|line| without_colour(&String::from_utf8_lossy(&line)));
        plain.filter_map(|line| self.read_line(line.trim_end(), now)).collect()
    }

    fn read_line(&mut self, line: &str, now: Instant) -> Option<(usize, TestResult)> {
        self.has_summary =
            line.starts_with("test result: ") || (self.has_summary && line.is_empty());
        if self.starts.is_empty() {
            if line.starts_with("running ") {
                self.starts = vec![now; self.threads.min(self.names.len())];
            }
            return None;
        }
        if line == "failures:" {
            self.failures = Some(FxHashSet::default());
        }
        if let Some(failures) = &mut self.failures {
            failures.extend(line.strip_prefix("    ").and_then(|name| self.positions.get(name)));
            return None;
        }
        let (test, status) = self.verdict(line)?;
        if self.results[test].is_some() {
            return None;
        }
        let start = self.starts.get(test).filter(|_| self.names_passes);
        let seconds =
            now.duration_since(*start.unwrap_or(&self.starts[0])).as_secs_f64().max(LEAST_SECONDS);
        let result = TestResult { status, seconds, is_estimate: start.is_none() };
        self.results[test] = Some(result);
        self.starts.push(now);
        Some((test, result))
    }

    fn verdict(&mut self, line: &str) -> Option<(usize, Status)> {
        if let Some(name) = line.strip_suffix(" --- FAILED") {
            return Some((*self.positions.get(name)?, Status::Fail));
        }
        let mut word = line;
        if let Some((head, tail)) = line.split_once(" ...") {
            let name = head
                .rsplit_once("test ")
                .map(|(_, name)| name.trim_end_matches(" - should panic").trim_end());
            if let Some(&test) = name.and_then(|name| self.positions.get(name)) {
                (self.announced, self.names_passes, word) = (Some(test), true, tail.trim_start());
            }
        }
        let status = match word {
            "ok" => Status::Pass,
            "FAILED" => Status::Fail,
            _ if word.starts_with("ignored")
                && self.ignored.contains(self.names[self.announced?]) =>
            {
                Status::Skip
            }
            _ => return None,
        };
        Some((self.announced.take()?, status))
    }

    /// The results that the summary adds or corrects: tests can print what looks like a verdict.
    pub fn conclude(&self, exit: Exit, now: Instant) -> Vec<(usize, TestResult)> {
        let Some(start) = self.starts.first().filter(|_| self.has_concluded(exit)) else {
            return Vec::new();
        };
        let share = now.duration_since(*start).as_secs_f64()
            * self.threads.min(self.names.len()) as f64
            / self.names.len() as f64;
        let corrected = |(test, seen): (usize, &Option<TestResult>)| {
            let status = if exit != Exit::SUCCESS
                && self.failures.as_ref().is_some_and(|failures| failures.contains(&test))
            {
                Status::Fail
            } else if self.ignored.contains(self.names[test]) {
                Status::Skip
            } else {
                Status::Pass
            };
            let result = TestResult {
                status,
                ..seen.unwrap_or(TestResult { status, seconds: share, is_estimate: true })
            };
            (*seen != Some(result)).then_some((test, result))
        };
        self.results.iter().enumerate().filter_map(corrected).collect()
    }

    /// Whether nothing but the summary is left to come.
    pub fn is_complete(&self) -> bool {
        self.has_summary
            || self.failures.is_some()
            || self.starts.len() >= self.names.len() + self.threads.min(self.names.len())
    }

    /// Whether its summary explains its end. If not, that may be the summary of a test's child.
    pub fn has_concluded(&self, exit: Exit) -> bool {
        let names_failure = self.failures.as_ref().is_some_and(|failures| !failures.is_empty());
        self.has_summary && (exit == Exit::SUCCESS || names_failure)
    }

    /// The tests that were running when the output ended, as far as it tells.
    pub fn unfinished(&self) -> Vec<usize> {
        let is_known = self.names_passes
            || self.names.len() <= self.threads
            || self.lines.unfinished.starts_with(b"test ");
        let started = if is_known || self.results.iter().all(Option::is_none) {
            self.starts.len().min(self.names.len())
        } else {
            0
        };
        (0..started).filter(|&test| self.results[test].is_none()).collect()
    }
}

/// Drops the escape sequences that terminals' descriptions give for colours and their reset.
fn without_colour(line: &str) -> String {
    let mut pieces = line.split('\x1b');
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| {
        piece.strip_prefix("(B").or(piece.split_once('m').map(|(_, text)| text)).unwrap_or(piece)
    });
    [first].into_iter().chain(rest).collect::<String>().replace('\x0f', "")
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::prelude::*;

    use super::*;
    use crate::fuzz;

    /// Feeds one line a second, and gives each test's last result.
    fn results(threads: usize, exit: i32, output: &str) -> Vec<(Status, f64)> {
        let ignored = FxHashSet::from_iter(["d".to_owned()]);
        let mut transcript = Transcript::new(vec!["a", "b", "c", "d"], &ignored, threads);
        let mut now = Instant::now();
        let mut results = std::collections::BTreeMap::new();
        for line in output.split_inclusive('\n') {
            now += Duration::from_secs(1);
            results.extend(transcript.read(line.as_bytes(), now));
        }
        results.extend(transcript.conclude(Exit::Code(exit), now));
        results.into_values().map(|result| (result.status, result.seconds)).collect()
    }

    fn statuses(threads: usize, exit: i32, output: &str) -> Vec<Status> {
        results(threads, exit, output).into_iter().map(|(status, _)| status).collect()
    }

    #[test]
    fn a_test_starts_when_another_frees_a_thread() {
        let output = "running 4 tests\ntest b ... ok\n\n\ntest c - should panic ... \x1b[32mok\x1b(B\x1b[m\n\
                      test d ... ignored, slow\ntest a ... ok\ntest result: ok.\n";
        assert_eq!(
            results(2, 0, output),
            [(Status::Pass, 6.0), (Status::Pass, 1.0), (Status::Pass, 3.0), (Status::Skip, 1.0)]
        );
    }

    #[test]
    fn the_summary_overrules_what_tests_print() {
        let output = "running 4 tests\ntest a ... FAILED\ntest b ... ok\ntest c ... noise\nok\nfailures:\n\
                      ---- b stdout ----\nfailures:\n    c\n\nfailures:\n    b\n\ntest result: FAILED.\n\n";
        assert_eq!(
            statuses(1, 101, output),
            [Status::Pass, Status::Fail, Status::Pass, Status::Skip]
        );
    }

    #[test]
    fn quiet_output_gives_every_verdict() {
        let output =
            "running 4 tests\n. 1/4\nb --- FAILED\n.i\nfailures:\n    b\n\ntest result: FAILED.\n";
        assert_eq!(
            statuses(2, 101, output),
            [Status::Pass, Status::Fail, Status::Pass, Status::Skip]
        );
    }

    #[test]
    fn without_a_summary_only_seen_verdicts_count() {
        assert_eq!(statuses(1, 0, "running 4 tests\ntest a ... ok\ntest b ... "), [Status::Pass]);
    }

    #[test]
    fn a_childs_summary_before_a_crash_passes_no_other_test() {
        let output =
            "running 4 tests\ntest a ... ok\ntest b ... \nrunning 0 tests\n\ntest result: ok.\n\n";
        assert_eq!(statuses(1, 134, output), [Status::Pass]);
    }

    const SAMPLE: &str = "test a ... \x1b[32mok\x1b(B\x1b[m\ntest b - should panic ... FAILED\n\
        test d ... ignored, größer\nc --- FAILED\n. 1/4\n\nfailures:\n\n---- c stdout ----\n\
        failures:\n    c\n\ntest result: FAILED. 1 passed; finished in 0.01s\n";

    proptest! {
        #![proptest_config(fuzz::config())]

        #[test]
        fn whatever_tests_print_the_summary_decides(
            noise in fuzz::text(SAMPLE),
            threads in 1..6usize,
        ) {
            use Status::*;
            let start = format!("running 4 tests\n{noise}\n");
            let failed = start.clone() + "failures:\n    b\n\ntest result: FAILED.\n";
            prop_assert_eq!(statuses(threads, 101, &failed), [Pass, Fail, Pass, Skip]);
            prop_assert_eq!(
                statuses(threads, 0, &(start + "test result: ok.\n")),
                [Pass, Pass, Pass, Skip]
            );
        }

        #[test]
        fn a_test_has_a_result_or_may_be_unfinished_however_output_is_cut(
            output in fuzz::bytes(SAMPLE),
            size in 1..50usize,
        ) {
            let (ignored, now) = (FxHashSet::default(), Instant::now());
            let read = |size| {
                let mut transcript = Transcript::new(vec!["a", "b", "c"], &ignored, 2);
                let pieces = [&b"running 3 tests\n"[..]].into_iter().chain(output.chunks(size));
                let results: Vec<_> =
                    pieces.flat_map(|piece| transcript.read(piece, now)).collect();
                (results, transcript.unfinished())
            };
            let (results, unfinished) = read(size);
            prop_assert!(
                results.iter().all(|(test, it)| fuzz::is_sound(it) && !unfinished.contains(test))
            );
            prop_assert_eq!((results, unfinished), read(usize::MAX));
        }
    }
}
