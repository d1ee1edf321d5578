//! `firstfail show`.

use std::io::{self, Write};
use std::path::PathBuf;

use firstfail_core::{Fault, FaultCost, Hardness, Suite};
use serde::Serialize;

use super::load;
use crate::commands::Common;
use crate::document::Table;
use crate::output::{NO_VALUE, Printable, counted, number, or_none, some_of};

#[derive(clap::Args)]
pub struct Arguments {
    /// A suite folder [default: the project's store]
    suite: Option<PathBuf>,
}

#[derive(Serialize)]
struct Shown<'a> {
    total_cost: f64,
    runs: usize,
    coverage: Option<Coverage>,
    changes: Vec<ShownChange<'a>>,
    tests: Vec<ShownTest<'a>>,
    operations: Vec<ShownOperation<'a>>,
    faults: Vec<ShownFault<'a>>,
}

#[derive(Serialize)]
struct Coverage {
    level: &'static str,
    covered: usize,
    /// Known only where uncovered units are listed too.
    total: Option<usize>,
}

#[derive(Serialize)]
struct ShownChange<'a> {
    change: &'a str,
    files: Vec<&'a str>,
}

#[derive(Serialize)]
struct ShownTest<'a> {
    test: &'a str,
    cost: f64,
    criticality: f64,
    covers: Option<usize>,
}

#[derive(Serialize)]
struct ShownOperation<'a> {
    operation: &'a str,
    probability: f64,
    used_by: usize,
}

#[derive(Serialize)]
struct ShownFault<'a> {
    fault: &'a str,
    change: Option<&'a str>,
    revealed_by: usize,
    cost: f64,
    cost_1: Option<f64>,
    cost_2: Option<f64>,
    hardness: Option<&'static str>,
}

impl Arguments {
    pub fn execute(self, common: &Common) -> anyhow::Result<()> {
        let suite = load::suite(self.suite.as_deref(), common)?;
        Ok(common.format.print(&Shown::new(&suite))?)
    }
}

impl<'a> Shown<'a> {
    fn new(suite: &'a Suite) -> Self {
        let level = suite.finest_level();
        let rows = suite.coverage_at(level).ok();
        let tests = suite.tests.iter().zip(suite.criticalities()).enumerate();
        let operations = suite
            .profile
            .iter()
            .flat_map(|profile| profile.operations.iter().zip(profile.probabilities()));
        Self {
            total_cost: suite.tests.iter().map(|test| test.cost).sum(),
            runs: suite.history.len(),
            coverage: rows.as_ref().map(|rows| Coverage {
                level: level.name(),
                covered: rows.used_columns(),
                total: suite.coverage.as_ref().and(suite.statement_count()),
            }),
            changes: suite
                .changes
                .iter()
                .map(|change| ShownChange { change: &change.id, files: change.altered_files() })
                .collect(),
            tests: tests
                .map(|(index, (test, criticality))| ShownTest {
                    test: &test.id,
                    cost: test.cost,
                    criticality,
                    covers: rows.as_ref().map(|rows| rows.row(index).len()),
                })
                .collect(),
            operations: operations
                .map(|(operation, probability)| ShownOperation {
                    operation: &operation.name,
                    probability,
                    used_by: operation.tests.len(),
                })
                .collect(),
            faults: suite.faults.iter().map(|fault| ShownFault::new(suite, fault)).collect(),
        }
    }

    fn write_summary(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Tests: {}, of total cost {}", self.tests.len(), number(self.total_cost))?;
        match self.coverage {
            Some(Coverage { level, covered, total: Some(total) }) => {
                writeln!(out, "Coverage: {covered} of {}", counted(total, level))?
            }
            Some(Coverage { level, covered, total: None }) => {
                writeln!(out, "Coverage: {}", counted(covered, level))?
            }
            None => writeln!(out, "Coverage: none")?,
        }
        if self.runs > 0 {
            writeln!(out, "History: {}", counted(self.runs, "run"))?;
        }
        match self.changes.as_slice() {
            [] => Ok(()),
            [only] if only.files.is_empty() => writeln!(out, "Changed: no file"),
            [only] => writeln!(out, "Changed: {}", some_of(only.files.iter())),
            several => {
                writeln!(out, "Changes: {}", some_of(several.iter().map(|shown| shown.change)))
            }
        }
    }
}

impl<'a> ShownFault<'a> {
    fn new(suite: &Suite, fault: &'a Fault) -> Self {
        let cost_by =
            |algorithm| suite.profile.as_ref().map(|profile| fault.cost_by(profile, algorithm));
        Self {
            fault: &fault.id,
            change: fault.change.as_deref(),
            revealed_by: fault.tests.len(),
            cost: suite.fault_cost(fault),
            cost_1: cost_by(FaultCost::Algorithm1),
            cost_2: cost_by(FaultCost::Algorithm2),
            hardness: fault.hardness(suite.tests.len()).map(Hardness::name),
        }
    }
}

impl Printable for Shown<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_summary(out)?;
        // Ids go last: they can be very long.
        let tests = self.tests.iter().map(|test| {
            vec![
                number(test.cost),
                number(test.criticality),
                or_none(test.covers),
                test.test.into(),
            ]
        });
        write_section(out, &["cost", "criticality", "covers", "test"], tests.collect())?;
        let operations = self.operations.iter().map(|operation| {
            vec![
                number(operation.probability),
                operation.used_by.to_string(),
                operation.operation.into(),
            ]
        });
        write_section(out, &["probability", "tests", "operation"], operations.collect())?;
        let faults = self.faults.iter().map(|fault| {
            vec![
                number(fault.cost),
                or_none(fault.cost_1.map(number)),
                or_none(fault.cost_2.map(number)),
                fault.revealed_by.to_string(),
                fault.hardness.unwrap_or("unrevealed").into(),
                fault.change.unwrap_or(NO_VALUE).into(),
                fault.fault.into(),
            ]
        });
        let header = ["cost", "algorithm 1", "algorithm 2", "tests", "hardness", "change", "fault"];
        write_section(out, &header, faults.collect())
    }
}

fn write_section(out: &mut dyn Write, header: &[&str], rows: Vec<Vec<String>>) -> io::Result<()> {
    if !rows.is_empty() {
        writeln!(out)?;
        Table::new("", header, rows).write_text(out)?;
    }
    Ok(())
}
