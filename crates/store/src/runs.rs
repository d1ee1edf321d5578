//! Runs: immutable records of verdicts and times.

use std::num::NonZeroU32;

use firstfail_core::TestIndex;
use firstfail_core::history::{Outcome, Run, Status};
use rusqlite::{Connection, params};
use rustc_hash::FxHashMap;

use crate::database::select;
use crate::error::{Result, StoreError};
use crate::{Store, blob, prune};

/// How many runs a store keeps unless told otherwise.
pub const DEFAULT_KEPT_RUNS: NonZeroU32 = NonZeroU32::new(500).unwrap();

/// A status is stored as its position here.
const STATUSES: [Status; 4] = [Status::Pass, Status::Fail, Status::Flaky, Status::Skip];

/// A run to be stored.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RunRecord {
    /// Unique across machines.
    pub id: String,
    /// Microseconds since 1970. Runs are ordered by this, then by id.
    pub started: i64,
    /// At most one for a test.
    pub outcomes: Vec<TestOutcome>,
    /// The paths that changed since the run before.
    pub changed_files: Vec<String>,
}

/// How a named test fared.
#[derive(Debug, Clone, PartialEq)]
pub struct TestOutcome {
    /// The test's id.
    pub test: String,
    /// Its verdict.
    pub status: Status,
    /// Its own time; kept to the microsecond.
    pub seconds: f64,
}

impl Store {
    /// Adds the runs whose ids are new, keeps the newest `keep` of all, and says how many of the
    /// given runs were added and kept.
    pub fn add_runs(&mut self, runs: &[RunRecord], keep: NonZeroU32) -> Result<usize> {
        self.write(|store| {
            let mut added = Vec::new();
            for run in runs {
                if insert(store, run)? {
                    added.push(&run.id);
                }
            }
            prune::runs(store, keep)?;
            added.into_iter().map(|id| holds(store, id).map(usize::from)).sum()
        })
    }
}

fn holds(store: &Connection, run: &str) -> Result<bool> {
    Ok(store.prepare_cached("SELECT 1 FROM runs WHERE id = ?")?.exists([run])?)
}

/// Whether the run was new.
pub(crate) fn insert(store: &Connection, run: &RunRecord) -> Result<bool> {
    if holds(store, &run.id)? {
        return Ok(false);
    }
    let mut name = store.prepare_cached(
        "INSERT INTO tests (name, last_run) VALUES (?1, ?2)
         ON CONFLICT DO UPDATE SET last_run = max(last_run, ?2) RETURNING id",
    )?;
    let mut rows = Vec::with_capacity(run.outcomes.len());
    for outcome in &run.outcomes {
        let test: u32 = name.query_row(params![outcome.test, run.started], |row| row.get(0))?;
        let status =
            STATUSES.iter().position(|&status| status == outcome.status).expect("all are listed");
        rows.push((test, status as u8, (outcome.seconds * 1e6).round() as u64));
    }
    rows.sort_unstable();
    let (tests, statuses, times): (Vec<u32>, Vec<u8>, Vec<u64>) = rows.into_iter().collect();
    let outcomes = blob::compress(&(blob::to_gaps(tests), statuses, times))?;
    store.execute(
        "INSERT INTO runs VALUES (?, ?, ?, ?)",
        params![run.id, run.started, outcomes, blob::pack(&run.changed_files)],
    )?;
    Ok(true)
}

/// Every run, oldest first, with the outcomes of the tests in `indexes`.
pub(crate) fn read(store: &Connection, indexes: &FxHashMap<u32, TestIndex>) -> Result<Vec<Run>> {
    select(store, "SELECT id, outcomes, changed_files FROM runs ORDER BY started, id", [], |row| {
        let (gaps, statuses, times): (Vec<u32>, Vec<u8>, Vec<u64>) =
            blob::decompress(&row.get::<_, Vec<u8>>(1)?)?;
        let mut outcomes = Vec::with_capacity(gaps.len());
        for ((test, status), time) in blob::from_gaps(gaps).iter().zip(statuses).zip(times) {
            let unknown = || StoreError::Damaged(format!("unknown status {status}"));
            let &status = STATUSES.get(usize::from(status)).ok_or_else(unknown)?;
            outcomes.extend(indexes.get(test).map(|&test| Outcome {
                test,
                status,
                seconds: time as f64 / 1e6,
            }));
        }
        Ok(Run {
            id: row.get(0)?,
            outcomes,
            changed_files: blob::unpack(&row.get::<_, Vec<u8>>(2)?)?,
        })
    })
}
