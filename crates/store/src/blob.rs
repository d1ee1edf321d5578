//! Values packed into bytes. Part of the stored format: see `schema.rs`.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Result, StoreError};

/// Every run waits for this, and higher levels gain little on lists of numbers.
const LEVEL: i32 = 1;
/// More than any value of ours. A frame that claims as much is not believed.
const LARGEST: u64 = 4 << 30;

pub fn damaged(cause: impl std::fmt::Display) -> StoreError {
    StoreError::Damaged(cause.to_string())
}

pub fn pack<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
    postcard::to_vec(value).expect("lists of numbers and text always serialize")
}

pub fn unpack<'a, T: serde::Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(damaged)
}

pub fn deflate(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut compressor = zstd::bulk::Compressor::new(LEVEL)?;
    compressor.include_checksum(true)?;
    let mut frame = compressor.compress(bytes)?;
    frame.shrink_to_fit();
    Ok(frame)
}

/// The length that [`inflate`] would give, at most.
pub fn inflated_length(frame: &[u8]) -> Result<u64> {
    let length = zstd::zstd_safe::get_frame_content_size(frame).ok().flatten();
    length.filter(|&length| length < LARGEST).ok_or_else(|| damaged("a value has no length"))
}

pub fn inflate(frame: &[u8]) -> Result<Vec<u8>> {
    zstd::bulk::decompress(frame, inflated_length(frame)? as usize).map_err(damaged)
}

pub fn compress<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>> {
    deflate(&pack(value))
}

pub fn decompress<T: DeserializeOwned>(frame: &[u8]) -> Result<T> {
    unpack(&inflate(frame)?)
}

/// A list as the gaps between neighbours, in LEB128: in an ascending list most take one byte.
pub mod gaps {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn encode(values: impl IntoIterator<Item = u32>) -> Vec<u8> {
        let (mut bytes, mut last) = (Vec::new(), 0);
        for value in values {
            let mut gap = value.wrapping_sub(std::mem::replace(&mut last, value));
            while gap >= 0x80 {
                bytes.push(gap as u8 | 0x80);
                gap >>= 7;
            }
            bytes.push(gap as u8);
        }
        bytes
    }

    /// For each byte, the value so far, and whether it is complete.
    #[inline]
    pub fn decode(bytes: &[u8]) -> impl Iterator<Item = (u32, bool)> {
        let (mut value, mut shift) = (0_u32, 0_u32);
        bytes.iter().map(move |&byte| {
            value = value.wrapping_add(u32::from(byte & 0x7f).wrapping_shl(shift));
            shift = shift.wrapping_add(7).wrapping_mul(u32::from(byte >> 7));
            (value, byte < 0x80)
        })
    }

    pub fn serialize<S: Serializer>(values: &[u32], out: S) -> Result<S::Ok, S::Error> {
        out.serialize_bytes(&encode(values.iter().copied()))
    }

    /// Without branches, since where a gap ends cannot be predicted.
    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<u32>, D::Error> {
        let bytes = <&[u8]>::deserialize(input)?;
        let count = bytes.iter().filter(|&&byte| byte < 0x80).count();
        let (mut values, mut place) = (vec![0; count + 1], 0);
        for (value, is_complete) in decode(bytes) {
            values[place] = value;
            place += usize::from(is_complete);
        }
        values.truncate(count);
        Ok(values)
    }
}

/// Bytes copied in one piece, rather than one by one.
pub mod bytes {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], out: S) -> Result<S::Ok, S::Error> {
        out.serialize_bytes(bytes)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<u8>, D::Error> {
        <&[u8]>::deserialize(input).map(Vec::from)
    }
}

/// Hashes, at four little-endian bytes each.
pub mod hashes {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize)]
    struct Bytes(#[serde(with = "super::bytes")] Vec<u8>);

    pub fn serialize<S: Serializer>(hashes: &Option<Vec<u32>>, out: S) -> Result<S::Ok, S::Error> {
        let bytes = |hashes: &Vec<u32>| hashes.iter().flat_map(|hash| hash.to_le_bytes()).collect();
        hashes.as_ref().map(bytes).map(Bytes).serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Vec<u32>>, D::Error> {
        let hashes =
            |bytes: &[u8]| bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        Ok(Option::<&[u8]>::deserialize(input)?.map(hashes))
    }
}
