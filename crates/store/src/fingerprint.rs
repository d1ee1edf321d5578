//! Hashes of files and lines, and what they tell of an edit without the old text.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};
use xxhash_rust::xxh3::xxh3_64;

/// Past this, a diff settles for larger hunks.
const DIFF_PATIENCE: Duration = Duration::from_secs(2);

/// A hash of a file's contents.
pub type Digest = i64;

/// The digest of `bytes`.
pub fn digest(bytes: &[u8]) -> Digest {
    xxh3_64(bytes) as Digest
}

/// The lines of a text, without their endings.
pub fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').map(|line| {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        line.strip_suffix(b"\r").unwrap_or(line)
    })
}

/// One hash for each line. Line endings do not count, so a store can move between systems.
pub fn line_hashes(text: &[u8]) -> Vec<u32> {
    lines(text).map(|line| xxh3_64(line) as u32).collect()
}

/// Old lines that gave way to new ones. Lines count from 1; an empty range lies before its start.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    /// Empty for an insertion.
    pub old: Range<u32>,
    /// Empty for a deletion.
    pub new: Range<u32>,
}

/// How one version of a file became another.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Diff {
    /// In order.
    pub hunks: Vec<Hunk>,
}

/// Where an old line is now.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    /// In the new version.
    pub line: u32,
    /// 0 if that line is this one or its rewrite; else this is the nth old line folded into it.
    pub folded: u32,
}

impl Diff {
    /// Compares two versions by their line hashes.
    pub fn between(old: &[u32], new: &[u32]) -> Self {
        let deadline = Some(Instant::now() + DIFF_PATIENCE);
        let (mut old_line, mut new_line) = (1, 1);
        let mut hunks: Vec<Hunk> = Vec::new();
        for operation in
            similar::capture_diff_slices_deadline(Algorithm::Patience, old, new, deadline)
        {
            let old = old_line..old_line + operation.old_range().len() as u32;
            let new = new_line..new_line + operation.new_range().len() as u32;
            (old_line, new_line) = (old.end, new.end);
            if operation.tag() != DiffTag::Equal {
                hunks.push(Hunk { old, new });
            }
        }
        Self { hunks }
    }

    /// Where an old line is now, unless it was rewritten or removed.
    pub fn unchanged(&self, old_line: u32) -> Option<u32> {
        let next = self.hunks.get(self.hunks.partition_point(|hunk| hunk.old.end <= old_line));
        next.is_none_or(|hunk| old_line < hunk.old.start).then(|| self.place(old_line).line)
    }

    /// Carries an old line forward. Rewritten lines pair off with their replacements in order.
    pub fn place(&self, old_line: u32) -> Place {
        let before = self.hunks.partition_point(|hunk| hunk.old.start <= old_line);
        let Some(Hunk { old, new }) = before.checked_sub(1).map(|last| &self.hunks[last]) else {
            return Place { line: old_line, folded: 0 };
        };
        if old_line >= old.end {
            return Place { line: new.end.saturating_add(old_line - old.end), folded: 0 };
        }
        let paired = new.start + (old_line - old.start);
        if paired < new.end {
            Place { line: paired, folded: 0 }
        } else {
            Place { line: new.end.saturating_sub(1).max(new.start), folded: paired - new.end + 1 }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn line_endings_do_not_count() {
        assert_eq!(line_hashes(b"a\r\nb\r\n"), line_hashes(b"a\nb"));
        assert_ne!(line_hashes(b"a\nb"), line_hashes(b"a\n b"));
    }

    #[test]
    fn deleted_lines_stay_apart_from_the_line_that_follows_them() {
        let diff = Diff::between(&[1, 2, 3, 4], &[1, 4]);
        let places: Vec<_> =
            (1..=4).map(|line| diff.place(line)).map(|p| (p.line, p.folded)).collect();
        assert_eq!(places, [(1, 0), (2, 1), (2, 2), (2, 0)]);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn hunks_rebuild_the_new_version_and_other_lines_keep_their_text(
            old in prop::collection::vec(0..6u32, 0..25),
            new in prop::collection::vec(0..6u32, 0..25),
        ) {
            let diff = Diff::between(&old, &new);
            let indexes = |lines: &Range<u32>| lines.start as usize - 1..lines.end as usize - 1;
            let mut rebuilt = old.clone();
            for hunk in diff.hunks.iter().rev() {
                rebuilt.splice(indexes(&hunk.old), new[indexes(&hunk.new)].iter().copied());
            }
            prop_assert_eq!(&rebuilt, &new);
            for line in (1..=old.len() as u32).filter(|line| !diff.hunks.iter().any(|h| h.old.contains(line))) {
                prop_assert_eq!(new[diff.place(line).line as usize - 1], old[line as usize - 1]);
                prop_assert_eq!(diff.unchanged(line), Some(diff.place(line).line));
            }
            for line in diff.hunks.iter().flat_map(|hunk| hunk.old.clone()) {
                prop_assert_eq!(diff.unchanged(line), None);
            }
        }
    }
}
