//! What every part of a run shares.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Instant, SystemTime};

use firstfail_runners::{ListedTest, Runner, TestCommand};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Notice, Opening, Options};
use crate::Project;

pub struct Stage<'a> {
    pub runner: &'a dyn Runner,
    pub command: &'a TestCommand,
    pub project: &'a Project,
    pub options: &'a Options,
    pub notify: &'a (dyn Fn(Notice) + Sync),
    pub start: Instant,
    pub start_time: SystemTime,
    is_open: AtomicBool,
    warnings: Mutex<FxHashSet<String>>,
    /// When each failure was announced, in seconds from the start.
    failures: Mutex<FxHashMap<String, f64>>,
}

impl<'a> Stage<'a> {
    pub fn new(
        runner: &'a dyn Runner,
        command: &'a TestCommand,
        project: &'a Project,
        options: &'a Options,
        notify: &'a (dyn Fn(Notice) + Sync),
    ) -> Self {
        let (start, start_time) = (Instant::now(), SystemTime::now());
        Self {
            runner,
            command,
            project,
            options,
            notify,
            start,
            start_time,
            is_open: AtomicBool::new(false),
            warnings: Mutex::default(),
            failures: Mutex::default(),
        }
    }

    /// By test, whether it is this shard's; all are in a run without shards.
    pub fn members(&self, tests: &[ListedTest]) -> Vec<bool> {
        match &self.options.sharding {
            Some(sharding) => sharding.members(tests, self.project.settings()),
            None => vec![true; tests.len()],
        }
    }

    /// Says it once, however many batches or passes meet the same trouble.
    pub fn warn(&self, warning: String) {
        if self.warnings.lock().expect("no holder panics").insert(warning.clone()) {
            (self.notify)(Notice::Warning(warning));
        }
    }

    /// Only the first pass to get this far says it.
    pub fn open(&self, opening: impl FnOnce() -> Opening) {
        if !self.is_open.swap(true, Ordering::SeqCst) {
            (self.notify)(Notice::Opening(opening()));
        }
    }

    /// Announces a failure, unless an earlier pass did.
    pub fn fail(&self, test: &str, is_mid_line: bool) {
        let mut failures = self.failures.lock().expect("no holder panics");
        if !failures.contains_key(test) {
            failures.insert(test.to_owned(), self.start.elapsed().as_secs_f64());
            (self.notify)(Notice::Failed { test: test.to_owned(), is_mid_line });
        }
    }

    pub fn failed_at(&self, test: &str) -> Option<f64> {
        self.failures.lock().expect("no holder panics").get(test).copied()
    }
}
