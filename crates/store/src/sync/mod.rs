//! Exchanging what is known with a folder or a bucket.
//!
//! A remote is a set of objects that never change, and it knows their union. A push adds one with
//! what that union lacks. Now and then a push also writes the union as one object, and only then
//! deletes those that it read. Names are never used twice, so whatever is deleted lives on in a
//! later object: no lock or conditional write is needed, and any step can be the last.

#[cfg(feature = "s3")]
mod bucket;
mod bundle;
mod news;
mod object;
mod privacy;
mod remote;
mod replica;

use std::num::NonZeroU32;

use rustc_hash::FxHashSet;

use self::bundle::Bundle;
pub(crate) use self::object::OBJECT_SUFFIX;
pub use self::privacy::Privacy;
pub use self::remote::Remote;
pub use self::replica::Replica;
use crate::facts::Facts;
use crate::parts::Part;
use crate::recap::Recap;
use crate::runs::{self, Shard};
use crate::{Store, StoreError, names, prune};

/// Why a sync stopped.
#[derive(Debug, thiserror::Error)]
pub enum SyncError {
    /// The fault is on this side.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The remote could not be named, reached or changed. The text holds no credential.
    #[error("{0}")]
    Remote(String),
}

/// What went one way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Moved {
    /// Runs that were new to the other side, in whole or in part.
    pub runs: usize,
    /// Whether anything at all was.
    pub had_news: bool,
}

impl Store {
    /// Takes in all that a remote knows, and keeps the newest `keep` runs.
    pub fn pull(&mut self, replica: &Replica, keep: NonZeroU32) -> Result<Moved, StoreError> {
        let Bundle { names, shards, facts: theirs, .. } = replica.contents();
        self.write(|store| {
            let numbers = names::number(store, &names.iter().map(|name| (name, ())).collect())?;
            let offered = shards.iter().map(|shard| shard.header.clone()).collect();
            let wanted = runs::timeline(store)?.wanted(offered, keep);
            let is_wanted = |shard: &&Shard| wanted.binary_search(&shard.header).is_ok();
            for shard in shards.iter().filter(is_wanted) {
                shard.renumbered(&numbers)?.save(store)?;
            }
            let (mut facts, mut theirs) = (Facts::read(store)?, theirs.clone());
            let before = facts.digest();
            theirs.renumber_tests(&numbers);
            facts.absorb(theirs);
            facts.sweep(prune::runs(store, keep)?.timeline.horizon(keep));
            let had_news = !wanted.is_empty() || facts.digest() != before;
            let recap = exact_recap(store)?.filter(|_| wanted.is_empty());
            prune::settle(store, facts, recap, keep)?;
            Ok(Moved { runs: count_builds(wanted.iter()), had_news })
        })
    }

    /// Gives a remote what it lacks, but for digests of files that are private.
    pub fn push(&self, replica: &mut Replica, privacy: &mut Privacy) -> Result<Moved, SyncError> {
        let news = self.read(|store| {
            let news = news::gather(store, replica.contents(), replica.keep())?;
            // From here on this store should rank as one that pulls the same runs does.
            if exact_recap(store)?.is_none() {
                Recap::remove(store).ok();
            }
            Ok(news)
        })?;
        let runs = count_builds(news.shards.iter().map(|shard| &shard.header));
        Ok(Moved { runs, had_news: replica.add(privacy.redact(news))? })
    }
}

/// The stored recap, if it is of the kept runs and no others.
fn exact_recap(store: &rusqlite::Connection) -> Result<Option<Recap>, StoreError> {
    let timeline = runs::timeline(store)?;
    Ok(Recap::cached(Recap::fetch(store)?).filter(|recap| recap.surplus(&timeline) == 0))
}

fn count_builds<'a>(headers: impl Iterator<Item = &'a runs::Header>) -> usize {
    headers.map(|header| &header.build).collect::<FxHashSet<_>>().len()
}
