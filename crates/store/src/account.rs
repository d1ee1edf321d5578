//! What the latest run on this machine did, and why. Each run replaces it, and it is never synced.

use std::ops::Range;

use firstfail_core::TestIndex;
use rusqlite::{Connection, params};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::database::select;
use crate::error::Result;
use crate::fingerprint::Digest;
use crate::{Lesson, Store, blob};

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
#[derive(Debug, Clone, PartialEq)]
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

/// `ids` has the row of each of the lesson's tests.
pub(crate) fn save(store: &Connection, lesson: &Lesson, ids: &[u32]) -> Result<()> {
    let order = blob::to_gaps(lesson.order.iter().map(|&test: &TestIndex| ids[test as usize]));
    store.execute(
        "INSERT OR REPLACE INTO last_run VALUES (1, ?, ?, ?)",
        params![lesson.run.id, lesson.runner, blob::compress(&(order, &lesson.account))?],
    )?;
    Ok(())
}

impl Store {
    /// The latest run made on this machine, unless it is no longer kept.
    pub fn last_run(&self) -> Result<Option<LastRun>> {
        let store = &self.connection.unchecked_transaction()?;
        let mut names: FxHashMap<u32, String> =
            select(store, "SELECT id, name FROM tests", [], |row| Ok(row.try_into()?))?;
        let sql = "SELECT run, started, last_run.runner, account
                   FROM last_run JOIN runs ON runs.id = run";
        let mut found: Vec<LastRun> = select(store, sql, [], |row| {
            let (id, started, runner, bytes): (_, _, _, Vec<u8>) = row.try_into()?;
            let (order, account) = blob::decompress(&bytes)?;
            let name = |test: &u32| names.remove(test).unwrap_or_default();
            let order = blob::from_gaps(order).iter().map(name).collect();
            Ok(LastRun { id, started, runner, order, account })
        })?;
        Ok(found.pop())
    }
}
