//! Brings reports of past runs, and of what each test covered, into the store.

mod chronology;
mod coverage;
mod find;
mod grouping;
mod identify;
mod reading;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
pub use coverage::ImportedCoverage;
use firstfail_core::history::Status;
use firstfail_formats::coverage::FORMATS;
use firstfail_store::RunRecord;
pub use grouping::Grouping;
use serde::Serialize;

use crate::Project;

/// What an import read and what it added.
#[derive(Debug, Default, Serialize)]
pub struct Imported {
    /// The JUnit files read.
    pub reports: usize,
    /// The runs that they make, oldest first.
    pub runs: Vec<ImportedRun>,
    /// How many of those the store lacked and now keeps.
    pub added: usize,
    /// Different tests over all runs.
    pub tests: usize,
    /// The per-test coverage that was added.
    pub coverage: Option<ImportedCoverage>,
    /// For the user.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

/// One run's verdicts.
#[derive(Debug, Serialize)]
pub struct ImportedRun {
    /// Its id in the store, which depends only on its reports' contents.
    #[serde(rename = "run")]
    pub id: String,
    /// Tests that passed.
    pub passed: usize,
    /// Tests that failed.
    pub failed: usize,
    /// Tests that both failed and passed.
    pub flaky: usize,
    /// Tests that were skipped.
    pub skipped: usize,
    /// The tests' summed time.
    pub seconds: f64,
}

/// Adds the JUnit and coverage reports in `paths`, which are files or folders, to the project's
/// store. If one cannot be read, none is added. Without `grouping`, the reports' contents decide
/// what a run is.
pub fn import(
    project: &Project,
    paths: &[PathBuf],
    grouping: Option<Grouping>,
) -> Result<Imported> {
    let mut warnings = Vec::new();
    let (junit, coverage) = find::sort_out(find::candidates(paths)?);
    let mut files = reading::read(junit, &mut warnings)?;
    if files.is_empty() && coverage.is_empty() {
        bail!("found no report there: neither JUnit XML in a `.xml` file, nor {FORMATS}");
    }
    identify::python_tests(project, &mut files, &mut warnings)?;
    let reports = files.len();
    let runs = chronology::date(grouping::runs(files, grouping, &mut warnings));
    if runs.is_empty() && reports > 0 {
        warnings.push("the reports hold no test, so there is no run to import".to_owned());
    }
    let coverage = coverage::read(project, &coverage, &runs, &mut warnings)?;
    let kept = project.kept_runs();
    if runs.len() > kept.get() as usize {
        warnings.push(format!(
            "the store keeps the newest {kept} runs; raise `keep-runs` in firstfail.toml for more"
        ));
    }
    if runs.is_empty() && coverage.is_none() {
        return Ok(Imported { reports, warnings, ..Imported::default() });
    }
    let mut store = project.open_store()?;
    let added = store.add_runs(&runs, kept).with_context(|| project.store_trouble())?;
    let coverage = coverage.map(|coverage| coverage.save(&mut store, kept)).transpose();
    let coverage = coverage.with_context(|| project.store_trouble())?;
    let tests = match runs.as_slice() {
        [only] => only.outcomes.len(),
        _ => RunRecord::tests(&runs).index().distinct(),
    };
    let summary = |run: RunRecord| {
        let count = |status| run.outcomes.values().filter(|it| it.status == status).count();
        ImportedRun {
            passed: count(Status::Pass),
            failed: count(Status::Fail),
            flaky: count(Status::Flaky),
            skipped: count(Status::Skip),
            seconds: run.outcomes.values().map(|outcome| outcome.seconds).sum(),
            id: run.id,
        }
    };
    let runs = runs.into_iter().map(summary).collect();
    Ok(Imported { reports, runs, added, tests, coverage, warnings })
}
