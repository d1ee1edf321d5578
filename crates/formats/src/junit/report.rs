//! One report, from its elements to a result for each test.

use std::fs::File;
use std::path::Path;

use firstfail_core::IdList;
use firstfail_core::history::Status;
use quick_xml::events::BytesStart;

use super::time::{self, Duration};
use super::{Case, Producer, repeats};
use crate::FileError;
use crate::text::check_prefix;
use crate::text::xml::{self, Element, Flow, attributes};

/// Each id can repeat the names of its suite and file, so ids can outgrow their report.
const MOST_ID_BYTES: usize = 256 << 20;

/// What a report says.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Report {
    /// Its earliest suite timestamp, in microseconds since 1970.
    pub started: Option<i64>,
    /// One for each test, in the report's order.
    pub results: IdList<TestResult>,
    /// How many cases have no name, or stand for a build or set-up step.
    pub pseudo_tests: usize,
    /// How many times, such as `1,024`, were read with a decimal comma for want of evidence.
    pub ambiguous_times: usize,
}

/// How one test fared.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TestResult {
    /// Its verdict.
    pub status: Status,
    /// Negative for none. An `Option` would take half as much memory again.
    pub(super) seconds: f64,
}

impl TestResult {
    /// The time of its longest attempt, if the report gives a usable one.
    pub fn seconds(self) -> Option<f64> {
        (self.seconds >= 0.0).then_some(self.seconds)
    }
}

/// Reads a report, with `identify` to give each case its id. XML of another kind gives `None`.
pub fn read(
    path: &Path,
    mut identify: impl FnMut(&Case) -> String,
) -> Result<Option<Report>, FileError> {
    let mut state = State::default();
    let file = File::open(path).map_err(|error| FileError::new(path, error))?;
    xml::for_each(file, path, |element| match element {
        Element::Start(tag) => state.start(tag),
        Element::Text(_) => Ok(Flow::Continue),
        Element::End => {
            state.end(&mut identify);
            match state.id_bytes {
                ..=MOST_ID_BYTES => Ok(Flow::Continue),
                _ => Err("the tests' ids come to more than the limit of 256 MiB".into()),
            }
        }
    })?;
    match state.is_junit {
        Some(true) => Ok(Some(state.finish())),
        Some(false) => Ok(None),
        None => Err(FileError::new(path, "this is not a report: there is no XML element in it")),
    }
}

#[derive(Default)]
struct State {
    /// Unknown until the root element.
    is_junit: Option<bool>,
    open: Vec<Open>,
    /// The name of each open suite, and its file or that of the suite around it.
    suites: Vec<(String, String)>,
    case: Case,
    verdict: Verdict,
    seconds: Option<Duration>,
    decimal_mark: Option<char>,
    /// Positions in the results.
    ambiguous: Vec<usize>,
    id_bytes: usize,
    report: Report,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Open {
    Suite,
    Case,
    Other,
}

/// What a case's attributes and children say. They can contradict each other.
#[derive(Default)]
struct Verdict {
    disabled: bool,
    failed: bool,
    skipped: bool,
    flaky: bool,
    is_pseudo_test: bool,
}

impl Verdict {
    fn status(&self) -> Status {
        match self {
            Self { disabled: true, .. } => Status::Skip,
            Self { failed: true, .. } => Status::Fail,
            Self { skipped: true, .. } => Status::Skip,
            Self { flaky: true, .. } => Status::Flaky,
            _ => Status::Pass,
        }
    }
}

impl State {
    fn end(&mut self, identify: impl FnOnce(&Case) -> String) {
        let Self { open, suites, case, verdict, seconds, ambiguous, report, .. } = self;
        match open.pop() {
            Some(Open::Suite) => drop(suites.pop()),
            Some(Open::Case) if verdict.is_pseudo_test => report.pseudo_tests += 1,
            Some(Open::Case) => {
                let seconds = match seconds.take() {
                    Some(Duration::Certain(seconds, _)) => seconds,
                    Some(Duration::Ambiguous(seconds)) => {
                        ambiguous.push(report.results.len());
                        seconds
                    }
                    _ => -1.0,
                };
                let id = identify(case);
                self.id_bytes += id.len();
                report.results.push(&id, TestResult { status: verdict.status(), seconds });
            }
            _ => {}
        }
    }

    fn start(&mut self, tag: &BytesStart) -> Result<Flow, String> {
        let name = tag.local_name().into_inner();
        let is_suite = matches!(name, "testsuites" | "testsuite");
        if !*self.is_junit.get_or_insert(is_suite) {
            return Ok(Flow::Stop);
        }
        let kind = match self.open.last() {
            None | Some(Open::Suite) if is_suite => self.start_suite(tag).map(|()| Open::Suite),
            Some(Open::Suite) if name == "testcase" => self.start_case(tag).map(|()| Open::Case),
            Some(Open::Case) => {
                self.note_child(name, tag);
                Ok(Open::Other)
            }
            _ => Ok(Open::Other),
        };
        self.open.push(kind?);
        Ok(Flow::Continue)
    }

    fn start_suite(&mut self, tag: &BytesStart) -> Result<(), String> {
        let [name, file, timestamp, time, uuid] =
            attributes(tag, ["name", "file", "timestamp", "time", "uuid"])?;
        if self.case.producer == Producer::Unknown {
            self.case.producer = Producer::of_suite(&name, !uuid.is_empty());
        }
        self.report.started =
            self.report.started.into_iter().chain(time::timestamp(&timestamp)).min();
        self.duration(&time);
        let outer_file = self.suites.last().map_or("", |(_, file)| file);
        let file = if file.is_empty() { outer_file } else { check_prefix(&file)? }.to_owned();
        self.suites.push((check_prefix(&name)?.to_owned(), file));
        Ok(())
    }

    fn start_case(&mut self, tag: &BytesStart) -> Result<(), String> {
        let [name, class, file, time, status, result] =
            attributes(tag, ["name", "classname", "file", "time", "status", "result"])?;
        if let Some((suite, suite_file)) = self.suites.last() {
            self.case.suite.clone_from(suite);
            if file.is_empty() { suite_file } else { &*file }.clone_into(&mut self.case.file);
        }
        (*name).clone_into(&mut self.case.name);
        (*class).clone_into(&mut self.case.class);
        self.seconds = Some(self.duration(&time));
        let says = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(&status));
        self.verdict = Verdict {
            disabled: says(&["disabled", "notrun"]),
            failed: says(&["fail", "failed", "failure", "error", "errored"]),
            skipped: says(&["skipped", "ignored"]) || result == "skipped",
            flaky: false,
            is_pseudo_test: self.case.is_pseudo_test(),
        };
        Ok(())
    }

    fn note_child(&mut self, name: &str, tag: &BytesStart) {
        match name {
            "failure" | "error" => self.verdict.failed = true,
            "skipped" => self.verdict.skipped = true,
            "flakyFailure" | "flakyError" | "rerunFailure" | "rerunError" => {
                self.verdict.flaky = true;
            }
            _ => {}
        }
        if matches!(name, "error" | "skipped") {
            // The message only refines the reading, so one that cannot be decoded is no obstacle.
            let [message] = attributes(tag, ["message"]).unwrap_or_default();
            self.verdict.is_pseudo_test |= self.case.is_pseudo_test_by(&message);
        }
    }

    fn duration(&mut self, text: &str) -> Duration {
        let duration = time::duration(text);
        if let Duration::Certain(_, Some(mark)) = duration {
            self.decimal_mark = Some(mark);
        }
        duration
    }

    fn finish(mut self) -> Report {
        match self.decimal_mark {
            Some('.') => {
                for &at in &self.ambiguous {
                    let seconds = &mut self.report.results.value_mut(at).seconds;
                    *seconds = (*seconds * 1000.0).round();
                }
            }
            Some(_) => {}
            None => self.report.ambiguous_times = self.ambiguous.len(),
        }
        repeats::resolve(&mut self.report.results, self.case.producer);
        self.report
    }
}
