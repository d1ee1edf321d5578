//! Writing fingerprints and coverage, each distinct value once.

use rusqlite::{Connection, params};
use rustc_hash::FxHashMap;

use super::Footprint;
use crate::database::{intern, select};
use crate::error::Result;
use crate::fingerprint::{Digest, digest, line_hashes};
use crate::{Outline, Tree, blob};

/// The stored form of one tree.
pub struct Files<'a> {
    store: &'a Connection,
    tree: &'a Tree,
    pub snapshot: u32,
    paths: FxHashMap<&'a str, u32>,
    /// Versions whose lines can be trusted: they were not edited during the run.
    outlined: FxHashMap<&'a str, u32>,
    line_sets: FxHashMap<(u32, Digest), u32>,
}

impl<'a> Files<'a> {
    pub fn save(
        store: &'a Connection,
        tree: &'a Tree,
        outlines: &'a FxHashMap<String, Outline>,
    ) -> Result<Self> {
        let paths = save_paths(store, tree)?;
        let mut rows: Vec<(u32, Digest)> =
            tree.digests().map(|(path, digest)| (paths[path], digest)).collect();
        rows.sort_unstable();
        let (ids, digests): (Vec<u32>, Vec<Digest>) = rows.into_iter().unzip();
        let packed = blob::pack(&(blob::to_gaps(ids), digests));
        let snapshot = intern(
            store,
            ("SELECT id FROM snapshots WHERE digest = ?", [digest(&packed)]),
            (
                "INSERT INTO snapshots (digest, files) VALUES (?, ?)",
                params![digest(&packed), packed],
            ),
        )?;
        let mut files = Self {
            store,
            tree,
            snapshot,
            paths,
            outlined: FxHashMap::default(),
            line_sets: FxHashMap::default(),
        };
        // Tests that pass now will later be compared with this version, recorded or not.
        for (path, file) in tree.files.iter().filter(|(path, _)| !outlines.contains_key(*path)) {
            if let Some(text) = &file.text {
                files.save_source(path, text, None)?;
            }
        }
        for (path, outline) in outlines {
            if let Some(text) = tree.text(path) {
                let outline = tree.is_unedited(path).then_some(outline);
                let version = files.save_source(path, &text, outline)?;
                files.outlined.extend(outline.map(|_| (path.as_str(), version)));
            }
        }
        Ok(files)
    }

    fn version(&self, path: &str) -> Result<u32> {
        let key = params![self.paths[path], self.tree.digest(path)];
        intern(
            self.store,
            ("SELECT id FROM versions WHERE path = ? AND digest = ?", key),
            ("INSERT INTO versions (path, digest) VALUES (?, ?)", key),
        )
    }

    fn save_source(&self, path: &str, text: &[u8], outline: Option<&Outline>) -> Result<u32> {
        let version = self.version(path)?;
        let hashes: Vec<u8> = line_hashes(text).into_iter().flat_map(u32::to_le_bytes).collect();
        let outline = outline.map(|functions| {
            let gaps =
                functions.iter().map(|(name, lines)| (name, blob::to_gaps(lines.iter().copied())));
            blob::pack(&gaps.collect::<Vec<_>>())
        });
        let sql =
            "UPDATE versions SET line_hashes = ?1, outline = coalesce(?2, outline) WHERE id = ?3";
        self.store.prepare_cached(sql)?.execute(params![hashes, outline, version])?;
        Ok(version)
    }

    /// The ids of a footprint's line sets, ascending. A source file whose lines cannot be trusted
    /// counts as read, so that any change to it reaches the test.
    pub fn line_sets(&mut self, footprint: &Footprint) -> Result<Vec<u32>> {
        let mut ids = Vec::with_capacity(footprint.len());
        for (path, lines) in
            footprint.iter().filter(|(path, _)| self.paths.contains_key(path.as_str()))
        {
            let (version, lines) = match self.outlined.get(path.as_str()) {
                Some(&version) => (version, blob::pack_ascending(lines)),
                None => (self.version(path)?, blob::pack_ascending(&[])),
            };
            let key = (version, digest(&lines));
            let id = match self.line_sets.get(&key) {
                Some(&id) => id,
                None => intern(
                    self.store,
                    ("SELECT id FROM line_sets WHERE version = ? AND digest = ?", key),
                    (
                        "INSERT INTO line_sets (version, digest, lines) VALUES (?, ?, ?)",
                        (key.0, key.1, lines),
                    ),
                )?,
            };
            self.line_sets.insert(key, id);
            ids.push(id);
        }
        ids.sort_unstable();
        Ok(ids)
    }
}

fn save_paths<'a>(store: &Connection, tree: &'a Tree) -> Result<FxHashMap<&'a str, u32>> {
    type Row = (Option<Digest>, Option<Digest>, bool);
    let sql = "SELECT path, id, stamp, digest, rewritten FROM paths";
    let stored: FxHashMap<String, (u32, Row)> = select(store, sql, [], |row| {
        Ok((row.get(0)?, (row.get(1)?, (row.get(2)?, row.get(3)?, row.get(4)?))))
    })?;
    let mut save = store.prepare(
        "INSERT INTO paths (path, stamp, digest, rewritten) VALUES (?1, ?2, ?3, ?4)
         ON CONFLICT DO UPDATE SET stamp = ?2, digest = ?3, rewritten = ?4 RETURNING id",
    )?;
    let mut ids = FxHashMap::default();
    for (path, file) in &tree.files {
        let id = match stored.get(path) {
            Some(&(id, row)) if row == (file.stamp, Some(file.digest), file.rewritten) => id,
            _ => save.query_row(params![path, file.stamp, file.digest, file.rewritten], |row| {
                row.get(0)
            })?,
        };
        ids.insert(path.as_str(), id);
    }
    Ok(ids)
}
