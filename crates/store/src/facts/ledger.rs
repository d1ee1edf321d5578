//! One configuration, and what each test last did in it.

use std::collections::BTreeMap;

use firstfail_core::make_set;
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use crate::blob;
use crate::database::select;
use crate::error::Result;
use crate::fingerprint::digest;

/// A runner with one toolchain and set of features.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Configuration {
    /// Its runner.
    pub runner: String,
    /// A digest of the toolchain, packages and features.
    pub name: String,
    /// When its last run started.
    pub used: i64,
    /// The project as that run saw it.
    pub last_snapshot: Option<u32>,
    /// How long that run took to load its tests.
    pub loading_seconds: f64,
    /// Instrumentation broke this project's tests.
    pub unrecordable: bool,
    /// So did a scout.
    pub unscoutable: bool,
    /// The line sets that run outside any test.
    pub load_time: Vec<u32>,
    /// The line sets that open the project's files.
    pub openings: Vec<u32>,
}

impl Configuration {
    /// All the line sets that it refers to.
    pub fn line_sets(&self) -> impl Iterator<Item = &u32> {
        self.load_time.iter().chain(&self.openings)
    }

    pub(crate) fn key(&self) -> (&str, &str) {
        (&self.runner, &self.name)
    }
}

/// How far a test's coverage can be relied on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fidelity {
    /// It is missing, or the test has since failed, been skipped or passed on other code.
    #[default]
    Outdated,
    /// It is all that the test ran when it last passed.
    Complete,
    /// It is current, but the test also does what cannot be followed.
    Opaque,
}

/// What a test last did. Unless its coverage is outdated, that has the same time as the verdict,
/// so a merge never pairs one machine's trust with another machine's lines.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Standing {
    /// When it last ran.
    pub ran: i64,
    /// The snapshot that it last passed on.
    pub passed_on: Option<u32>,
    pub fidelity: Fidelity,
    pub coverage: Option<Coverage>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Coverage {
    /// When the test last passed with it. Negative, so that any pass outranks it, if it is borrowed
    /// or a failure's, which stops part of the way.
    pub passed: i64,
    #[serde(with = "blob::gaps")]
    pub line_sets: Vec<u32>,
}

impl Standing {
    /// Whether `other` lacks any of it.
    pub fn is_news_to(&self, other: &Self) -> bool {
        self.ran > other.ran || self.covered() > other.covered()
    }

    pub fn absorb(&mut self, other: Self) {
        if other.ran > self.ran {
            (self.ran, self.passed_on, self.fidelity) =
                (other.ran, other.passed_on, other.fidelity);
        }
        if other.covered() > self.covered() {
            self.coverage = other.coverage;
        }
    }

    pub fn covered(&self) -> Option<i64> {
        self.coverage.as_ref().map(|coverage| coverage.passed)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Ledger {
    pub configuration: Configuration,
    /// By test.
    #[serde(deserialize_with = "in_bulk")]
    pub standings: BTreeMap<u32, Standing>,
}

/// Several times faster than adding one entry after another.
fn in_bulk<'de, D: serde::Deserializer<'de>>(
    input: D,
) -> std::result::Result<BTreeMap<u32, Standing>, D::Error> {
    Vec::<(u32, Standing)>::deserialize(input).map(BTreeMap::from_iter)
}

/// Where a ledger is stored.
pub struct LedgerRow {
    id: i64,
    /// It is of the runner that was asked for.
    pub fits: bool,
    /// It has the name that was asked for.
    pub is_named: bool,
}

impl LedgerRow {
    pub fn fetch(&self, store: &Connection) -> Result<Vec<u8>> {
        let sql = "SELECT body FROM configurations WHERE rowid = ?";
        Ok(store.query_one(sql, [self.id], |row| row.get(0))?)
    }
}

impl Ledger {
    /// The one asked for, then its runner's others, then the rest; each kind most recent first.
    /// The bodies stay out of this, as SQLite would sort large ones in a temporary file.
    pub fn rows(
        store: &Connection,
        runner: Option<&str>,
        name: Option<&str>,
    ) -> Result<Vec<LedgerRow>> {
        let sql =
            "SELECT rowid, ?1 IS NULL OR runner = ?1 AS fits, ?2 IS NULL OR name = ?2 AS is_named
                   FROM configurations ORDER BY fits DESC, is_named DESC, used DESC, runner, name";
        select(store, sql, params![runner, name], |row| {
            Ok(LedgerRow { id: row.get(0)?, fits: row.get(1)?, is_named: row.get(2)? })
        })
    }

    /// Every list of line sets in it.
    pub fn line_sets(&self) -> impl Iterator<Item = &[u32]> {
        let covered = self.standings.values().flat_map(|it| &it.coverage).map(|it| &it.line_sets);
        covered
            .chain([&self.configuration.load_time, &self.configuration.openings])
            .map(Vec::as_slice)
    }

    pub fn snapshots(&self) -> impl Iterator<Item = u32> {
        let passed = self.standings.values().filter_map(|standing| standing.passed_on);
        passed.chain(self.configuration.last_snapshot)
    }

    /// Looks up each of its line sets in `line_sets`, and each snapshot in `snapshots`.
    pub fn renumber(&mut self, line_sets: &[u32], snapshots: &[u32]) {
        let renumber_sets = |sets: &mut Vec<u32>| {
            sets.iter_mut().for_each(|set| *set = line_sets[*set as usize]);
            make_set(sets);
        };
        let renumber = |it: &mut Option<u32>| *it = it.map(|old| snapshots[old as usize]);
        for standing in self.standings.values_mut() {
            renumber(&mut standing.passed_on);
            standing.coverage.iter_mut().for_each(|it| renumber_sets(&mut it.line_sets));
        }
        renumber(&mut self.configuration.last_snapshot);
        renumber_sets(&mut self.configuration.load_time);
        renumber_sets(&mut self.configuration.openings);
    }

    pub fn write(&self, store: &Connection) -> Result<()> {
        let (Configuration { runner, name, used, .. }, packed) =
            (&self.configuration, blob::pack(self));
        let digest = digest(&packed);
        let sql = "SELECT 1 FROM configurations WHERE runner = ? AND name = ? AND digest = ?";
        if !store.prepare_cached(sql)?.exists(params![runner, name, digest])? {
            let values = params![runner, name, used, digest, blob::deflate(&packed)?];
            store
                .execute("INSERT OR REPLACE INTO configurations VALUES (?, ?, ?, ?, ?)", values)?;
        }
        Ok(())
    }
}
