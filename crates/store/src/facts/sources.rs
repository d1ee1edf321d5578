//! Fingerprints: versions of files, and the states of the project that are made of them.

use std::collections::BTreeMap;

use firstfail_core::make_set;
use serde::{Deserialize, Serialize};

use crate::blob;
use crate::fingerprint::Digest;
use crate::index::Index;
use crate::parts::Part;

/// Stands for a digest that stayed on the machine which took it.
const WITHHELD: Digest = 0;
/// Leaves room to count past the last line.
const LAST_LINE: u32 = 1 << 30;

/// A file's functions, each with its executable lines; top-level code has an empty name.
pub type Outline = Vec<(String, Vec<u32>)>;

/// The union of outlines of one file, as different binaries and interpreters find different lines
/// executable. Where they disagree on a line's function, the last has its way.
pub fn merge_outlines<'a>(outlines: impl IntoIterator<Item = &'a Outline>) -> Outline {
    let owners: BTreeMap<u32, &str> = (outlines.into_iter().flatten())
        .flat_map(|(name, lines)| lines.iter().map(move |&line| (line, name.as_str())))
        .collect();
    let mut functions: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
    for (&line, name) in owners.range(..LAST_LINE) {
        functions.entry(name).or_default().push(line);
    }
    functions.into_iter().map(|(name, lines)| (name.to_owned(), lines)).collect()
}

/// The contents of a file, as far as hashes tell.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FileVersion {
    /// Relative to the project's root.
    pub path: String,
    /// Of the whole file.
    pub digest: Digest,
    /// Only for source files that tests ran.
    #[serde(with = "blob::hashes")]
    pub line_hashes: Option<Vec<u32>>,
    /// Empty unless coverage was recorded on this version.
    pub outline: Outline,
    /// A test ran or read it.
    pub is_used: bool,
    /// A run wrote it, and no test needs it.
    pub is_by_product: bool,
    /// Git ignored it when it was last seen.
    pub is_ignored: bool,
}

impl FileVersion {
    /// Whether it came from another machine without any word of its contents.
    pub fn is_withheld(&self) -> bool {
        self.digest == WITHHELD
    }

    /// Forgets all that was derived from its contents.
    pub(crate) fn withhold(&mut self) {
        (self.digest, self.line_hashes, self.outline) = (WITHHELD, None, Outline::new());
    }

    /// Takes in what another machine knows of the same contents.
    pub(super) fn absorb(&mut self, other: &Self) {
        if self.line_hashes.is_none() {
            self.line_hashes.clone_from(&other.line_hashes);
        }
        if self.outline != other.outline {
            self.outline = merge_outlines([&other.outline, &self.outline]);
        }
        self.is_used |= other.is_used;
        self.is_by_product |= other.is_by_product;
    }
}

/// A state of the whole project.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Snapshot {
    /// One for each file, ascending.
    #[serde(with = "blob::gaps")]
    pub versions: Vec<u32>,
}

/// Versions and snapshots by number, each distinct one once.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Sources {
    pub versions: Vec<FileVersion>,
    pub snapshots: Vec<Snapshot>,
    #[serde(skip)]
    version_index: Index,
    #[serde(skip)]
    snapshot_index: Index,
}

impl Part for Sources {
    const NAME: &str = "sources";
}

impl Sources {
    pub fn new(versions: Vec<FileVersion>, snapshots: Vec<Snapshot>) -> Self {
        Self { versions, snapshots, ..Self::default() }
    }

    /// The number of a version, which is added if it is new.
    pub fn add_version(&mut self, path: &str, digest: Digest) -> (u32, &mut FileVersion) {
        let versions = &mut self.versions;
        let key = |at: u32| (versions[at as usize].path.as_str(), versions[at as usize].digest);
        let number =
            self.version_index.find((path, digest), versions.len(), key).unwrap_or_else(|| {
                versions.push(FileVersion {
                    path: path.to_owned(),
                    digest,
                    ..FileVersion::default()
                });
                versions.len() as u32 - 1
            });
        (number, &mut versions[number as usize])
    }

    /// The same for a snapshot.
    pub fn add_snapshot(&mut self, mut versions: Vec<u32>) -> u32 {
        make_set(&mut versions);
        let snapshots = &mut self.snapshots;
        let key = |at: u32| &snapshots[at as usize].versions;
        self.snapshot_index.find(&versions, snapshots.len(), key).unwrap_or_else(|| {
            snapshots.push(Snapshot { versions });
            snapshots.len() as u32 - 1
        })
    }

    pub(super) fn is_whole(&self) -> bool {
        let members = self.snapshots.iter().flat_map(|snapshot| &snapshot.versions);
        let functions = self.versions.iter().flat_map(|version| &version.outline);
        members.copied().all(|version| (version as usize) < self.versions.len())
            && functions.flat_map(|(_, lines)| lines).all(|&line| line < LAST_LINE)
    }
}
