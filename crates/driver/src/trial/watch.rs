//! A worker's notes on its pass, which can be read while the runner hangs.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use firstfail_core::history::Status;
use firstfail_runners::{Conductor, Ending, Event, Flow, Listing, Plan, RecordRequest, Setting};

use super::pass::{Answer, Entry, Task, Verdict};
use super::plan;
use crate::Project;

#[derive(Clone)]
pub struct Watch(Arc<Mutex<State>>);

pub struct State {
    pub answer: Answer,
    last_news: Instant,
    is_listed: bool,
}

impl Watch {
    pub fn start() -> Self {
        let state =
            State { answer: Answer::default(), last_news: Instant::now(), is_listed: false };
        Self(Arc::new(Mutex::new(state)))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("no holder panics")
    }
}

impl State {
    /// Notes the wait so far, and says whether it is too long.
    pub fn check(&mut self, task: &Task) -> bool {
        let waits = &mut self.answer.waits;
        let longest = if self.is_listed { &mut waits.silence } else { &mut waits.start };
        *longest = longest.max(self.last_news.elapsed().as_secs_f64());
        self.answer.is_overdue = task.patience.is_some_and(|patience| {
            waits.start > patience.start || waits.silence > patience.silence
        });
        self.answer.is_overdue
    }
}

pub struct Watcher<'a> {
    watch: &'a Watch,
    project: &'a Project,
    task: &'a Task,
    /// By listed test, through all batches: its place among the answer's entries.
    places: Vec<Option<usize>>,
    failures: usize,
    has_errors: bool,
    has_batches: bool,
}

impl<'a> Watcher<'a> {
    pub fn new(watch: &'a Watch, project: &'a Project, task: &'a Task) -> Self {
        Self {
            watch,
            project,
            task,
            places: Vec::new(),
            failures: 0,
            has_errors: false,
            has_batches: false,
        }
    }

    /// Whether a build failed with no test to blame, so that later batches may be missing.
    pub fn broke_off(&self, ending: &Ending) -> bool {
        self.has_batches && ending.code != 0 && self.failures == 0
    }
}

impl Conductor for Watcher<'_> {
    fn begin(&mut self, _: Setting) -> Option<RecordRequest> {
        None
    }

    fn plan(&mut self, listing: Listing) -> Plan {
        let mut state = self.watch.state();
        (state.is_listed, state.last_news) = (true, Instant::now());
        self.has_errors |= listing.has_errors;
        self.has_batches |= listing.is_batch;
        let offset = self.places.len();
        self.places.resize(offset + listing.tests.len(), None);
        if self.has_errors {
            state.answer.entries = None;
            return Plan::default();
        }
        let order = plan::order(&listing, self.task, self.project.settings());
        let entries = state.answer.entries.get_or_insert_default();
        for &test in &order {
            self.places[offset + test as usize] = Some(entries.len());
            let test = listing.tests[test as usize].clone();
            entries.push(Entry {
                id: test.id,
                file: test.file,
                container: test.container,
                verdict: None,
                seconds: 0.0,
                is_estimate: false,
            });
        }
        Plan { order, may_stop: self.task.failure_limit.is_some(), ..Plan::default() }
    }

    fn observe(&mut self, event: Event) -> Flow {
        let mut state = self.watch.state();
        state.last_news = Instant::now();
        let (test, result) = match event {
            Event::Finished(test, result) => (Some(test), Some(result)),
            Event::Withdrawn(test) => (Some(test), None),
            _ => (None, None),
        };
        let place = test.and_then(|test| self.places[test as usize]);
        if let Some((entries, place)) = state.answer.entries.as_mut().zip(place) {
            let verdict = match result.map(|result| result.status) {
                Some(Status::Pass) => Verdict::Pass,
                Some(Status::Fail) => Verdict::Fail,
                Some(Status::Flaky) => Verdict::Flaky,
                Some(Status::Skip) | None => Verdict::Skip,
            };
            let entry = &mut entries[place];
            self.failures -= usize::from(entry.verdict.replace(verdict) == Some(Verdict::Fail));
            self.failures += usize::from(verdict == Verdict::Fail);
            if let Some(result) = result {
                (entry.seconds, entry.is_estimate) = (result.seconds, result.is_estimate);
            }
        }
        let is_enough = self.task.failure_limit.is_some_and(|limit| self.failures >= limit);
        if is_enough { Flow::Stop } else { Flow::Continue }
    }
}

#[cfg(test)]
mod tests {
    use firstfail_runners::{ListedTest, TestResult};

    use super::*;

    #[test]
    fn events_count_on_through_batches() {
        let folder = tempfile::tempdir().unwrap();
        let (watch, project) = (Watch::start(), Project::find_from(folder.path(), None).unwrap());
        let task = Task { tests: Some(["b", "c", "d"].map(Into::into).into()), ..Task::default() };
        let mut watcher = Watcher::new(&watch, &project, &task);
        for (ids, order) in [(["a", "b"], &[1][..]), (["c", "d"], &[0, 1])] {
            let tests = ids.map(|id| ListedTest { id: id.into(), ..ListedTest::default() }).into();
            assert_eq!(
                watcher.plan(Listing { tests, is_batch: true, ..Listing::default() }).order,
                order
            );
        }
        let finished = |test, status| {
            Event::Finished(test, TestResult { status, seconds: 1.0, is_estimate: false })
        };
        for event in [finished(1, Status::Pass), Event::Withdrawn(2), finished(3, Status::Fail)] {
            watcher.observe(event);
        }
        let entries = watch.state().answer.entries.take().unwrap();
        let verdicts = entries.iter().map(|entry| (entry.id.as_str(), entry.verdict.unwrap()));
        assert!(verdicts.eq([("b", Verdict::Pass), ("c", Verdict::Skip), ("d", Verdict::Fail)]));
    }
}
