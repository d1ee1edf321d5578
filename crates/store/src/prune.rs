//! Keeping the store small.

use std::num::NonZeroU32;

use rusqlite::Connection;

use crate::error::Result;
use crate::facts::Facts;
use crate::index::{Renumbering, marks};
use crate::names;
use crate::parts::Part;
use crate::recap::Recap;
use crate::runs::{self, Shard, Timeline};

/// Work on every run is put off until it can drop one part in this many.
const SLACK: usize = 8;

pub struct Pruned {
    pub timeline: Timeline,
    pub has_dropped: bool,
}

/// Keeps the newest runs.
pub fn runs(store: &Connection, keep: NonZeroU32) -> Result<Pruned> {
    let mut timeline = runs::timeline(store)?;
    let dropped = timeline.trim(keep);
    for header in &dropped {
        store.prepare_cached("DELETE FROM runs WHERE id = ?")?.execute([&header.id])?;
    }
    Ok(Pruned { timeline, has_dropped: !dropped.is_empty() })
}

/// Ends a change to the store: drops what is too old, and writes `facts` and a recap. `recap` is
/// of all the runs so far, if there is such a one.
pub fn settle(
    store: &Connection,
    mut facts: Facts,
    recap: Option<Recap>,
    keep: NonZeroU32,
) -> Result<()> {
    let timeline = runs(store, keep)?.timeline;
    facts.sweep(timeline.horizon(keep));
    facts.write(store)?;
    match recap.filter(|recap| recap.surplus(&timeline) <= timeline.builds.len() / SLACK) {
        Some(recap) => recap.write(store),
        None => {
            drop(facts);
            names(store)?;
            Recap::rebuild(store, &timeline, names::count(store)?)?.write(store)
        }
    }
}

/// Drops the ids that nothing refers to, if they are many. That gives the rest new numbers.
pub fn names(store: &Connection) -> Result<()> {
    let (count, mut facts) = (names::count(store)?, Facts::read(store)?);
    let headers = runs::timeline(store)?.builds.concat();
    let mut needed = marks(count, facts.tests());
    let is_worth_it = |needed: &[bool]| needed.iter().filter(|it| !**it).count() > count / SLACK;
    for header in headers.iter().rev() {
        if !is_worth_it(&needed) {
            return Ok(());
        }
        Shard::read(store, header)?.mark_tests(&mut needed)?;
    }
    if !is_worth_it(&needed) {
        return Ok(());
    }
    let (renumbering, mut names) = (Renumbering::new(&needed, |_| ()), names::read(store)?);
    renumbering.apply(&mut names);
    names::replace(store, &names)?;
    for header in &headers {
        Shard::read(store, header)?.renumbered(&renumbering.numbers)?.save(store)?;
    }
    facts.renumber_tests(&renumbering.numbers);
    facts.write(store)?;
    Recap::remove(store)
}
