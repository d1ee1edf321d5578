//! What the latest run on this machine did, and why. Each run replaces it, and it is never synced.

use std::ops::Range;

use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::fingerprint::Digest;
use crate::parts::Part;
use crate::{Lesson, Store, runs};

/// The decisions of a run, which cannot be worked out again once it has been learned from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Account {
    /// The technique that ranked the tests.
    pub technique: String,
    /// What the run exited with.
    pub exit_code: i32,
    /// How long it took.
    pub seconds: f64,
    /// Seconds until it announced the first failure that stood.
    pub first_failure: Option<f64>,
    /// By place in the order, whether there was a reason to move the test.
    pub moved: Vec<bool>,
    /// Places in the order, with reasons in words. They name only paths and functions.
    pub reasons: Vec<(u32, Vec<String>)>,
    /// What the tests had yet to pass on.
    pub changes: Vec<ChangedFile>,
}

/// A file that had changed when a run started.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChangedFile {
    /// From the project's root.
    pub path: String,
    /// Of the file as it then was; `None` if it had been removed.
    pub digest: Option<Digest>,
    /// Whether it had been added.
    pub is_new: bool,
    /// Its new and rewritten lines; `None` if only the whole file was known to differ.
    pub lines: Option<Vec<Range<u32>>>,
}

/// An [`Account`], and the run that it is of.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LastRun {
    /// The run's id.
    pub id: String,
    /// Microseconds since 1970.
    pub started: i64,
    /// Its runner's name.
    pub runner: String,
    /// The ids of all the tests that it listed, in its order.
    pub order: Vec<String>,
    /// Its decisions.
    pub account: Account,
}

impl Part for Option<LastRun> {
    const NAME: &str = "last run";
}

pub(crate) fn save(store: &Connection, lesson: &Lesson) -> Result<()> {
    let last_run = LastRun {
        id: lesson.build_id().to_owned(),
        started: lesson.run.started,
        runner: lesson.runner.clone(),
        order: lesson.order.iter().map(|&test| lesson.tests[test as usize].name.clone()).collect(),
        account: lesson.account.clone(),
    };
    Some(last_run).write(store)
}

impl Store {
    /// The latest run made on this machine, unless it is no longer kept.
    pub fn last_run(&self) -> Result<Option<LastRun>> {
        self.read(|store| {
            let builds = runs::timeline(store)?.builds;
            let is_kept = |run: &LastRun| builds.iter().any(|shards| shards[0].build == run.id);
            Ok(Option::read(store)?.filter(is_kept))
        })
    }
}
