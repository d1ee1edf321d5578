//! How the working tree differs from each state of the project that tests last passed on.

use std::collections::{BTreeMap, BTreeSet};

use firstfail_core::{ChangedLine, LineKind};
use firstfail_formats::settings;
use firstfail_store::fingerprint::{Diff, Hunk, line_hashes};
use firstfail_store::{FileVersion, Memory, Tree};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::git::Comparison;

/// Larger files are data, whatever they are called.
const LARGEST_SOURCE: usize = 4 << 20;

/// What the working tree is compared with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Baseline {
    Snapshot(u32),
    Git,
}

/// How one file differs from one older version.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileChange {
    pub path: String,
    /// Empty if only the whole file is known to differ.
    pub hunks: Vec<Hunk>,
    /// It was added or removed, which code can notice without reading it.
    pub came_or_went: bool,
}

impl FileChange {
    /// In today's numbering. A deletion lies at the line that now follows it.
    pub fn lines(&self) -> impl Iterator<Item = ChangedLine> {
        self.hunks.iter().flat_map(|Hunk { old, new }| {
            let (lines, kind) = match (old.len(), new.len()) {
                (0, _) => (new.start - 1..new.start, LineKind::InsertedAfter),
                (_, 0) => (new.start..new.start + 1, LineKind::Deleted),
                _ => (new.clone(), LineKind::Modified),
            };
            lines.map(move |line| ChangedLine { line, kind })
        })
    }
}

/// Every change that some test has yet to pass on.
#[derive(Debug, Default)]
pub struct Changes {
    pub files: Vec<FileChange>,
    /// Positions in `files`.
    pub since: BTreeMap<Baseline, Vec<usize>>,
    /// Files that cannot be compared, as their digests stayed on another machine.
    pub withheld: BTreeMap<Baseline, Vec<String>>,
}

impl Changes {
    pub fn new(memory: &Memory, tree: &Tree, git: Option<&Comparison>) -> Self {
        let passed = memory.tests.iter().filter_map(|test| test.state.as_ref()?.passed_on);
        let last =
            memory.configuration.as_ref().and_then(|configuration| configuration.last_snapshot);
        let now: Vec<_> = memory.versions.iter().map(|it| tree.digest(&it.path)).collect();

        let mut changes = Self::default();
        let mut seen: FxHashMap<(&str, Option<u32>), Option<usize>> = FxHashMap::default();
        let mut snapshots = BTreeSet::new();
        snapshots.extend(passed.chain(last));
        for id in snapshots {
            let (baseline, members) =
                (Baseline::Snapshot(id), &memory.snapshots[id as usize].versions);
            let version = |number: u32| &memory.versions[number as usize];
            let mut differing = Vec::new();
            for &number in members {
                let (old, now) = (version(number), now[number as usize]);
                if old.is_withheld() {
                    changes.withheld.entry(baseline).or_default().push(old.path.clone());
                } else if now.map_or(!old.is_by_product || old.is_used, |now| now != old.digest) {
                    differing.push((old.path.as_str(), Some(number)));
                }
            }
            let remaining = members.iter().filter(|&&number| now[number as usize].is_some());
            if remaining.count() != tree.digests().len() {
                differing.extend(
                    added(members.iter().map(|&it| version(it)), tree).map(|it| (it, None)),
                );
            }
            let add = |(path, old): (_, Option<u32>)| {
                let lines = old.and_then(|old| version(old).line_hashes.as_deref());
                *seen
                    .entry((path, old))
                    .or_insert_with(|| changes.add(path, old.is_some(), lines, tree))
            };
            let files = differing.into_iter().filter_map(add).collect();
            changes.since.insert(baseline, files);
        }
        if let Some(git) = git {
            // Untracked files that the scan passes over, such as an environment, are not changes.
            let files =
                git.files.iter().filter(|(path, old)| old.is_some() || tree.digest(path).is_some());
            let files = files
                .filter_map(|(path, old)| changes.add(path, old.is_some(), old.as_deref(), tree))
                .collect();
            changes.since.insert(Baseline::Git, files);
        }
        changes
    }

    /// `None` for our own settings, which no test depends on.
    fn add(
        &mut self,
        path: &str,
        existed: bool,
        old_lines: Option<&[u32]>,
        tree: &Tree,
    ) -> Option<usize> {
        if path == settings::FILE_NAME {
            return None;
        }
        let is_source = |text: &[u8]| text.len() <= LARGEST_SOURCE && !text.contains(&0);
        let diff = old_lines.and_then(|old| {
            Some(Diff::between(old, &line_hashes(&tree.text(path).filter(|text| is_source(text))?)))
        });
        let came_or_went = !existed || tree.digest(path).is_none();
        self.files.push(FileChange {
            path: path.to_owned(),
            hunks: diff.unwrap_or_default().hunks,
            came_or_went,
        });
        Some(self.files.len() - 1)
    }

    pub fn since(&self, baseline: Baseline) -> impl Iterator<Item = &FileChange> {
        self.since.get(&baseline).into_iter().flatten().map(|&file| &self.files[file])
    }
}

/// The paths that a snapshot of these `versions` lacks.
fn added<'a>(
    versions: impl Iterator<Item = &'a FileVersion>,
    tree: &'a Tree,
) -> impl Iterator<Item = &'a str> {
    let old: FxHashSet<&str> = versions.map(|version| version.path.as_str()).collect();
    tree.digests().map(|(path, _)| path).filter(move |path| !old.contains(path))
}
