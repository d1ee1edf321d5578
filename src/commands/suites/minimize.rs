//! `firstfail minimize`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::anyhow;
use firstfail_formats::order_file;
use serde::Serialize;

use super::{LevelOption, load};
use crate::commands::Common;
use crate::output::{self, Printable, counted, number, some_of};

#[derive(clap::Args)]
pub struct Arguments {
    /// A suite folder [default: the project's store]
    suite: Option<PathBuf>,
    #[command(flatten)]
    level: LevelOption,
}

#[derive(Serialize)]
struct Minimized<'a> {
    level: &'static str,
    full_count: usize,
    full_cost: f64,
    cost: f64,
    saving: Option<f64>,
    /// `None` without a fault matrix.
    faults_lost: Option<Vec<&'a str>>,
    without_coverage: Vec<&'a str>,
    tests: Vec<&'a str>,
}

impl Arguments {
    pub fn execute(self, common: &Common) -> anyhow::Result<()> {
        let suite = load::suite(self.suite.as_deref(), common)?;
        let level = self.level.of(&suite);
        let subset = firstfail_core::minimize(&suite, level)
            .map_err(|lack| anyhow!("`minimize` needs {lack}"))?;
        let lost = subset.faults_lost.iter().map(|fault| fault.id.as_str());
        let result = Minimized {
            level: level.name(),
            full_count: suite.tests.len(),
            full_cost: subset.full_cost,
            cost: subset.cost,
            saving: subset.saving(),
            faults_lost: (!suite.faults.is_empty()).then(|| lost.collect()),
            without_coverage: suite.ids(&subset.without_coverage),
            tests: suite.ids(&subset.tests),
        };
        common.format.print(&result)?;
        result.summarize();
        Ok(())
    }
}

impl Minimized<'_> {
    /// On standard error, so that the list can go straight to a runner or to `score`.
    fn summarize(&self) {
        let saving = self.saving.map(|saving| format!(", saving {:.1}%", 100.0 * saving));
        output::note(format!(
            "kept {} of {} with the same {} coverage: cost {} of {}{}",
            self.tests.len(),
            counted(self.full_count, "test"),
            self.level,
            number(self.cost),
            number(self.full_cost),
            saving.unwrap_or_default()
        ));
        match self.faults_lost.as_deref() {
            None => {}
            Some([]) => output::note("no known fault is lost"),
            Some(lost) => output::warn(format!(
                "{} lost: {}",
                counted(lost.len(), "fault"),
                some_of(lost.iter())
            )),
        }
        if !self.without_coverage.is_empty() {
            output::warn(format!(
                "left out {} not known to cover any code: {}",
                counted(self.without_coverage.len(), "test"),
                some_of(self.without_coverage.iter())
            ));
        }
    }
}

impl Printable for Minimized<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        order_file::write(out, &self.tests)
    }
}
