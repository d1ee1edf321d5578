//! All that is known besides runs and ids: the listing, each test's standing, and the fingerprints
//! and coverage that those refer to. The store and `sync` hold the same values.

mod hints;
mod ledger;
mod line_sets;
mod listing;
mod merge;
mod sources;

use std::cmp::Reverse;

use rusqlite::Connection;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub use self::hints::Hints;
pub use self::ledger::{Configuration, Coverage, Fidelity, Ledger, LedgerRow, Standing};
pub use self::line_sets::{LineSet, LineSets};
pub use self::listing::{Entry, Home, Listing, Restraint};
pub use self::sources::{FileVersion, Outline, Snapshot, Sources, merge_outlines};
use crate::database::select;
use crate::error::Result;
use crate::fingerprint::{Digest, digest};
use crate::index::{Renumbering, marks};
use crate::known_files::Usage;
use crate::parts::Part;
use crate::{blob, names};

/// Enough for a matrix of interpreters or feature sets; each upgrade of a package makes another.
const KEPT_CONFIGURATIONS: usize = 12;
/// A year. Timers could not count much further.
const LONGEST_SECONDS: f64 = 3.2e7;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Facts {
    pub listing: Listing,
    pub ledgers: Vec<Ledger>,
    pub sources: Sources,
    pub line_sets: LineSets,
    pub hints: Hints,
}

impl Facts {
    pub fn read(store: &Connection) -> Result<Self> {
        let rows = Ledger::rows(store, None, None)?;
        let ledger = |row: &LedgerRow| blob::decompress(&row.fetch(store)?);
        let facts = Self {
            listing: Listing::read(store)?,
            ledgers: rows.iter().map(ledger).collect::<Result<_>>()?,
            sources: Sources::read(store)?,
            line_sets: LineSets::read(store)?,
            hints: Hints::read(store)?,
        };
        facts.check(names::count(store)?)?;
        Ok(facts)
    }

    pub fn write(&self, store: &Connection) -> Result<()> {
        let stored: Vec<(String, String)> = select(
            store,
            "SELECT runner, name FROM configurations",
            [],
            |row| Ok(row.try_into()?),
        )?;
        for (runner, name) in stored.iter().filter(|it| self.ledger_of((&it.0, &it.1)).is_none()) {
            let sql = "DELETE FROM configurations WHERE runner = ? AND name = ?";
            store.execute(sql, [runner, name])?;
        }
        self.ledgers.iter().try_for_each(|ledger| ledger.write(store))?;
        self.listing.write(store)?;
        self.sources.write(store)?;
        self.line_sets.write(store)?;
        self.hints.write(store)?;
        Usage::of(&self.sources.versions).write(store)
    }

    /// Makes sure that every number leads somewhere, so that readers can index by them.
    pub fn check(&self, tests: usize) -> Result<()> {
        let count = self.line_sets.count() as u32;
        // Not stopping early lets this check many numbers at once.
        let are_known = |sets: &[u32]| sets.iter().fold(true, |all, &set| all & (set < count));
        let is_whole = |ledger: &Ledger| {
            ledger.line_sets().all(are_known)
                && ledger.snapshots().all(|it| (it as usize) < self.sources.snapshots.len())
        };
        let mut is_listed = vec![false; tests];
        let is_first = |(entry, _): &(Entry, _)| {
            is_listed
                .get_mut(entry.test as usize)
                .is_some_and(|seen| !std::mem::replace(seen, true))
        };
        let loading = self.ledgers.iter().map(|ledger| ledger.configuration.loading_seconds);
        let mut times = loading.chain(self.hints.setups.values().map(|&(_, seconds)| seconds));
        let is_sound = self.ledgers.len() <= KEPT_CONFIGURATIONS
            && self.listing.0.iter().all(is_first)
            && self.tests().all(|test| (test as usize) < tests)
            && times.all(|seconds| seconds == plausible(seconds))
            && self.sources.is_whole()
            && self.line_sets.is_whole(self.sources.versions.len())
            && self.ledgers.iter().all(is_whole);
        is_sound.then_some(()).ok_or_else(|| blob::damaged("its parts do not fit together"))
    }

    /// Changes when anything in it does.
    pub fn digest(&self) -> Digest {
        digest(&blob::pack(self))
    }

    /// The place of a runner's named configuration.
    pub fn ledger_of(&self, key: (&str, &str)) -> Option<usize> {
        self.ledgers.iter().position(|ledger| ledger.configuration.key() == key)
    }

    /// The tests that it refers to, some more than once.
    pub fn tests(&self) -> impl Iterator<Item = u32> {
        let standing = self.ledgers.iter().flat_map(|ledger| ledger.standings.keys().copied());
        self.listing.0.iter().map(|(entry, _)| entry.test).chain(standing)
    }

    /// Looks up each test's number in `numbers`.
    pub fn renumber_tests(&mut self, numbers: &[u32]) {
        self.listing.0.iter_mut().for_each(|(entry, _)| entry.test = numbers[entry.test as usize]);
        for ledger in &mut self.ledgers {
            let standings = std::mem::take(&mut ledger.standings).into_iter();
            ledger.standings = standings.map(|(test, it)| (numbers[test as usize], it)).collect();
        }
    }

    /// Drops old configurations, what is gone or was last heard of before `horizon`, and all that
    /// only those refer to.
    pub fn sweep(&mut self, horizon: i64) {
        fn recency(ledger: &Ledger) -> (Reverse<i64>, (&str, &str)) {
            (Reverse(ledger.configuration.used), ledger.configuration.key())
        }
        self.ledgers.sort_by(|a, b| recency(a).cmp(&recency(b)));
        self.ledgers.truncate(KEPT_CONFIGURATIONS);
        let entries = self.listing.0.iter().map(|(entry, _)| entry);
        let retired: FxHashSet<u32> =
            entries.filter(|it| it.is_retired).map(|it| it.test).collect();
        for ledger in &mut self.ledgers {
            retired.iter().for_each(|test| drop(ledger.standings.remove(test)));
        }
        self.listing.0.retain(|(entry, _)| !entry.is_retired || entry.listed >= horizon);
        self.hints.setups.retain(|_, &mut (used, _)| used >= horizon);
        self.drop_unreachable();
    }

    /// Also puts versions and line sets in order of path and line, so that a test's lines come out sorted.
    pub fn drop_unreachable(&mut self) {
        let Sources { mut versions, mut snapshots, .. } = std::mem::take(&mut self.sources);
        let ledgers = self.ledgers.iter();
        let is_set_needed = marks(
            self.line_sets.count(),
            ledgers.clone().flat_map(Ledger::line_sets).flatten().copied(),
        );
        let needed = marks(snapshots.len(), ledgers.flat_map(Ledger::snapshots));
        let new_snapshots = Renumbering::new(&needed, |_| ());
        new_snapshots.apply(&mut snapshots);

        let sets = self.line_sets.iter().zip(&is_set_needed).filter(|(_, needed)| **needed);
        let members = snapshots.iter().flat_map(|snapshot| &snapshot.versions).copied();
        let needed = marks(versions.len(), members.chain(sets.map(|(set, _)| set.version)));
        let new_versions =
            Renumbering::new(&needed, |at| (&versions[at].path, versions[at].digest));
        new_versions.apply(&mut versions);
        for snapshot in &mut snapshots {
            snapshot.versions.iter_mut().for_each(|it| *it = new_versions.numbers[*it as usize]);
            snapshot.versions.sort_unstable();
        }
        self.sources = Sources::new(versions, snapshots);

        let place = |set| {
            let set = self.line_sets.get(set as u32);
            (new_versions.numbers[set.version as usize], set.lines().next())
        };
        let new_sets = Renumbering::new(&is_set_needed, place);
        if !(new_sets.changes_nothing() && new_versions.changes_nothing()) {
            self.line_sets = self.line_sets.renumbered(&new_sets.kept, &new_versions.numbers);
        }
        for ledger in &mut self.ledgers {
            ledger.renumber(&new_sets.numbers, &new_snapshots.numbers);
        }
    }
}

/// A time that can be planned with.
pub fn plausible(seconds: f64) -> f64 {
    if seconds > 0.0 { seconds.min(LONGEST_SECONDS) } else { 0.0 }
}
