//! `firstfail replay`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use firstfail_core::history::replay::{self, Replay, Savings};
use firstfail_core::{RankError, Suite, Technique};
use firstfail_formats::history_folder;
use firstfail_formats::table::TableWriter;
use serde::Serialize;

use super::wording::duration;
use crate::commands::Common;
use crate::commands::suites::load;
use crate::document::{Destinations, Document, Table};
use crate::output::{NO_VALUE, Printable, counted};
use crate::plots::{self, Axis, Curve, Titles};

/// Shares of a run's time, in percent.
const BUDGETS: [u32; 5] = [1, 5, 10, 25, 50];

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder with history.csv [default: the project's store]
    history: Option<PathBuf>,
    /// The techniques to compare [default: risk, recent-failure, fastest, native, random, oracle]
    #[arg(long, short, value_name = "NAME", value_delimiter = ',')]
    technique: Vec<Technique>,
    /// Write every run's order under the first technique, as `run,test` rows
    #[arg(long, value_name = "FILE")]
    orders: Option<PathBuf>,
    /// The seed of `random`
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
    #[command(flatten)]
    destinations: Destinations,
}

#[derive(Serialize)]
struct Comparison {
    runs: usize,
    failing_runs: usize,
    techniques: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    technique: &'static str,
    mean_wait: f64,
    median_wait: f64,
    mean_share: f64,
    apfdc: f64,
    first_failures_apfdc: Option<f64>,
    caught: Vec<Caught>,
}

#[derive(Serialize)]
struct Caught {
    budget: f64,
    share: f64,
}

impl Arguments {
    pub fn execute(self, common: &Common) -> anyhow::Result<()> {
        let suite = match &self.history {
            Some(folder) => history_folder::read(folder)?,
            None => load::suite(None, common)?,
        };
        ensure!(
            !suite.history.is_empty(),
            "there is no run to replay; `run` records them, and `import` reads JUnit reports"
        );
        let named = self.technique.as_slice();
        let techniques = if named.is_empty() { &replay::TECHNIQUES } else { named };
        let savings = replay::compare(&suite, techniques, self.seed).map_err(unfit)?;
        if let Some(path) = &self.orders {
            write_orders(path, &suite, techniques[0], self.seed)?;
        }
        let comparison = Comparison {
            runs: suite.history.len(),
            failing_runs: savings.first().map_or(0, Savings::runs),
            techniques: savings.iter().map(Row::of).collect(),
        };
        self.destinations.save(&comparison.document(&savings))?;
        Ok(common.format.print(&comparison)?)
    }
}

/// The error's own remedy, to supply coverage, would not help.
fn unfit(error: RankError) -> anyhow::Error {
    let RankError::Needs(technique, _) = error else { return error.into() };
    anyhow!(
        "`{technique}` needs coverage, but a replay knows only earlier verdicts, times and changed paths; choose from {}",
        replay::TECHNIQUES.map(Technique::name).join(", ")
    )
}

fn write_orders(path: &Path, suite: &Suite, technique: Technique, seed: u64) -> anyhow::Result<()> {
    let mut table = TableWriter::create(path, &["run", "test"])?;
    for moment in Replay::new(suite) {
        for position in moment.order(technique, seed).map_err(unfit)? {
            let test = moment.run.outcomes[position as usize].test;
            table.row(&[&moment.run.id, &suite.tests[test as usize].id])?;
        }
    }
    Ok(table.finish()?)
}

impl Row {
    fn of(savings: &Savings) -> Self {
        let caught = |percent| {
            let budget = f64::from(percent) / 100.0;
            Caught { budget, share: savings.caught_within(budget) }
        };
        Self {
            technique: savings.technique.name(),
            mean_wait: savings.mean(|wait| wait.seconds),
            median_wait: savings.median_seconds(),
            mean_share: savings.mean(|wait| wait.share),
            apfdc: savings.mean(|wait| wait.apfdc),
            first_failures_apfdc: savings.first_failures_apfdc(),
            caught: BUDGETS.map(caught).into(),
        }
    }
}

impl Printable for Comparison {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.summary())?;
        for table in self.tables().iter().filter(|_| self.failing_runs > 0) {
            writeln!(out)?;
            table.write_text(out)?;
        }
        Ok(())
    }
}

impl Comparison {
    fn summary(&self) -> String {
        let runs = counted(self.runs, "run");
        match self.failing_runs {
            0 => format!("No test failed in {runs}, so there is no wait to compare."),
            failing => {
                format!("{failing} of {runs} failed. Each was ranked from earlier runs only.")
            }
        }
    }

    fn tables(&self) -> [Table; 2] {
        let waits = self.techniques.iter().map(|row| {
            [
                row.technique.to_owned(),
                duration(row.mean_wait),
                duration(row.median_wait),
                format!("{:.1}%", 100.0 * row.mean_share),
                format!("{:.3}", row.apfdc),
                row.first_failures_apfdc.map_or(NO_VALUE.to_owned(), |apfdc| format!("{apfdc:.3}")),
            ]
        });
        let header =
            ["technique", "mean", "median", "of the run", "APFDc", "on first-ever failures"];
        let caught = self.techniques.iter().map(|row| {
            let shares = row.caught.iter().map(|caught| format!("{:.0}%", 100.0 * caught.share));
            [row.technique.to_owned()].into_iter().chain(shares)
        });
        let budgets =
            ["technique".to_owned()].into_iter().chain(BUDGETS.map(|it| format!("{it}%")));
        [
            Table::new("Wait for the first failure", header, waits),
            Table::new("Failing runs caught within a share of their time", budgets, caught),
        ]
    }

    fn document(&self, savings: &[Savings]) -> Document {
        let mut document = Document::new(format!("Replay of {}", counted(self.runs, "run")));
        document.paragraph(self.summary());
        let curve =
            |it: &Savings| Curve { label: it.technique.to_string(), points: it.caught_curve() };
        let curves: Vec<Curve> = savings.iter().map(curve).collect();
        let subtitle = &counted(self.failing_runs, "failing run");
        let scales = [
            (
                "caught",
                "Failures caught within a budget",
                Axis::whole("Budget (% of the run's time)"),
            ),
            (
                "caught-log",
                "Failures caught within a small budget",
                Axis::logarithmic("Budget (% of the run's time, logarithmic)"),
            ),
        ];
        let plots = scales.map(|(name, title, axis)| {
            plots::curves(
                Titles { name, title, subtitle },
                axis,
                "Failing runs caught (%)",
                &curves,
                false,
            )
        });
        document.plots(plots.into_iter().filter(|_| self.failing_runs > 0));
        self.tables().into_iter().for_each(|table| document.table(table));
        document
    }
}
