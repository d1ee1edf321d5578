//! `firstfail score`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use firstfail_core::FaultCost;
use firstfail_core::metrics::{Absent, CoverageScores, FaultScores, Metric, OrderError, Timeline};
use firstfail_formats::order_file::{self, OrderReader};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{LevelOption, load};
use crate::commands::Common;
use crate::output::{self, Printable};

#[derive(clap::Args)]
pub struct Arguments {
    /// A suite folder [default: the project's store]
    suite: Option<PathBuf>,
    /// A file of test ids, one a line, or a .csv file with a `test` column; `-` is standard
    /// input. Repeat it to compare orders
    #[arg(long = "order", value_name = "FILE", required = true)]
    orders: Vec<PathBuf>,
    /// Count only the faults of this change [default: all faults]
    #[arg(long, value_name = "ID")]
    change: Option<String>,
    /// Derive fault costs from the operational profile by this algorithm, even where they are stated
    #[arg(long, value_enum, value_name = "ALGORITHM")]
    fault_cost: Option<Algorithm>,
    #[command(flatten)]
    level: LevelOption,
    /// Accept orders that omit tests; their cost counts as trailing time that finds nothing
    #[arg(long)]
    partial: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Algorithm {
    #[value(name = "1")]
    First,
    #[value(name = "2")]
    Second,
}

/// Each metric's JSON key, its name for people, and what it measures.
const METRICS: [[&str; 3]; 7] = [
    ["apfd", "APFD", "faults revealed, by number of tests"],
    ["apfdc", "APFDc", "fault cost revealed, by test cost"],
    ["apbc", "APBC", "code covered, by number of tests"],
    ["ce", "CE", "code covered by finished tests, by test cost"],
    ["ceu", "CEu", "the same, by number of tests"],
    ["ttf", "TTF", "cost until the first fault (lower is better)"],
    ["ttaf", "TTAF", "cost until the last fault (lower is better)"],
];

struct Scored {
    name: String,
    /// In the order of [`METRICS`].
    metrics: [Metric; 7],
}

struct Scores {
    level: &'static str,
    faults: usize,
    orders: Vec<Scored>,
}

impl Arguments {
    pub fn execute(self, common: &Common) -> anyhow::Result<()> {
        let from_stdin = self.orders.iter().filter(|path| *path == Path::new(order_file::STDIN));
        ensure!(from_stdin.count() <= 1, "only one order can come from standard input");
        let suite = load::suite(self.suite.as_deref(), common)?;
        let change = if self.change.is_some() {
            load::change(&suite, self.change.as_deref())?
        } else {
            None
        };
        let algorithm = self.fault_cost.map(|algorithm| match algorithm {
            Algorithm::First => FaultCost::Algorithm1,
            Algorithm::Second => FaultCost::Algorithm2,
        });
        let faults = suite
            .revealed_faults(change, algorithm)
            .map_err(|lack| anyhow!("--fault-cost needs {lack}"))?;
        let level = self.level.of(&suite);
        let coverage = suite.coverage_at(level);
        let reader = OrderReader::new(&suite.tests);
        let lay_out = if self.partial { Timeline::partial } else { Timeline::complete };
        let orders: Vec<_> =
            self.orders.iter().map(|path| reader.read(path)).collect::<Result<_, _>>()?;
        let mut scores = Scores { level: level.name(), faults: faults.len(), orders: Vec::new() };
        for (path, order) in self.orders.iter().zip(&orders) {
            let name = order_file::name(path).display().to_string();
            let timeline = lay_out(&suite, order).map_err(|error| match error {
                OrderError::Incomplete { .. } => {
                    anyhow!("{name}: {error}; add them, or pass --partial")
                }
                _ => anyhow!("{name}: {error}"),
            })?;
            let FaultScores { apfd, apfdc, ttf, ttaf } = timeline.fault_scores(&faults);
            let CoverageScores { apbc, ce, ceu } = match &coverage {
                Ok(rows) => timeline.coverage_scores(rows),
                Err(lack) => CoverageScores::absent(Absent::Needs(*lack)),
            };
            scores.orders.push(Scored { name, metrics: [apfd, apfdc, apbc, ce, ceu, ttf, ttaf] });
        }
        Ok(common.format.print(&scores)?)
    }
}

/// One object for one order, and a list of them for several.
impl Serialize for Scores {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let describe = |order: &Scored| {
            let mut object =
                json!({"order": order.name, "level": self.level, "faults": self.faults});
            let mut absent = Map::new();
            for ([key, ..], metric) in METRICS.into_iter().zip(order.metrics) {
                object[key] = metric.ok().into();
                absent
                    .extend(metric.err().map(|reason| (key.to_owned(), reason.to_string().into())));
            }
            object["absent"] = absent.into();
            object
        };
        match self.orders.as_slice() {
            [only] => describe(only),
            several => several.iter().map(describe).collect::<Value>(),
        }
        .serialize(serializer)
    }
}

impl Printable for Scores {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut header = vec!["metric"];
        header.extend(self.orders.iter().map(|order| order.name.as_str()));
        header.push("");
        let mut absences: Vec<(Absent, Vec<&str>)> = Vec::new();
        let mut rows = Vec::new();
        for (index, [_, name, meaning]) in METRICS.into_iter().enumerate() {
            let metrics = self.orders.iter().map(|order| order.metrics[index]);
            for reason in metrics.clone().filter_map(Result::err) {
                match absences.iter_mut().find(|(known, _)| *known == reason) {
                    Some((_, names)) => names.extend((!names.contains(&name)).then_some(name)),
                    None => absences.push((reason, vec![name])),
                }
            }
            let mut row = vec![name.to_owned()];
            row.extend(metrics.map(|metric| {
                metric.map_or(output::NO_VALUE.into(), |value| format!("{value:.6}"))
            }));
            row.push(meaning.replace("code", &format!("{}s", self.level)));
            rows.push(row);
        }
        output::write_table(out, &header, &rows)?;
        for (reason, names) in absences {
            write!(out, "\nNo {}: {reason}.\n", names.join(", "))?;
        }
        Ok(())
    }
}
