//! A bundle as an object in a remote. Objects come from elsewhere, so nothing in one is believed.
//!
//! An object is [`MAGIC`], the format and the frame's length as four little-endian bytes each, the
//! zstd frame of a bundle, and any padding.

use std::time::{Duration, SystemTime};

use rustc_hash::FxHashSet;

use super::bundle::Bundle;
use super::privacy;
use crate::runs::outcomes;
use crate::{StoreError, blob};

/// How the names of objects end.
pub const OBJECT_SUFFIX: &str = ".firstfail-sync";
const MAGIC: &[u8] = b"firstfail\n";
const FORMAT: u32 = 1;
pub const LARGEST: u64 = 512 << 20;
/// An object unpacks to at most `ALLOWANCE` and `EXPANSION` times its length, so that a small one
/// cannot fill the memory. One of ours that packs better than that is padded.
const ALLOWANCE: u64 = 4 << 20;
const EXPANSION: u64 = 64;
/// What all its runs may unpack to, one after another.
const LARGEST_RUNS: u64 = 4 << 30;
/// Anything dated later than this would outlast and overrule every real run.
const CLOCK_TOLERANCE: Duration = Duration::from_secs(24 * 3600);

/// Why an object cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("it has format {0}, from a newer firstfail; upgrade to use it")]
    Newer(u32),
    #[error("it is damaged ({0}); delete it")]
    Damaged(String),
    #[error("it is past the limits of size; delete it, or lower `keep-runs`")]
    TooLarge,
    #[error("it is dated in the future; check the clocks")]
    Future,
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        Self::Damaged(match error {
            StoreError::Damaged(cause) => cause,
            other => other.to_string(),
        })
    }
}

/// A name that no other object has had. Names sort by time, so that all machines merge alike.
pub fn new_name() -> String {
    let (time, chance) = (microseconds(SystemTime::now()), uuid::Uuid::new_v4().simple());
    format!("{time:016x}-{chance}{OBJECT_SUFFIX}")
}

/// Refuses what others would refuse to read.
pub fn encode(bundle: &Bundle) -> Result<Vec<u8>, Refusal> {
    check(bundle)?;
    Some(wrap(&blob::pack(bundle))?)
        .filter(|it| it.len() as u64 <= LARGEST)
        .ok_or(Refusal::TooLarge)
}

fn wrap(packed: &[u8]) -> Result<Vec<u8>, Refusal> {
    let frame = blob::deflate(packed)?;
    let mut object =
        [MAGIC, &FORMAT.to_le_bytes(), &(frame.len() as u32).to_le_bytes(), &frame].concat();
    let least = (packed.len() as u64).saturating_sub(ALLOWANCE).div_ceil(EXPANSION);
    object.resize(object.len().max(least as usize), 0);
    Ok(object)
}

pub fn decode(object: &[u8]) -> Result<Bundle, Refusal> {
    let damaged = |cause: &str| Refusal::Damaged(cause.to_owned());
    let mut rest = object.strip_prefix(MAGIC).ok_or_else(|| damaged("it has no header"))?;
    let mut take = |length| rest.split_off(..length).ok_or_else(|| damaged("it is cut short"));
    let number = |bytes: &[u8]| u32::from_le_bytes(bytes.as_chunks().0[0]);
    match number(take(4)?) {
        0 => return Err(damaged("it has no format")),
        FORMAT => {}
        newer => return Err(Refusal::Newer(newer)),
    }
    let length = number(take(4)?);
    let frame = take(length as usize)?;
    if blob::inflated_length(frame)? > ALLOWANCE + EXPANSION * object.len() as u64 {
        return Err(Refusal::TooLarge);
    }
    let bundle = blob::decompress(frame)?;
    check(&bundle)?;
    Ok(bundle)
}

fn check(bundle: &Bundle) -> Result<(), Refusal> {
    let Bundle { names, shards, facts, .. } = bundle;
    facts.check(names.len())?;
    if names.iter().collect::<FxHashSet<_>>().len() < names.len() {
        return Err(Refusal::Damaged("it repeats a test".into()));
    }
    if !privacy::is_confined(facts) {
        return Err(Refusal::Damaged("it names something outside the project".into()));
    }
    if bundle.latest() > Some(microseconds(SystemTime::now() + CLOCK_TOLERANCE)) {
        return Err(Refusal::Future);
    }
    let lengths = shards.iter().map(|shard| blob::inflated_length(&shard.outcomes));
    if lengths.sum::<Result<u64, _>>()? > LARGEST_RUNS {
        return Err(Refusal::TooLarge);
    }
    Ok(shards.iter().try_for_each(|it| outcomes::decode(&it.outcomes, names.len()).map(drop))?)
}

fn microseconds(time: SystemTime) -> i64 {
    time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_micros() as i64)
}

#[cfg(test)]
mod tests;
