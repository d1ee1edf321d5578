//! What a store has that a remote lacks.

use std::num::NonZeroU32;

use rusqlite::Connection;
use rustc_hash::FxHashMap;

use super::bundle::Bundle;
use crate::error::Result;
use crate::facts::{Entry, Facts, Ledger, Listing};
use crate::names;
use crate::runs::{self, Shard};

/// It may hold a little that the remote would drop again.
pub fn gather(store: &Connection, remote: &Bundle, keep: NonZeroU32) -> Result<Bundle> {
    let (names, mut facts) = (names::read(store)?, Facts::read(store)?);
    let numbers = remote.numbers(names.iter().map(String::as_str));
    // A listing goes whole or not at all, as it gives the order.
    if !has_news(&facts.listing, &remote.facts.listing, &numbers) {
        facts.listing = Listing::default();
    }
    facts.ledgers.retain_mut(|Ledger { configuration, standings }| {
        let Some(place) = remote.facts.ledger_of(configuration.key()) else { return true };
        let theirs = &remote.facts.ledgers[place];
        standings.retain(|&test, standing| {
            let theirs = numbers[test as usize].and_then(|test| theirs.standings.get(&test));
            theirs.is_none_or(|theirs| standing.is_news_to(theirs))
        });
        !standings.is_empty() || configuration.used > theirs.configuration.used
    });
    facts.drop_unreachable();
    let wanted = remote.timeline().wanted(runs::timeline(store)?.builds.concat(), keep);
    let shards = wanted.iter().map(|header| Shard::read(store, header)).collect::<Result<_>>()?;
    let mut news = Bundle::new(names, shards, facts);
    news.drop_unused_names()?;
    Ok(news)
}

fn has_news(mine: &Listing, theirs: &Listing, numbers: &[Option<u32>]) -> bool {
    let theirs: FxHashMap<u32, &Entry> = theirs.0.iter().map(|it| (it.0.test, &it.0)).collect();
    mine.0.iter().any(|(mine, _)| {
        numbers[mine.test as usize].and_then(|test| theirs.get(&test)).is_none_or(|theirs| {
            mine.listed > theirs.listed
                || mine.restraint > theirs.restraint
                || (mine.unrecordable && !theirs.unrecordable)
        })
    })
}
