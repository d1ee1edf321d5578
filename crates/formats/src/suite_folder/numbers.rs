//! A shortcut for the usual large coverage file: plain numbers, single spaces and line ends.
//!
//! It reports no errors. At anything else it gives up, and the file is read line by line.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use firstfail_core::{Rows, make_set};
use rayon::prelude::*;

use crate::text::LONGEST_LINE;

/// Small enough for a core's own cache.
const BLOCK: u64 = 256 << 10;
const BLOCKS_AT_ONCE: usize = 8;
/// With its space; few in a large file are shorter.
const BYTES_A_NUMBER: u64 = 4;
/// Lets the last number of a block be read as a whole word too.
const PADDING: [u8; 8] = [b'\n'; 8];

/// Each line's numbers, ascending, if there are at most `most_lines`.
pub(super) fn read(path: &Path, most_lines: usize) -> Option<Rows> {
    let mut blocks = Blocks { file: File::open(path).ok()?, rest: Vec::new() };
    let expected = blocks.file.metadata().ok()?.len() / BYTES_A_NUMBER;
    let mut all = Rows::with_capacity(expected as usize);
    let (mut parsed, mut texts) = (Vec::new(), Vec::<Vec<u8>>::new());
    loop {
        let (next, rows) = rayon::join(
            || {
                parsed.iter().for_each(|rows| all.append(rows));
                blocks.next_few()
            },
            || texts.par_iter().map(|text| parse(text)).collect::<Option<Vec<Rows>>>(),
        );
        (texts, parsed) = (next.filter(|_| all.len() <= most_lines)?, rows?);
        if texts.is_empty() && parsed.is_empty() {
            return Some(all);
        }
    }
}

struct Blocks {
    file: File,
    /// The start of a line that the last block cut off.
    rest: Vec<u8>,
}

impl Blocks {
    /// Whole lines, padded; none at the end of the file.
    fn next_few(&mut self) -> Option<Vec<Vec<u8>>> {
        let mut blocks = Vec::new();
        while blocks.len() < BLOCKS_AT_ONCE {
            let mut text = std::mem::take(&mut self.rest);
            let start = text.len();
            text.reserve(BLOCK as usize + PADDING.len());
            match (&self.file).take(BLOCK).read_to_end(&mut text).ok()? {
                0 if text.is_empty() => break,
                0 => text.push(b'\n'),
                _ if text.len() > LONGEST_LINE => return None,
                _ => {}
            }
            let Some(end) = memchr::memrchr(b'\n', &text[start..]) else {
                self.rest = text;
                continue;
            };
            self.rest = text.split_off(start + end + 1);
            text.extend(PADDING);
            blocks.push(text);
        }
        Some(blocks)
    }
}

fn parse(text: &[u8]) -> Option<Rows> {
    let (mut rows, mut row, mut at) = (Rows::default(), Vec::new(), 0);
    while at < text.len() - PADDING.len() {
        let (number, digits) = leading_number(*text[at..].first_chunk()?);
        // `07` is another name than `7`.
        if digits > 1 && text[at] == b'0' {
            return None;
        }
        if digits > 0 {
            row.push(number);
        }
        at += digits + 1;
        match text[at - 1] {
            b' ' => {}
            b'\r' if text[at] == b'\n' => {}
            b'\n' => {
                // A line with repeats may be one of a matrix of 0s and 1s.
                let listed = row.len();
                make_set(&mut row);
                (row.len() == listed).then(|| rows.push(row.drain(..)))?;
            }
            _ => return None,
        }
    }
    Some(rows)
}

/// The number that `bytes` start with, and its digits, worked out for all bytes at once.
fn leading_number(bytes: [u8; 8]) -> (u32, usize) {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let values = u64::from_le_bytes(bytes) ^ (EACH * u64::from(b'0'));
    // A byte's top bit is set here if it is above 9.
    let others = (values.wrapping_add(EACH * 0x76) | values) & (EACH * 0x80);
    let digits = others.trailing_zeros() / 8;
    let values = values.unbounded_shl(64 - 8 * digits);
    let pairs = values.wrapping_mul(10).wrapping_add(values >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100).wrapping_add(pairs >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000).wrapping_add(fours >> 32) as u32, digits as usize)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn read_text(text: &str) -> Option<Rows> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        read(file.path(), usize::MAX)
    }

    fn naively(text: &str) -> Option<Rows> {
        let number = |word: &str| {
            word.parse().ok().filter(|it: &u32| it.to_string() == word && word.len() < 9)
        };
        let row = |line: &str| {
            let mut row: Vec<u32> = line
                .split(' ')
                .filter(|word| !word.is_empty())
                .map(number)
                .collect::<Option<_>>()?;
            row.sort_unstable();
            row.is_sorted_by(|a, b| a < b).then_some(row)
        };
        let ended = if text.is_empty() || text.ends_with('\n') {
            text.to_owned()
        } else {
            format!("{text}\n")
        };
        ended.lines().map(row).collect()
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn it_reads_what_a_naive_parser_does(text in "([1-9][0-9]{0,7}[ \n]|0 |\r\n| ){0,12}([0-9]{1,9}|[/:é\t\r]1)?") {
            prop_assert_eq!(read_text(&text), naively(&text));
        }
    }

    #[test]
    fn lines_stay_whole_and_in_order_across_blocks() {
        let line = |length: u32| {
            (0..length).map(|unit| format!("{} ", 99 * unit)).collect::<String>() + "\n"
        };
        let text: String = (0..700).chain([90_000, 3]).map(line).cycle().take(1404).collect();
        assert!(text.len() as u64 > BLOCK * BLOCKS_AT_ONCE as u64);
        assert!(read_text(&text).is_some_and(|rows| Some(rows) == naively(&text)));
    }
}
