//! The process that carries out one [pass](super::pass).

use std::fs::{self, File};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use firstfail_core::history::Status;
use firstfail_core::{Technique, TestIndex};
use firstfail_runners::{
    Conductor, Event, Flow, Listing, Pass, Plan, RecordRequest, Setting, TestCommand, family,
    was_interrupted,
};

use super::pass::{ANSWER, Answer, Entry, Request, Task, Verdict};
use super::plan;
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
    let watch = Watch(Arc::new(Mutex::new(State {
        answer: Answer::default(),
        last_news: Instant::now(),
        is_listed: false,
    })));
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
    let project = Project::find(Some(&request.store))?;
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
    let mut conductor =
        Watcher { watch, project: &project, task: &request.task, places: Vec::new(), failures: 0 };
    let ending = runner.execute(&Pass::Main, &mut conductor)?;
    ending.warning.into_iter().for_each(warn);
    Ok(())
}

#[derive(Clone)]
struct Watch(Arc<Mutex<State>>);

struct State {
    answer: Answer,
    last_news: Instant,
    is_listed: bool,
}

impl Watch {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("no holder panics")
    }
}

impl State {
    /// Notes the wait so far, and says whether it is too long.
    fn check(&mut self, task: &Task) -> bool {
        let waits = &mut self.answer.waits;
        let longest = if self.is_listed { &mut waits.silence } else { &mut waits.start };
        *longest = longest.max(self.last_news.elapsed().as_secs_f64());
        self.answer.is_overdue = task.patience.is_some_and(|patience| {
            waits.start > patience.start || waits.silence > patience.silence
        });
        self.answer.is_overdue
    }
}

struct Watcher<'a> {
    watch: &'a Watch,
    project: &'a Project,
    task: &'a Task,
    /// By listed test, its place in the plan.
    places: Vec<Option<usize>>,
    failures: usize,
}

impl Conductor for Watcher<'_> {
    fn begin(&mut self, _: Setting) -> Option<RecordRequest> {
        None
    }

    fn plan(&mut self, listing: Listing) -> Plan {
        let order = if listing.has_errors {
            Vec::new()
        } else {
            plan::order(&listing, self.task, self.project.settings())
        };
        self.places = vec![None; listing.tests.len()];
        order
            .iter()
            .enumerate()
            .for_each(|(place, &test)| self.places[test as usize] = Some(place));
        let entry = |&test: &TestIndex| {
            let test = listing.tests[test as usize].clone();
            Entry {
                id: test.id,
                file: test.file,
                container: test.container,
                verdict: None,
                seconds: 0.0,
                is_estimate: false,
            }
        };
        let mut state = self.watch.state();
        state.answer.entries = (!listing.has_errors).then(|| order.iter().map(entry).collect());
        (state.is_listed, state.last_news) = (true, Instant::now());
        Plan { order, may_stop: self.task.failure_limit.is_some(), ..Plan::default() }
    }

    fn observe(&mut self, event: Event) -> Flow {
        let mut state = self.watch.state();
        state.last_news = Instant::now();
        if let Event::Finished(test, result) = event
            && let Some((entries, place)) =
                state.answer.entries.as_mut().zip(self.places[test as usize])
        {
            let verdict = match result.status {
                Status::Pass => Verdict::Pass,
                Status::Fail => Verdict::Fail,
                Status::Flaky => Verdict::Flaky,
                Status::Skip => Verdict::Skip,
            };
            let entry = &mut entries[place];
            self.failures -= usize::from(entry.verdict == Some(Verdict::Fail));
            self.failures += usize::from(verdict == Verdict::Fail);
            (entry.verdict, entry.seconds, entry.is_estimate) =
                (Some(verdict), result.seconds, result.is_estimate);
        }
        let is_enough = self.task.failure_limit.is_some_and(|limit| self.failures >= limit);
        if is_enough { Flow::Stop } else { Flow::Continue }
    }
}
