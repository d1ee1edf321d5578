//! The parts that coverage is made of, each shared by all the tests that ran just those lines.

use serde::{Deserialize, Serialize};

use crate::blob;
use crate::index::Index;
use crate::parts::Part;

/// Lines of one version of one file, usually within one function.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct LineSet<'a> {
    /// The version.
    pub version: u32,
    /// See [`blob::gaps`].
    packed: &'a [u8],
}

impl LineSet<'_> {
    /// Whether the file was read rather than run, so that there are no lines.
    pub fn is_read(self) -> bool {
        self.packed.is_empty()
    }

    /// Ascending.
    #[inline]
    pub fn lines(self) -> impl Iterator<Item = u32> {
        blob::gaps::decode(self.packed)
            .filter_map(|(line, is_complete)| is_complete.then_some(line))
    }
}

/// Line sets by number. They stay packed, so that millions load as fast as they can be copied.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct LineSets {
    #[serde(with = "blob::gaps")]
    versions: Vec<u32>,
    #[serde(with = "blob::gaps")]
    ends: Vec<u32>,
    #[serde(with = "blob::bytes")]
    packed: Vec<u8>,
    #[serde(skip)]
    index: Index,
}

impl Part for LineSets {
    const NAME: &str = "line sets";
}

impl LineSets {
    /// One of them.
    #[inline]
    pub fn get(&self, set: u32) -> LineSet<'_> {
        let start = set.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        let packed = &self.packed[start as usize..self.ends[set as usize] as usize];
        LineSet { version: self.versions[set as usize], packed }
    }

    /// All of them, by number.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = LineSet<'_>> {
        (0..self.versions.len() as u32).map(|set| self.get(set))
    }

    pub(crate) fn count(&self) -> usize {
        self.versions.len()
    }

    /// The number of the set of these ascending `lines`, which is added if it is new.
    pub(crate) fn add(&mut self, version: u32, lines: impl IntoIterator<Item = u32>) -> u32 {
        self.add_copy(version, LineSet { version, packed: &blob::gaps::encode(lines) })
    }

    /// The same for the lines of `set`, in `version`.
    pub(crate) fn add_copy(&mut self, version: u32, set: LineSet) -> u32 {
        let (set, mut index) = (LineSet { version, ..set }, std::mem::take(&mut self.index));
        let found = index.find(set, self.count(), |number| self.get(number));
        self.index = index;
        found.unwrap_or_else(|| self.push(set))
    }

    /// Only the sets that are `kept`, in that order, with their versions looked up in `versions`.
    pub(super) fn renumbered(&self, kept: &[u32], versions: &[u32]) -> Self {
        let mut sets = Self::default();
        for set in kept.iter().map(|&set| self.get(set)) {
            sets.push(LineSet { version: versions[set.version as usize], ..set });
        }
        sets
    }

    pub(super) fn is_whole(&self, versions: usize) -> bool {
        self.versions.len() == self.ends.len()
            && self.versions.iter().all(|&version| (version as usize) < versions)
            && self.ends.is_sorted()
            && self.ends.last().map_or(0, |&end| end as usize) == self.packed.len()
    }

    fn push(&mut self, set: LineSet) -> u32 {
        self.versions.push(set.version);
        self.packed.extend(set.packed);
        self.ends.push(self.packed.len() as u32);
        self.versions.len() as u32 - 1
    }
}

#[test]
fn lines_come_back_as_they_went_in_and_are_kept_once() {
    let mut sets = LineSets::default();
    let lines = [1, 2, 129, 130, 20_000, u32::MAX];
    let numbers = [sets.add(7, lines), sets.add(7, []), sets.add(8, lines), sets.add(7, lines)];
    assert_eq!(numbers, [0, 1, 2, 0]);
    assert!(sets.get(2).lines().eq(lines) && sets.get(1).is_read());
}
