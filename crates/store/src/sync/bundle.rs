//! Some or all of a store, in memory and complete in itself.

use std::num::NonZeroU32;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::blob;
use crate::error::Result;
use crate::facts::Facts;
use crate::fingerprint::{Digest, digest};
use crate::index::{Index, Renumbering, marks};
use crate::runs::{Header, Shard, Timeline};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Bundle {
    /// Test ids, by the numbers that the rest uses.
    pub names: Vec<String>,
    pub shards: Vec<Shard>,
    pub facts: Facts,
    #[serde(skip)]
    index: Index,
}

impl Bundle {
    pub fn new(names: Vec<String>, shards: Vec<Shard>, facts: Facts) -> Self {
        Self { names, shards, facts, index: Index::default() }
    }

    pub fn timeline(&self) -> Timeline {
        Timeline::new(self.shards.iter().map(|shard| shard.header.clone()).collect())
    }

    /// The number of a test, if it has one here.
    pub fn numbers<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<Option<u32>> {
        let mut index = self.index.clone();
        let name_at = |at: u32| self.names[at as usize].as_str();
        names.map(|name| index.find(name, self.names.len(), name_at)).collect()
    }

    pub fn absorb(&mut self, other: Self) -> Result<()> {
        let Self { names, shards, mut facts, .. } = other;
        let number = |name: String| {
            let name_at = |at: u32| self.names[at as usize].as_str();
            self.index.find(name.as_str(), self.names.len(), name_at).unwrap_or_else(|| {
                self.names.push(name);
                self.names.len() as u32 - 1
            })
        };
        let numbers: Vec<u32> = names.into_iter().map(number).collect();
        let mut held: FxHashSet<String> =
            self.shards.iter().map(|it| it.header.id.clone()).collect();
        for shard in shards.iter().filter(|shard| held.insert(shard.header.id.clone())) {
            self.shards.push(shard.renumbered(&numbers)?);
        }
        facts.renumber_tests(&numbers);
        self.facts.absorb(facts);
        Ok(())
    }

    /// Drops what a store that keeps `keep` runs would.
    pub fn trim(&mut self, keep: NonZeroU32) {
        let mut timeline = self.timeline();
        let dropped: FxHashSet<String> = timeline.trim(keep).into_iter().map(|it| it.id).collect();
        self.shards.retain(|shard| !dropped.contains(&shard.header.id));
        self.shards.sort_unstable_by(|a, b| a.header.cmp(&b.header));
        self.facts.sweep(timeline.horizon(keep));
    }

    pub fn drop_unused_names(&mut self) -> Result<()> {
        let mut needed = marks(self.names.len(), self.facts.tests());
        self.shards.iter().try_for_each(|shard| shard.mark_tests(&mut needed))?;
        let renumbering = Renumbering::new(&needed, |_| ());
        if !renumbering.changes_nothing() {
            renumbering.apply(&mut self.names);
            self.index = Index::default();
            self.facts.renumber_tests(&renumbering.numbers);
            for shard in &mut self.shards {
                *shard = shard.renumbered(&renumbering.numbers)?;
            }
        }
        Ok(())
    }

    /// Changes when it has learned anything.
    pub fn digest(&self) -> Digest {
        let headers: Vec<&Header> = self.shards.iter().map(|shard| &shard.header).collect();
        digest(&blob::pack(&(headers, self.facts.digest())))
    }

    /// The latest of all its times.
    pub fn latest(&self) -> Option<i64> {
        let Facts { listing, ledgers, hints, .. } = &self.facts;
        let standings = ledgers.iter().flat_map(|ledger| ledger.standings.values());
        (self.shards.iter().map(|shard| shard.header.started))
            .chain(listing.latest())
            .chain(ledgers.iter().map(|ledger| ledger.configuration.used))
            .chain(standings.flat_map(|it| [Some(it.ran), it.covered()]).flatten())
            .chain(hints.setups.values().map(|&(used, _)| used))
            .max()
    }
}
