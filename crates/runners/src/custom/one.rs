//! One test, in a process group of its own.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Instant;

use anyhow::Result;
use firstfail_core::TestIndex;
use firstfail_core::history::Status;
use firstfail_formats::settings::{CoverageSource, Template};
use tempfile::TempDir;

use super::Custom;
use crate::process::{Exit, Grouping};
use crate::{Flow, TestResult, gcov, was_interrupted};

/// Of a failing test's output, this much of the end is shown.
const MOST_SHOWN: u64 = 1 << 20;
/// The shell's code for a command that could not be started.
const NOT_STARTED: Exit = Exit::Code(127);

pub struct Attempt {
    pub test: TestIndex,
    pub result: TestResult,
    /// For a recorded test, the folder with its coverage.
    pub scratch: Option<TempDir>,
}

impl Attempt {
    /// Where the test's report is kept, if it wrote one.
    pub fn report_in(scratch: &Path) -> PathBuf {
        scratch.join("firstfail-report")
    }
}

/// The attempt and what to print of it; `None` if the user cut it short.
pub fn run(
    runner: &Custom,
    test: TestIndex,
    id: &str,
    records: bool,
) -> Result<Option<(Attempt, Vec<u8>)>> {
    let Custom { command, settings, .. } = runner;
    let scratch = tempfile::Builder::new().prefix("firstfail-").tempdir()?;
    let fill = |word: &String| Template::fill(word, id, &scratch.path().to_string_lossy());
    let template = settings.record.as_ref().filter(|_| records).unwrap_or(&settings.run);
    let words: Vec<String> = template.words().iter().map(fill).collect();
    // A file, since a server that the test leaves behind would hold a pipe open.
    let mut output = tempfile::tempfile()?;
    let mut process = command.sibling(&words[0]);
    process.args(&words[1..]).stdin(Stdio::null());
    process.stdout(output.try_clone()?).stderr(output.try_clone()?);
    let mut report = None;
    match settings.coverage.as_ref().filter(|_| records) {
        Some(CoverageSource::Gcov) => drop(process.envs(gcov::variables(scratch.path()))),
        Some(CoverageSource::Report(path)) => report = Some(command.root.join(fill(path))),
        None => {}
    }
    let written = |path: &PathBuf| fs::metadata(path).and_then(|file| file.modified()).ok();
    let before = report.as_ref().and_then(written);

    let start = Instant::now();
    let deadline = settings.timeout.and_then(|timeout| start.checked_add(timeout));
    let (exit, mut text) = match command.start(&mut process, Grouping::Own) {
        Ok(child) => (child.follow(deadline, |_| Flow::Continue)?, Vec::new()),
        Err(error) => (Some(NOT_STARTED), format!("{error:#}\n").into_bytes()),
    };
    let seconds = start.elapsed().as_secs_f64();
    if was_interrupted() {
        return Ok(None);
    }
    if let Some(report) = report.filter(|report| written(report) > before) {
        fs::copy(report, Attempt::report_in(scratch.path()))?;
    }
    let skip_line = settings.skip_line.as_ref().map(fill);
    let (status, heading) = match exit {
        Some(Exit::Code(code)) if settings.skip_codes.contains(&code) => {
            (Status::Skip, format!("SKIP: {id}"))
        }
        Some(Exit::SUCCESS) if has_line(&output, skip_line)? => {
            (Status::Skip, format!("SKIP: {id}"))
        }
        Some(Exit::SUCCESS) => (Status::Pass, format!("PASS: {id}")),
        Some(Exit::Code(code)) => (Status::Fail, format!("FAIL: {id} (exit code {code})")),
        Some(Exit::Signal(number)) => (Status::Fail, format!("FAIL: {id} (signal {number})")),
        None => (Status::Fail, format!("FAIL: {id} (timed out after {seconds:.1} s)")),
    };
    if status == Status::Fail {
        output.seek(SeekFrom::Start(output.metadata()?.len().saturating_sub(MOST_SHOWN)))?;
        output.take(MOST_SHOWN).read_to_end(&mut text)?;
        text.extend(text.last().filter(|&&last| last != b'\n').map(|_| b'\n'));
    }
    let result = TestResult::timed(status, seconds);
    let attempt = Attempt { test, result, scratch: records.then_some(scratch) };
    Ok(Some((attempt, [heading.as_bytes(), b"\n", &text].concat())))
}

fn has_line(mut output: &File, wanted: Option<String>) -> io::Result<bool> {
    let Some(wanted) = wanted else { return Ok(false) };
    output.rewind()?;
    let mut lines = BufReader::new(output).split(b'\n').map_while(Result::ok);
    Ok(lines.any(|line| line.trim_ascii() == wanted.as_bytes()))
}
