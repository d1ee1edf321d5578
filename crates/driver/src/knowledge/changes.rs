//! How the working tree differs from each state of the project that tests last passed on.

use std::collections::{BTreeMap, BTreeSet};

use firstfail_core::{ChangedLine, LineKind};
use firstfail_formats::settings;
use firstfail_store::fingerprint::{Diff, Digest, Hunk, line_hashes};
use firstfail_store::{Memory, Snapshot, Tree};
use rustc_hash::FxHashMap;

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
}

impl Changes {
    pub fn new(memory: &Memory, tree: &Tree, git: Option<&Comparison>) -> Self {
        let passed = memory.tests.iter().filter_map(|test| test.state.as_ref()?.passed_on);
        let last =
            memory.configuration.as_ref().and_then(|configuration| configuration.last_snapshot);
        let sources = memory.versions.values().filter_map(|version| {
            Some(((version.path.as_str(), version.digest), version.line_hashes.as_deref()?))
        });
        let sources: FxHashMap<(&str, Digest), &[u32]> = sources.collect();

        let mut changes = Self::default();
        let mut seen: FxHashMap<(&str, Option<Digest>), Option<usize>> = FxHashMap::default();
        for id in passed.chain(last).collect::<BTreeSet<u32>>() {
            let mut add = |(path, old)| {
                let lines = || sources.get(&(path, old?)).copied();
                *seen
                    .entry((path, old))
                    .or_insert_with(|| changes.add(path, old.is_some(), lines(), tree))
            };
            let files = differing(&memory.snapshots[&id], tree).filter_map(&mut add).collect();
            changes.since.insert(Baseline::Snapshot(id), files);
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

/// The paths that differ, each with its old digest.
fn differing<'a>(
    snapshot: &'a Snapshot,
    tree: &'a Tree,
) -> impl Iterator<Item = (&'a str, Option<Digest>)> {
    let changed = snapshot.iter().filter(|&(path, &old)| tree.digest(path) != Some(old));
    let added = tree.digests().filter(|(path, _)| !snapshot.contains_key(*path));
    changed
        .map(|(path, &old)| (path.as_str(), Some(old)))
        .chain(added.map(|(path, _)| (path, None)))
}
