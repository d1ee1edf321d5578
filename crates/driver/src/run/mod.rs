//! One run: plan, execute, confirm, decide the verdict and record.

mod account;
mod aside;
mod batches;
mod confirm;
mod decide;
mod exposure;
mod footprints;
mod lesson;
mod main_pass;
mod notice;
mod prepare;
mod record;
mod scout;
mod shard;
mod stage;
mod summary;
mod verdict;
mod workload;

use std::ffi::OsString;
use std::sync::mpsc;
use std::thread;

use anyhow::Result;
use firstfail_core::Technique;
use firstfail_core::running::Budget;
use firstfail_runners::{Pass, Recognition, was_interrupted};

pub(crate) use self::footprints::merge_outlines;
use self::main_pass::MainPass;
pub use self::notice::{FirstFailure, Notice, Opening, Summary};
pub use self::shard::{Sharding, current_build, current_shard, plan_shards};
use self::stage::Stage;
use self::verdict::Verdict;
use crate::Project;

/// How to run.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Options {
    /// How to rank the tests.
    pub technique: Technique,
    /// For techniques that draw at random.
    pub seed: u64,
    /// Stop at the first failure.
    pub stops_at_failure: bool,
    /// Leave out what does not fit.
    pub budget: Option<Budget>,
    /// Leave out what the change cannot reach.
    pub only_affected: bool,
    /// A git revision whose differences count as changed too.
    pub base: Option<String>,
    /// Leave out the tests of other shards.
    pub sharding: Option<Sharding>,
    /// The CI build that this shard is part of, as a digest that all its shards share.
    pub build: Option<String>,
    /// Take every test's coverage, whatever that needs.
    pub records_all: bool,
}

impl Options {
    /// What a warning adds when the runner is out of our hands. A shard then runs everything, as it
    /// cannot know that the others met the same trouble.
    pub fn unsharded(&self) -> &'static str {
        if self.sharding.is_some() { ", with the tests of every shard" } else { "" }
    }
}

/// Runs the test command `words` in `project`, or without any words its usual one. An error
/// means that it could not be started.
pub fn run(
    project: &Project,
    options: &Options,
    words: &[OsString],
    notify: &(dyn Fn(Notice) + Sync),
) -> Result<Summary> {
    let command = project.command(words)?;
    command.check_program()?;
    let trouble = match firstfail_runners::recognize(&command) {
        Recognition::Runner(runner) => {
            match conduct(&Stage::new(&*runner, &command, project, options, notify)) {
                Ok(summary) => return Ok(summary),
                Err(error) if was_interrupted() => return Err(error),
                Err(error) => Some(format!("{error:#}")),
            }
        }
        Recognition::NoTests => None,
        Recognition::Unsupported(reason) => Some(reason),
        Recognition::Unknown => {
            notify(Notice::Unknown);
            None
        }
    };
    if let Some(trouble) = trouble {
        let unsharded = options.unsharded();
        notify(Notice::Warning(format!("{trouble}; running the command unchanged{unsharded}")));
    }
    Ok(Summary { code: command.run_unchanged()?, ran_unchanged: true, ..Summary::default() })
}

/// The store is read, and the scout sent out, while the runner starts.
fn conduct(stage: &Stage) -> Result<Summary> {
    thread::scope(|scope| {
        let (send_prepared, prepared) = mpsc::channel();
        let (send_scouted, scouted) = mpsc::channel();
        scope.spawn(move || {
            let prepared = prepare::prepare(stage);
            let knowledge = prepared.knowledge.clone();
            send_prepared.send(prepared).ok();
            if stage.options.only_affected {
                let warming = knowledge.clone();
                scope.spawn(move || warming.warm_up());
            }
            send_scouted.send(scout::beside_start_up(stage, &knowledge)).ok();
        });
        let mut main = MainPass::new(stage, prepared, scouted);
        let pass = if stage.options.records_all { Pass::Record } else { Pass::Main };
        let mut ending = stage.runner.execute(&pass, &mut main)?;
        let record = main.finish();
        if let Some(warning) = ending.warning.take() {
            let was_planned = record.as_ref().is_some_and(|record| record.planned.is_some());
            stage.warn(warning + if was_planned { "" } else { stage.options.unsharded() });
        }
        let Some(record) = record else {
            return Ok(Summary { code: ending.code, ..Summary::default() });
        };
        let verdict = Verdict::reach(stage, &record, &ending)?;
        let summary = summary::summarize(stage, &record, &verdict, &ending);
        lesson::save(stage, record, &verdict);
        Ok(summary)
    })
}
