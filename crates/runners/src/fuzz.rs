//! Input for the property tests of our parsers: real samples, damaged. `PROPTEST_CASES` sets how much.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::words::Words;
use crate::{TestCommand, TestResult};

const ODD_NUMBERS: &[&str] = &["", "0", "1", "-1", "inf", "NaN", "1e300", "99999999999999999999"];

pub fn config() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// `sample` with a few numbers, or stretches of any length, replaced by something else.
pub fn bytes(sample: &'static str) -> impl Strategy<Value = Vec<u8>> {
    let own = (0..sample.len(), 1..40usize)
        .prop_map(|(start, length)| sample.bytes().skip(start).take(length).collect());
    let text = vec(any::<char>(), 0..4).prop_map(|text| String::from_iter(text).into_bytes());
    let number = select(ODD_NUMBERS).prop_map(Vec::from);
    let length = prop_oneof![Just(0), 0..4usize, 0..=sample.len()];
    let edit = prop_oneof![
        3 => (length.prop_map(Some), prop_oneof![own, text, vec(any::<u8>(), 0..4)]),
        1 => (Just(None), number),
    ];
    vec((any::<Index>(), edit), 0..8).prop_map(move |edits| {
        let mut bytes = Vec::from(sample);
        for (place, (length, new)) in edits {
            let mut start = place.index(bytes.len() + 1);
            let length = length.unwrap_or_else(|| {
                start += bytes[start..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
                bytes[start..].iter().take_while(|byte| b"0123456789.".contains(byte)).count()
            });
            bytes.splice(start..bytes.len().min(start + length), new);
        }
        bytes
    })
}

pub fn text(sample: &'static str) -> impl Strategy<Value = String> {
    bytes(sample).prop_map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// `start`, and then words of `sample` in any order, some of them damaged.
pub fn command(start: &'static str, sample: &'static str) -> impl Strategy<Value = TestCommand> {
    let word = select(sample.split(' ').collect::<Vec<_>>());
    // No system passes a NUL in an argument.
    let damaged = word.clone().prop_flat_map(text).prop_map(|word| word.replace('\0', ""));
    let word = prop_oneof![4 => word.prop_map(String::from), 1 => damaged];
    vec(word, 0..8).prop_map(move |words| TestCommand::of(&Words::of(start).with(words)))
}

/// Whether the driver can do sums with its time, and set a clock by it.
pub fn is_sound(result: &TestResult) -> bool {
    (0.0..1e9).contains(&result.seconds)
}

impl Words {
    pub fn of(line: &str) -> Self {
        Self::default().with(line.split_whitespace())
    }
}

impl TestCommand {
    pub(crate) fn of(words: &Words) -> Self {
        Self::new(&words.0, ".".as_ref(), ".".as_ref()).unwrap()
    }
}
