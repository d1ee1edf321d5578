//! `firstfail score`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use firstfail_core::FaultCost;
use firstfail_core::metrics::{
    self, Absent, CoverageScores, FaultScores, Metric, OrderError, Timeline,
};
use firstfail_formats::order_file::{self, OrderReader};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{LevelOption, load};
use crate::commands::Common;
use crate::document::{Destinations, Document, Table};
use crate::output::{self, Printable, counted};
use crate::plots::{self, Axis, Curve, Plot, Titles};

#[derive(clap::Args)]
pub struct Arguments {
    /// A suite folder [default: the project's store]
    suite: Option<PathBuf>,
    /// A file of test ids, one a line, or a table with a `test` column; `-` is standard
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
    #[command(flatten)]
    destinations: Destinations,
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
    /// Of faults and of coverage, if they are to be drawn.
    curves: Option<[metrics::Curve; 2]>,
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
        let change = match self.change.as_deref() {
            None => None,
            named => load::change(&suite, named)?,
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
            let curves = (!self.destinations.is_empty()).then(|| {
                let rows = coverage.as_ref().map_err(|lack| Absent::Needs(*lack));
                [timeline.fault_curve(&faults), rows.and_then(|rows| timeline.coverage_curve(rows))]
            });
            let metrics = [apfd, apfdc, apbc, ce, ceu, ttf, ttaf];
            scores.orders.push(Scored { name, metrics, curves });
        }
        self.destinations.save(&scores.document(suite.tests.len()))?;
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
        self.table().write_text(out)?;
        self.absences().try_for_each(|absence| writeln!(out, "\n{absence}"))
    }
}

impl Scores {
    fn table(&self) -> Table {
        let names = self.orders.iter().map(|order| order.name.as_str());
        let rows = METRICS.into_iter().enumerate().map(|(index, [_, name, meaning])| {
            let values = self.orders.iter().map(move |order| {
                order.metrics[index].map_or(output::NO_VALUE.into(), |value| format!("{value:.6}"))
            });
            let meaning = meaning.replace("code", &format!("{}s", self.level));
            [name.to_owned()].into_iter().chain(values).chain([meaning])
        });
        Table::new("", ["metric"].into_iter().chain(names).chain([""]), rows)
    }

    fn absences(&self) -> impl Iterator<Item = String> {
        let mut absences: Vec<(Absent, Vec<&str>)> = Vec::new();
        for (index, [_, name, _]) in METRICS.into_iter().enumerate() {
            for reason in self.orders.iter().filter_map(|order| order.metrics[index].err()) {
                match absences.iter_mut().find(|(known, _)| *known == reason) {
                    Some((_, names)) => names.extend((!names.contains(&name)).then_some(name)),
                    None => absences.push((reason, vec![name])),
                }
            }
        }
        absences.into_iter().map(|(reason, names)| format!("No {}: {reason}.", names.join(", ")))
    }

    fn document(&self, tests: usize) -> Document {
        let (orders, tests) = (counted(self.orders.len(), "order"), counted(tests, "test"));
        let mut document = Document::new(format!("Scores of {orders} of {tests}"));
        let (faults, units) = (counted(self.faults, "fault"), format!("{}s", self.level));
        let plots = [
            self.plot(
                0,
                "apfdc",
                Titles {
                    name: "faults",
                    title: "Faults revealed",
                    subtitle: &format!("{faults}; the shaded area is APFDc"),
                },
                "Fault cost revealed (%)",
            ),
            self.plot(
                1,
                "ce",
                Titles {
                    name: "coverage",
                    title: "Code covered",
                    subtitle: &format!(
                        "Of the {units} that the suite covers; the shaded area is CE"
                    ),
                },
                "Covered by finished tests (%)",
            ),
        ];
        document.plots(plots.into_iter().flatten());
        document.table(self.table());
        self.absences().for_each(|absence| document.paragraph(absence));
        document
    }

    /// Each order's curve number `curve`, whose area is the metric with this `key`.
    fn plot(&self, curve: usize, key: &str, titles: Titles, vertical: &str) -> Option<Plot> {
        let metric = METRICS.iter().position(|metric| metric[0] == key)?;
        let of_order = |order: &Scored| {
            let (points, area) =
                (order.curves.as_ref()?[curve].clone().ok()?, order.metrics[metric].ok()?);
            Some(Curve { label: format!("{}: {:.2}%", order.name, 100.0 * area), points })
        };
        let curves: Vec<Curve> = self.orders.iter().map(of_order).collect::<Option<_>>()?;
        Some(plots::curves(titles, Axis::whole("Test cost spent (%)"), vertical, &curves, true))
    }
}
