//! `firstfail import`.

use std::io::{self, Write};
use std::path::PathBuf;

use firstfail_driver::Project;
use firstfail_driver::import::{self, Grouping, Imported, ImportedCoverage, ImportedRun};

use crate::commands::Common;
use crate::output::{self, Printable, counted};

#[derive(clap::Args)]
pub struct Arguments {
    /// JUnit XML and per-test coverage reports, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What counts as a run [default: one, or per-folder if subfolders repeat the same tests]
    #[arg(long, value_enum, value_name = "HOW")]
    runs: Option<Runs>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Runs {
    /// All the reports are one run
    One,
    /// Each subfolder is a run, as are a folder's own reports
    PerFolder,
    /// Each report is a run
    PerFile,
}

impl Arguments {
    pub fn execute(self, common: &Common) -> anyhow::Result<()> {
        let grouping = self.runs.map(|runs| match runs {
            Runs::One => Grouping::One,
            Runs::PerFolder => Grouping::PerFolder,
            Runs::PerFile => Grouping::PerFile,
        });
        let project = Project::find(common.store.as_deref())?;
        let imported = import::import(&project, &self.paths, grouping)?;
        imported.warnings.iter().for_each(output::warn);
        Ok(common.format.print(&imported)?)
    }
}

impl Printable for Imported {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.reports > 0 || self.coverage.is_none() {
            write_runs(self, out)?;
        }
        let Some(ImportedCoverage { reports, tests, files, lines }) = self.coverage else {
            return Ok(());
        };
        writeln!(
            out,
            "Added the coverage of {} from {}: {} in {}.",
            counted(tests, "test"),
            counted(reports, "report"),
            counted(lines, "line"),
            counted(files, "file")
        )
    }
}

fn write_runs(imported: &Imported, out: &mut dyn Write) -> io::Result<()> {
    let Imported { reports, runs, added, tests, .. } = imported;
    let (reports, tests) = (counted(*reports, "report"), counted(*tests, "test"));
    write!(out, "Read {reports} as {} of {tests}", counted(runs.len(), "run"))?;
    let total = |count: fn(&ImportedRun) -> usize| runs.iter().map(count).sum::<usize>();
    let verdicts = [
        (total(|run| run.passed), "passed"),
        (total(|run| run.failed), "failed"),
        (total(|run| run.flaky), "flaky"),
        (total(|run| run.skipped), "skipped"),
    ];
    let mut separator = ':';
    for (count, verdict) in verdicts.into_iter().filter(|&(count, _)| count > 0) {
        write!(out, "{separator} {count} {verdict}")?;
        separator = ',';
    }
    write!(out, ".\nAdded {} to the store", counted(*added, "run"))?;
    match runs.len() - added {
        0 => writeln!(out, "."),
        1 => writeln!(out, "; 1 was there already, or older than it keeps."),
        rest => writeln!(out, "; {rest} were there already, or older than it keeps."),
    }
}
