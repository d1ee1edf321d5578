//! The process that carries out one [pass](super::pass).

use std::fs::{self, File};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use firstfail_core::Technique;
use firstfail_runners::{Pass, TestCommand, family, was_interrupted};

use super::pass::{ANSWER, Request};
use super::watch::{Watch, Watcher};
use crate::{Notice, Project};

const TICK: Duration = Duration::from_millis(50);
/// For a runner to clean up, once it is told to end.
const GRACE: Duration = Duration::from_secs(2);

/// Does what the file `request` says, in the current folder, and ends with all that it started.
pub fn serve(request: &Path) -> Result<()> {
    let lock = File::open(request)?;
    lock.lock()?;
    let answer = request.with_file_name(ANSWER);
    let request: Request = serde_json::from_slice(&fs::read(request)?)?;
    let watch = Watch::start();
    let (watched, task) = (watch.clone(), request.task.clone());
    let work = thread::spawn(move || {
        if let Err(error) = carry_out(&request, &watched) {
            eprintln!("firstfail: error: {error:#}");
            watched.state().answer.entries = None;
        }
    });
    while !work.is_finished() && !was_interrupted() && !watch.state().check(&task) {
        thread::sleep(TICK);
    }
    // Before anything is ended, which runners may report as failures.
    let written = fs::write(answer, serde_json::to_vec(&watch.state().answer)?);
    if !work.is_finished() {
        family::terminate();
        let start = Instant::now();
        while !work.is_finished() && start.elapsed() < GRACE {
            thread::sleep(TICK);
        }
    }
    written?;
    family::kill();
    Ok(())
}

fn carry_out(request: &Request, watch: &Watch) -> Result<()> {
    let mut project = Project::find(Some(&request.store))?;
    project.is_trial = true;
    if let Some(build) = &request.build {
        let words = ["sh".into(), "-c".into(), build.clone()];
        let code = TestCommand::new(&words, &project.folder, project.root())?.run_unchanged()?;
        ensure!(code == 0, "the build failed");
    }
    let warn = |warning| watch.state().answer.warnings.push(warning);
    if request.task.records {
        let options = crate::Options {
            technique: Technique::Native,
            records_all: true,
            ..Default::default()
        };
        crate::run(&project, &options, &request.words, &|notice| {
            if let Notice::Warning(warning) = notice {
                warn(warning);
            }
        })?;
        return Ok(());
    }
    let runner = super::runner(&project.command(&request.words)?)?;
    let mut conductor = Watcher::new(watch, &project, &request.task);
    let ending = runner.execute(&Pass::Main, &mut conductor)?;
    ensure!(!conductor.broke_off(&ending), "the build failed");
    ending.warning.into_iter().for_each(warn);
    Ok(())
}
