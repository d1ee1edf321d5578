//! `firstfail order`.

use std::io::{self, Write};
use std::path::PathBuf;

use firstfail_core::Technique;
use serde::Serialize;

use super::load;
use crate::commands::Common;
use crate::output::Printable;

#[derive(clap::Args)]
pub struct Arguments {
    /// A suite folder [default: the project's store]
    suite: Option<PathBuf>,
    /// How to rank the tests
    #[arg(long, short, value_name = "NAME", default_value_t)]
    technique: Technique,
    /// The change to rank for [default: the only one]
    #[arg(long, value_name = "ID")]
    change: Option<String>,
    /// The seed of `random` and of the searches
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
}

#[derive(Serialize)]
struct Order<'a> {
    technique: &'static str,
    change: Option<&'a str>,
    order: Vec<&'a str>,
}

impl Arguments {
    pub fn execute(self, common: &Common) -> anyhow::Result<()> {
        let suite = load::suite(self.suite.as_deref(), common)?;
        let change = load::change(&suite, self.change.as_deref())?;
        let ranking = self.technique.rank(&suite, change, self.seed)?;
        Ok(common.format.print(&Order {
            technique: self.technique.name(),
            change: change.map(|change| change.id.as_str()),
            order: ranking.map(|ranked| suite.tests[ranked.test as usize].id.as_str()).collect(),
        })?)
    }
}

impl Printable for Order<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        self.order.iter().try_for_each(|id| writeln!(out, "{id}"))
    }
}
