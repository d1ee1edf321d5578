//! Keeping the store small.

use std::num::NonZeroU32;

use rusqlite::Connection;
use rustc_hash::FxHashSet;

use crate::blob;
use crate::database::select;
use crate::error::Result;
use crate::fingerprint::Digest;
use crate::memory::snapshot_files;

/// Enough for a matrix of interpreters or feature sets; each upgrade of a package makes another.
const KEPT_CONFIGURATIONS: u32 = 12;

/// Keeps the newest runs, and the tests that exist or that those runs name.
pub fn runs(store: &Connection, keep: NonZeroU32) -> Result<()> {
    let dropped = store.execute(
        "DELETE FROM runs WHERE id IN (SELECT id FROM runs ORDER BY started DESC, id DESC LIMIT -1 OFFSET ?)",
        [keep.get()],
    )?;
    if dropped > 0 {
        store.execute_batch(
            "DELETE FROM tests WHERE position IS NULL AND last_run < (SELECT min(started) FROM runs);
             DELETE FROM setups WHERE used < (SELECT min(started) FROM runs);",
        )?;
    }
    Ok(())
}

/// Drops old configurations, and the fingerprints and coverage that nothing refers to.
pub fn unreachable(store: &Connection) -> Result<()> {
    store.execute(
        "DELETE FROM configurations WHERE id IN (SELECT id FROM configurations ORDER BY used DESC LIMIT -1 OFFSET ?)",
        [KEPT_CONFIGURATIONS],
    )?;
    store.execute_batch(
        "DELETE FROM states WHERE configuration NOT IN (SELECT id FROM configurations);
         DELETE FROM snapshots WHERE id NOT IN (
             SELECT passed_on FROM states WHERE passed_on IS NOT NULL
             UNION SELECT last_snapshot FROM configurations WHERE last_snapshot IS NOT NULL);",
    )?;

    let sql = "SELECT coverage FROM states WHERE coverage IS NOT NULL
               UNION ALL SELECT load_time FROM configurations
               UNION ALL SELECT openings FROM configurations";
    let lists: Vec<Vec<u32>> =
        select(store, sql, [], |row| blob::unpack_ascending(&row.get::<_, Vec<u8>>(0)?))?;
    let line_sets: FxHashSet<u32> = lists.into_iter().flatten().collect();
    delete(store, "line_sets", "SELECT id FROM line_sets", |row| {
        Ok(!line_sets.contains(&row.get(0)?))
    })?;

    let files: FxHashSet<(u32, Digest)> = snapshot_files(store)?.into_values().flatten().collect();
    let sql =
        "SELECT id, path, digest FROM versions WHERE id NOT IN (SELECT version FROM line_sets)";
    delete(store, "versions", sql, |row| Ok(!files.contains(&(row.get(1)?, row.get(2)?))))?;

    let paths: FxHashSet<u32> = files.into_iter().map(|(path, _)| path).collect();
    let sql = "SELECT id FROM paths WHERE id NOT IN (SELECT path FROM versions)";
    delete(store, "paths", sql, |row| Ok(!paths.contains(&row.get(0)?)))
}

/// Deletes those of the `candidates`, whose first column is the id, that are `unused`.
fn delete(
    store: &Connection,
    table: &'static str,
    candidates: &str,
    unused: impl Fn(&rusqlite::Row) -> Result<bool>,
) -> Result<()> {
    let ids: Vec<Option<u32>> =
        select(store, candidates, [], |row| Ok(unused(row)?.then_some(row.get(0)?)))?;
    let mut delete = store.prepare(&format!("DELETE FROM {table} WHERE id = ?"))?;
    for id in ids.into_iter().flatten() {
        delete.execute([id])?;
    }
    Ok(())
}
