//! `firstfail order`.

use std::io::{self, Write};
use std::path::PathBuf;

use firstfail_core::{Change, Suite, Technique};
use firstfail_formats::order_file;
use serde::Serialize;

use super::load;
use crate::commands::Common;
use crate::output::{self, Printable};

#[derive(clap::Args)]
pub struct Arguments {
    /// A suite folder [default: the project's store]
    suite: Option<PathBuf>,
    /// How to rank the tests: risk, recent-failure, native, fastest, best-ce, oracle, or one of the
    /// thesis's T1 to T9: random, tcov-stat, tcov-func, acov-stat, acov-func, fi-tcov-func-bdiff,
    /// fi-tcov-stat-bdiff, fi-acov-func-bdiff, fi-acov-stat-bdiff
    #[arg(long, short, value_name = "NAME", default_value_t)]
    technique: Technique,
    /// The change to rank for, by its id in changes.csv [default: the suite's only one]
    #[arg(long, value_name = "ID")]
    change: Option<String>,
    /// The seed of `random` and of the searches `best-ce` and `oracle`
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
}

#[derive(Serialize)]
struct Order<'a> {
    technique: &'static str,
    change: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proven_optimal: Option<bool>,
    order: Vec<&'a str>,
}

impl Arguments {
    pub fn execute(self, common: &Common) -> anyhow::Result<()> {
        let suite = load::suite_to_rank(self.suite.as_deref(), common)?;
        let change = load::change(&suite, self.change.as_deref())?;
        let order = self.technique.order(&suite, change, self.seed)?;
        self.warn_of_unused_change(&suite, change);
        common.format.print(&Order {
            technique: self.technique.name(),
            change: change.map(|change| change.id.as_str()),
            proven_optimal: order.proven_optimal,
            order: suite.ids(&order.tests),
        })?;
        match order.proven_optimal {
            Some(true) => output::note("this order is proven optimal"),
            Some(false) => output::note("this is the best order found; it is not proven optimal"),
            None => {}
        }
        Ok(())
    }

    fn warn_of_unused_change(&self, suite: &Suite, change: Option<&Change>) {
        let technique = self.technique;
        match change {
            None if technique == Technique::Risk && !suite.changes.is_empty() => {
                output::warn(format!(
                    "ranking without a change: choose one of the suite's {} with --change",
                    suite.changes.len()
                ))
            }
            Some(change) if technique.is_version_specific() && !suite.has_units_in(change) => {
                output::warn(format!(
                    "no file with known units has changed, so `{technique}` keeps the native order"
                ))
            }
            _ => {}
        }
    }
}

impl Printable for Order<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        order_file::write(out, &self.order)
    }
}
