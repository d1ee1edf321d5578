//! Runs: immutable records of verdicts and times.

pub mod outcomes;
mod retention;

use std::num::NonZeroU32;

use firstfail_core::IdList;
use firstfail_core::history::{Run, Status};
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

pub use self::retention::{DEFAULT_KEPT_RUNS, Header, Timeline};
use crate::database::{blob_at, select};
use crate::error::Result;
use crate::parts::Part;
use crate::recap::Recap;
use crate::{Store, blob, names, prune};

/// A run to be stored.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RunRecord {
    /// Unique across machines.
    pub id: String,
    /// Microseconds since 1970. Runs are ordered by this, then by id.
    pub started: i64,
    /// At most one for a test.
    pub outcomes: IdList<TestOutcome>,
    /// The paths that changed since the run before.
    pub changed_files: Vec<String>,
}

/// How a test fared.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TestOutcome {
    /// Its verdict.
    pub status: Status,
    /// Its own time; kept to the microsecond.
    pub seconds: f64,
}

impl RunRecord {
    /// The tests of all `runs`, one run after another.
    pub fn tests(runs: &[Self]) -> IdList {
        let mut tests = IdList::default();
        runs.iter().for_each(|run| run.outcomes.for_each(|test, _| tests.push(test, ())));
        tests
    }
}

impl Store {
    /// Adds the runs whose ids are new, keeps the newest `keep` of all, and says how many of the
    /// given runs were added and kept.
    pub fn add_runs(&mut self, runs: &[RunRecord], keep: NonZeroU32) -> Result<usize> {
        self.write(|store| {
            let mut numbers = &match runs {
                [only] => names::number(store, &only.outcomes),
                _ => names::number(store, &RunRecord::tests(runs)),
            }?[..];
            let mut added = Vec::new();
            for run in runs {
                let own = numbers.split_off(..run.outcomes.len()).expect("each has a number");
                if !holds(store, &run.id)? {
                    Shard::new(run, &run.id, own)?.save(store)?;
                    added.push(&run.id);
                }
            }
            if !added.is_empty() {
                // The next reader makes it again. For a vast report that takes much memory.
                Recap::remove(store)?;
            }
            if prune::runs(store, keep)?.has_dropped {
                prune::names(store)?;
            }
            added.into_iter().map(|id| holds(store, id).map(usize::from)).sum()
        })
    }
}

/// A stored run, or one shard of it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Shard {
    pub header: Header,
    pub changed_files: Vec<String>,
    /// See [`outcomes`].
    #[serde(with = "blob::bytes")]
    pub outcomes: Vec<u8>,
}

impl Shard {
    /// `numbers` has one for each outcome.
    pub fn new(run: &RunRecord, build: &str, numbers: &[u32]) -> Result<Self> {
        Ok(Self {
            header: Header { started: run.started, id: run.id.clone(), build: build.to_owned() },
            changed_files: run.changed_files.clone(),
            outcomes: outcomes::encode(numbers, |at| *run.outcomes.value(at))?,
        })
    }

    pub fn read(store: &Connection, header: &Header) -> Result<Self> {
        let sql = "SELECT changed_files, outcomes FROM runs WHERE id = ?";
        let mut found: Vec<Self> = select(store, sql, [&header.id], |row| {
            let changed_files = blob::decompress(blob_at(row, 0)?)?;
            Ok(Self { header: header.clone(), changed_files, outcomes: row.get(1)? })
        })?;
        found.pop().ok_or_else(|| blob::damaged("a run is missing"))
    }

    pub fn save(&self, store: &Connection) -> Result<()> {
        let Header { started, id, build } = &self.header;
        let values =
            params![id, build, started, blob::compress(&self.changed_files)?, self.outcomes];
        store
            .prepare_cached("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?)")?
            .execute(values)?;
        Ok(())
    }

    /// The same with each test's number looked up in `numbers`.
    pub fn renumbered(&self, numbers: &[u32]) -> Result<Self> {
        let mut shard = self.clone();
        let old = outcomes::decode(&self.outcomes, numbers.len())?;
        let tests: Vec<u32> = old.iter().map(|outcome| numbers[outcome.test as usize]).collect();
        if old.iter().zip(&tests).any(|(outcome, &test)| outcome.test != test) {
            let outcome =
                |at: usize| TestOutcome { status: old[at].status, seconds: old[at].seconds };
            shard.outcomes = outcomes::encode(&tests, outcome)?;
        }
        Ok(shard)
    }

    /// Sets the mark of each test that it names.
    pub fn mark_tests(&self, marks: &mut [bool]) -> Result<()> {
        let outcomes = outcomes::decode(&self.outcomes, marks.len())?;
        outcomes.iter().for_each(|outcome| marks[outcome.test as usize] = true);
        Ok(())
    }
}

pub fn holds(store: &Connection, run: &str) -> Result<bool> {
    Ok(store.prepare_cached("SELECT 1 FROM runs WHERE id = ?")?.exists([run])?)
}

pub fn timeline(store: &Connection) -> Result<Timeline> {
    let header = |row: &rusqlite::Row| {
        Ok(Header { started: row.get(0)?, id: row.get(1)?, build: row.get(2)? })
    };
    select(store, "SELECT started, id, build FROM runs", [], header).map(Timeline::new)
}

/// The shards of one build as one run, in a store of `tests` ids.
pub fn read(store: &Connection, shards: &[Header], tests: usize) -> Result<Run> {
    let mut run = Run::default();
    for header in shards {
        let shard = Shard::read(store, header)?;
        run.id = shard.header.build;
        run.outcomes.append(&mut outcomes::decode(&shard.outcomes, tests)?);
        run.changed_files.extend(shard.changed_files);
    }
    if shards.len() > 1 {
        outcomes::combine(&mut run.outcomes);
        run.changed_files.sort_unstable();
        run.changed_files.dedup();
    }
    Ok(run)
}
