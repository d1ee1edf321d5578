//! The union of a remote's objects, and adding to it.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;

use super::SyncError;
use super::bundle::Bundle;
use super::object::{self, Refusal};
use super::remote::{Listed, Remote};

/// More objects than this are merged, however small they are.
const MOST_OBJECTS: usize = 32;
/// Others may keep adding objects for ever. What is missed is there for the next sync.
const MOST_LISTINGS: usize = 10;

/// All that a remote knew when it was read.
pub struct Replica {
    remote: Remote,
    keep: NonZeroU32,
    contents: Bundle,
    /// The objects that are in `contents` and still there, with their sizes.
    merged: BTreeMap<String, u64>,
    /// Those too, and all others that there is no use in fetching.
    seen: BTreeSet<String>,
    warnings: Vec<String>,
}

impl Replica {
    /// Reads every object, and keeps the newest `keep` runs. It writes nothing.
    pub fn fetch(remote: Remote, keep: NonZeroU32) -> Result<Self, SyncError> {
        let (contents, merged, seen, warnings) = Default::default();
        let mut replica = Self { remote, keep, contents, merged, seen, warnings };
        replica.catch_up()?;
        Ok(replica)
    }

    /// How many runs the remote has.
    pub fn runs(&self) -> usize {
        self.contents.timeline().builds.len()
    }

    /// The size in bytes of each object that could be used.
    pub fn sizes(&self) -> impl ExactSizeIterator<Item = u64> {
        self.merged.values().copied()
    }

    /// For the user: objects that were passed over, and tidying that failed.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub(super) fn contents(&self) -> &Bundle {
        &self.contents
    }

    pub(super) fn keep(&self) -> NonZeroU32 {
        self.keep
    }

    /// An object that is gone by the time it is fetched lives on in one that the next listing has.
    fn catch_up(&mut self) -> Result<(), SyncError> {
        for _ in 0..MOST_LISTINGS {
            let mut listing = self.remote.list()?;
            self.merged.retain(|name, _| listing.iter().any(|listed| listed.name == *name));
            listing.retain(|listed| self.seen.insert(listed.name.clone()));
            if listing.is_empty() {
                break;
            }
            self.merge(listing)?;
        }
        self.contents.trim(self.keep);
        Ok(())
    }

    fn merge(&mut self, listing: Vec<Listed>) -> Result<(), SyncError> {
        let Self { remote, contents, merged, warnings, .. } = self;
        let mut pass_over = |listed: &Listed, why: Refusal| {
            warnings.push(format!("passed over {} in {remote}: {why}", listed.name.escape_debug()));
        };
        let (fitting, vast): (Vec<_>, Vec<_>) =
            listing.into_iter().partition(|listed| listed.size <= object::LARGEST);
        vast.iter().for_each(|listed| pass_over(listed, Refusal::TooLarge));
        remote.get_each(&fitting, |listed, bytes| {
            match object::decode(bytes).and_then(|bundle| Ok(contents.absorb(bundle)?)) {
                Ok(()) => drop(merged.insert(listed.name.clone(), listed.size)),
                Err(why) => pass_over(listed, why),
            }
        })
    }

    /// Writes `news`, unless the remote would learn nothing from it, and says whether it did.
    pub(super) fn add(&mut self, news: Bundle) -> Result<bool, SyncError> {
        let (object, before) = (encode(&news)?, self.contents.digest());
        self.contents.absorb(news)?;
        self.contents.trim(self.keep);
        if self.contents.digest() == before {
            return Ok(false);
        }
        let name = self.put(object)?;
        if let Err(error) = self.compact(&name) {
            self.warnings.push(format!("the remote will grow, as tidying it failed: {error}"));
        }
        Ok(true)
    }

    fn put(&mut self, object: Vec<u8>) -> Result<String, SyncError> {
        let (name, size) = (object::new_name(), object.len() as u64);
        self.remote.put(&name, object)?;
        self.seen.insert(name.clone());
        self.merged.insert(name.clone(), size);
        Ok(name)
    }

    /// Merges the objects into one when they are many, or twice as large as the largest. Of pushes
    /// that overlap, this falls to the last: each of them would write the whole.
    fn compact(&mut self, pushed: &str) -> Result<(), SyncError> {
        let listing = self.remote.list()?;
        let own = listing.iter().find(|listed| listed.name == pushed);
        let is_unseen = |listed: &Listed| !self.seen.contains(&listed.name);
        let usable =
            listing.iter().filter(|it| is_unseen(it) || self.merged.contains_key(&it.name));
        let sizes: Vec<u64> = usable.map(|listed| listed.size).collect();
        let largest = sizes.iter().copied().max().unwrap_or_default();
        let is_due = sizes.len() > MOST_OBJECTS || sizes.iter().sum::<u64>() > 2 * largest;
        let is_last = |own: &Listed| listing.iter().filter(|it| is_unseen(it)).all(|it| it < own);
        if !(is_due && own.is_some_and(is_last)) {
            return Ok(());
        }
        self.catch_up()?;
        self.contents.drop_unused_names()?;
        let replaced: Vec<String> = self.merged.keys().cloned().collect();
        self.put(encode(&self.contents)?)?;
        self.remote.delete(&replaced)?;
        self.merged.retain(|name, _| !replaced.contains(name));
        Ok(())
    }
}

fn encode(bundle: &Bundle) -> Result<Vec<u8>, SyncError> {
    let refused =
        |why| SyncError::Remote(format!("others could not use what is to be pushed: {why}"));
    object::encode(bundle).map_err(refused)
}
