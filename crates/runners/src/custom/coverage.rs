//! Reading what the recorded tests left in their scratch folders.

use std::path::Path;

use anyhow::{Result, bail};
use firstfail_formats::coverage::{self, SourceCoverage};
use firstfail_formats::settings::CoverageSource;

use super::one::Attempt;
use crate::covered::Covered;
use crate::{Conductor, TestCommand, gcov};

pub fn report(
    command: &TestCommand,
    source: &CoverageSource,
    attempts: &[Attempt],
    conductor: &mut dyn Conductor,
) -> Result<()> {
    let recorded = attempts.iter().filter_map(|attempt| {
        Some((attempt.test, attempt.result.status, attempt.scratch.as_ref()?.path().to_owned()))
    });
    let read = |scratch: &Path| match source {
        CoverageSource::Gcov => gcov::read(command, scratch),
        CoverageSource::Report(path) => read_report(scratch, path),
    };
    let footprints = Covered::new(command).read_all(recorded.collect(), read, conductor)?;
    if Covered::report(footprints, conductor) {
        return Ok(());
    }
    match source {
        CoverageSource::Gcov => bail!(
            "no test wrote gcov's counts for the project's files; build with --coverage, as by `./configure CFLAGS='-g -O0 --coverage'`, and record again"
        ),
        CoverageSource::Report(path) => {
            bail!("no test wrote a report of the project's files to {path}")
        }
    }
}

fn read_report(scratch: &Path, name: &str) -> Result<Vec<SourceCoverage>> {
    let Ok(report) = std::fs::read(Attempt::report_in(scratch)) else { return Ok(Vec::new()) };
    let sections = coverage::parse(&report, Path::new(name))?;
    Ok(sections.into_iter().flat_map(|section| section.files).collect())
}
