//! `firstfail plan`.

use std::io::Write;
use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use firstfail_core::running::Shard;
use firstfail_driver::Project;

use crate::commands::Common;
use crate::output::{self, counted};

#[derive(clap::Args)]
pub struct Arguments {
    /// How many shards will share the run
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::from(1..=Shard::MOST as u64))]
    shards: usize,
    /// Write the plan, which is JSON, to this file [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Arguments {
    pub fn execute(self, common: &Common) -> anyhow::Result<()> {
        let project = Project::find(common.store.as_deref())?;
        let (plan, warnings) = firstfail_driver::plan_shards(&project, self.shards)?;
        warnings.iter().for_each(output::warn);
        let mut json = Vec::new();
        plan.write(&mut json)?;
        match &self.out {
            Some(path) => output::to_file(path, json)?,
            None => output::to_stdout(|out| out.write_all(&json))?,
        }
        let seconds = || plan.shards.iter().map(|shard| shard.seconds);
        let (total, slowest) = (seconds().sum::<f64>(), seconds().fold(0.0, f64::max));
        if total > 0.0 {
            let shards = counted(self.shards, "shard");
            output::note(format!(
                "{total:.3} s of tests on {shards}; the slowest takes {slowest:.3} s"
            ));
        }
        Ok(())
    }
}
