//! `firstfail import`.

use std::io::{self, Write};
use std::path::PathBuf;

use firstfail_driver::Project;
use firstfail_driver::import::{self, Grouping, ImportedCoverage, ImportedRun};
use serde::Serialize;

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

#[derive(Serialize)]
struct Summary {
    reports: usize,
    tests: usize,
    added: usize,
    runs: Vec<Run>,
    coverage: Option<ImportedCoverage>,
}

#[derive(Serialize)]
struct Run {
    run: String,
    passed: usize,
    failed: usize,
    flaky: usize,
    skipped: usize,
    seconds: f64,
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
        let run = |ImportedRun { id, passed, failed, flaky, skipped, seconds }| Run {
            run: id,
            passed,
            failed,
            flaky,
            skipped,
            seconds,
        };
        Ok(common.format.print(&Summary {
            reports: imported.reports,
            tests: imported.tests,
            added: imported.added,
            runs: imported.runs.into_iter().map(run).collect(),
            coverage: imported.coverage,
        })?)
    }
}

impl Printable for Summary {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.reports > 0 || self.coverage.is_none() {
            self.write_runs(out)?;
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

impl Summary {
    fn write_runs(&self, out: &mut dyn Write) -> io::Result<()> {
        let (reports, runs) = (counted(self.reports, "report"), counted(self.runs.len(), "run"));
        write!(out, "Read {reports} as {runs} of {}", counted(self.tests, "test"))?;
        let total = |count: fn(&Run) -> usize| self.runs.iter().map(count).sum::<usize>();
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
        writeln!(out, ".")?;
        match (self.added, self.runs.len() - self.added) {
            (added, 0) => writeln!(out, "Added {} to the store.", counted(added, "run")),
            (added, rest) => writeln!(
                out,
                "Added {} to the store; {} there already, or older than it keeps.",
                counted(added, "run"),
                if rest == 1 { "1 was".to_owned() } else { format!("{rest} were") }
            ),
        }
    }
}
