//! Reads the candidates, side by side.

use std::time::SystemTime;

use anyhow::{Result, ensure};
use firstfail_formats::junit::{self, Case, Producer, Report};
use firstfail_runners::identity;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use super::find::Candidate;

/// A report, and where it came from.
pub struct ReportFile {
    pub source: Candidate,
    pub report: Report,
    /// Of what it says, in its own words: the same wherever the file and the project are.
    pub digest: u128,
    pub modified: SystemTime,
    pub is_pytest: bool,
    /// The classes that may name a Python module, each with one of its tests. Their tests' ids
    /// are `class::name` for now.
    pub python_classes: FxHashMap<String, String>,
}

/// The candidates that are JUnit reports.
pub fn read(candidates: Vec<Candidate>, warnings: &mut Vec<String>) -> Result<Vec<ReportFile>> {
    let count = candidates.len();
    let read: Vec<Result<Option<ReportFile>>> = candidates.into_par_iter().map(read_one).collect();
    let files: Vec<ReportFile> =
        read.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?;
    if files.len() < count {
        let others = count - files.len();
        warnings.push(format!("XML files passed over, as they are not JUnit reports: {others}"));
    }
    let mut warn = |count: fn(&Report) -> usize, what: &str| {
        let total: usize = files.iter().map(|file| count(&file.report)).sum();
        if let Some(first) = files.iter().find(|file| count(&file.report) > 0) {
            warnings.push(format!("{what}: {total}, first in {}", first.source.path.display()));
        }
    };
    warn(|it| it.pseudo_tests, "cases left out, as they have no name or are build or set-up steps");
    warn(|it| it.ambiguous_times, "times such as `1,024`, read as 1.024 s and not as 1024 s");
    Ok(files)
}

fn read_one(source: Candidate) -> Result<Option<ReportFile>> {
    let (mut is_pytest, mut python_classes) = (false, FxHashMap::default());
    let report = junit::read(&source.path, |case| {
        is_pytest = case.producer == Producer::Pytest;
        if case.producer == Producer::Nextest {
            return identity::nextest(&case.class, &case.name);
        }
        if !may_be_python(case) {
            return case.id();
        }
        if !python_classes.contains_key(&case.class) {
            python_classes.insert(case.class.clone(), case.name.clone());
        }
        [&case.class, "::", &case.name].concat()
    })?;
    let path = source.path.display();
    ensure!(
        report.is_some() || !source.is_named,
        "{path}: this is not a JUnit report, whose root is `testsuites` or `testsuite`, nor a coverage report"
    );
    let Some(report) = report else { return Ok(None) };
    let modified = source.path.metadata()?.modified()?;
    Ok(Some(ReportFile {
        digest: digest(&report),
        source,
        report,
        modified,
        is_pytest,
        python_classes,
    }))
}

/// pytest's suite can be renamed, and unittest's reports name modules in the same way.
fn may_be_python(case: &Case) -> bool {
    let is_module = |name: &str| name.starts_with("test") || name.ends_with("_test");
    let is_python_file = case.file.is_empty() || case.file.ends_with(".py");
    !case.class.is_empty()
        && !case.class.contains(':')
        && match case.producer {
            Producer::Pytest => true,
            Producer::Unknown => is_python_file && case.class.split('.').any(is_module),
            Producer::Nextest | Producer::JavaScript => false,
        }
}

fn digest(report: &Report) -> u128 {
    let mut hasher = Xxh3::new();
    hasher.update(&report.started.unwrap_or(0).to_le_bytes());
    report.results.for_each(|id, result| {
        hasher.update(id.as_bytes());
        hasher.update(&[0, result.status as u8]);
        hasher.update(&result.seconds().unwrap_or(-1.0).to_le_bytes());
    });
    hasher.digest128()
}
