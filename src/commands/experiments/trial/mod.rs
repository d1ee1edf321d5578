//! `firstfail trial`.

mod lines;

use std::ffi::OsString;
use std::path::PathBuf;

use firstfail_core::running::Budget;
use firstfail_driver::Project;
use firstfail_driver::trial::{self, Faults, Options};

use crate::commands::Common;

/// Makes this program carry out one pass of a trial. It is not for users, so clap is not told.
const WORKER: &str = "--trial-worker";

/// The outcome of such a pass, if that is what this process was started for.
pub fn act_as_worker() -> Option<anyhow::Result<()>> {
    let mut words = std::env::args_os().skip(1);
    words.next().filter(|word| word == WORKER)?;
    Some(trial::serve(words.next()?.as_ref()))
}

#[derive(clap::Args)]
#[command(
    override_usage = "firstfail trial (--revert <N> | --patches <DIR>) --out <SUITE> [OPTIONS] -- <COMMAND>...",
    group = clap::ArgGroup::new("faults").required(true),
    after_help = "It works in a copy of the project. Run it again to go on after an interruption."
)]
pub struct Arguments {
    /// Take faults from the latest N commits that changed source code, by undoing one at a time
    #[arg(long, value_name = "N", group = "faults", value_parser = clap::value_parser!(u16).range(1..))]
    revert: Option<u16>,
    /// Take faults from the .patch and .diff files in a folder; a subfolder makes one version
    #[arg(long, value_name = "DIR", group = "faults")]
    patches: Option<PathBuf>,
    /// The suite folder to write
    #[arg(long, value_name = "SUITE")]
    out: PathBuf,
    /// A shell command to run before the tests each time, if the test command builds nothing itself
    #[arg(long, value_name = "COMMAND")]
    build: Option<OsString>,
    /// When a test counts as hanging [default: five times the slowest test, plus 10s]
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    timeout: Option<f64>,
    /// Run only the tests that a patch can reach
    #[arg(long)]
    affected: bool,
    /// Set a patch aside once over 20% of the tests reveal it; `study` leaves such faults out
    #[arg(long)]
    skip_trivial: bool,
    /// Time the tests anew, and keep the faults found so far
    #[arg(long)]
    retime: bool,
    /// Forget what an earlier trial found
    #[arg(long)]
    restart: bool,
    /// Work in this folder, and leave the copy there [default: your cache folder]
    #[arg(long, value_name = "DIR")]
    work: Option<PathBuf>,
    /// The test command [default: `command` or `[runner]` in firstfail.toml]
    #[arg(value_name = "COMMAND", trailing_var_arg = true)]
    words: Vec<OsString>,
}

impl Arguments {
    pub fn execute(self, common: &Common) -> anyhow::Result<()> {
        let reverts = self.revert.map(|count| Faults::Reverts(count.into()));
        let options = Options {
            faults: reverts.or(self.patches.map(Faults::Patches)).expect("clap requires one"),
            out: self.out,
            work: self.work,
            build: self.build,
            timeout: self.timeout,
            only_affected: self.affected,
            skips_trivial: self.skip_trivial,
            retimes: self.retime,
            restarts: self.restart,
            worker: vec![std::env::current_exe()?.into(), WORKER.into()],
        };
        let project = Project::find(common.store.as_deref())?;
        let findings = trial::hold(&project, &options, &self.words, &lines::tell)?;
        lines::warn_of_gaps(&findings.suite);
        Ok(common.format.print(&lines::Summary::new(findings, &options.out))?)
    }
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(Budget::Seconds(seconds)) => Ok(seconds),
        _ => Err("write a time such as 30s or 2m"),
    }
}
