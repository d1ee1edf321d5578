//! Which runs are kept, and in what order: the same on every machine that has them.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

/// How many runs a store keeps unless told otherwise.
pub const DEFAULT_KEPT_RUNS: NonZeroU32 = NonZeroU32::new(500).unwrap();
/// Bounds a build whose id is used over and over.
const KEPT_SHARDS: usize = 1024;

/// What places a run, or a shard of one, among the others.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Header {
    pub started: i64,
    pub id: String,
    pub build: String,
}

/// Builds, oldest first, each with its shards in the same order.
pub struct Timeline {
    pub builds: Vec<Vec<Header>>,
}

impl Timeline {
    /// A build stands where its latest shard does.
    pub fn new(mut headers: Vec<Header>) -> Self {
        headers.sort_unstable();
        let mut builds: BTreeMap<String, Vec<Header>> = BTreeMap::new();
        for header in headers {
            builds.entry(header.build.clone()).or_default().push(header);
        }
        let mut builds: Vec<Vec<Header>> = builds.into_values().collect();
        builds.sort_by(|a, b| a.last().cmp(&b.last()));
        Self { builds }
    }

    /// Keeps the newest `keep` builds, and gives back the rest.
    pub fn trim(&mut self, keep: NonZeroU32) -> Vec<Header> {
        let excess = self.builds.len().saturating_sub(keep.get() as usize);
        let mut dropped: Vec<Header> = self.builds.drain(..excess).flatten().collect();
        for shards in &mut self.builds {
            dropped.extend(shards.drain(..shards.len().saturating_sub(KEPT_SHARDS)));
        }
        dropped
    }

    /// Those of the `offered` runs that it lacks and would keep, in order.
    pub fn wanted(&self, mut offered: Vec<Header>, keep: NonZeroU32) -> Vec<Header> {
        let held: FxHashSet<&str> = self.builds.iter().flatten().map(|it| it.id.as_str()).collect();
        offered.retain(|header| !held.contains(header.id.as_str()));
        let mut union = Self::new([self.builds.concat(), offered].concat());
        union.trim(keep);
        let mut wanted = union.builds.concat();
        wanted.retain(|header| !held.contains(header.id.as_str()));
        wanted.sort_unstable();
        wanted
    }

    /// What was last heard of before this time is older than all that is kept.
    pub fn horizon(&self, keep: NonZeroU32) -> i64 {
        let starts = self.builds.iter().flatten().map(|header| header.started);
        starts.min().filter(|_| self.builds.len() >= keep.get() as usize).unwrap_or(i64::MIN)
    }
}
