//! Lists packed into one SQLite value. Part of the stored format: see `schema.rs`.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Result, StoreError};

fn damaged(error: impl std::fmt::Display) -> StoreError {
    StoreError::Damaged(error.to_string())
}

pub fn pack<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
    postcard::to_stdvec(value).expect("lists of numbers and text always serialize")
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(damaged)
}

pub fn compress<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>> {
    Ok(zstd::bulk::compress(&pack(value), zstd::DEFAULT_COMPRESSION_LEVEL)?)
}

pub fn decompress<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    unpack(&zstd::decode_all(bytes).map_err(damaged)?)
}

/// Gaps between neighbours: in an ascending list most take one byte.
pub fn to_gaps(values: impl IntoIterator<Item = u32>) -> Vec<u32> {
    let gap = |last: &mut u32, value: u32| Some(value.wrapping_sub(std::mem::replace(last, value)));
    values.into_iter().scan(0, gap).collect()
}

pub fn from_gaps(mut gaps: Vec<u32>) -> Vec<u32> {
    for index in 1..gaps.len() {
        gaps[index] = gaps[index].wrapping_add(gaps[index - 1]);
    }
    gaps
}

pub fn pack_ascending(values: &[u32]) -> Vec<u8> {
    pack(&to_gaps(values.iter().copied()))
}

pub fn unpack_ascending(bytes: &[u8]) -> Result<Vec<u32>> {
    unpack(bytes).map(from_gaps)
}
