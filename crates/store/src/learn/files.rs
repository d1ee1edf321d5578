//! Turning a tree and its footprints into fingerprints and line sets.

use firstfail_core::make_set;
use rustc_hash::FxHashMap;

use super::Footprint;
use crate::facts::{LineSets, Sources, merge_outlines};
use crate::fingerprint::{Diff, line_hashes};
use crate::{Outline, Tree};

/// The stored form of one tree.
pub struct Files<'a> {
    sources: &'a mut Sources,
    line_sets: &'a mut LineSets,
    pub snapshot: u32,
    versions: FxHashMap<&'a str, u32>,
    /// The versions whose lines can be trusted, as they were not edited during the run, each with
    /// the lines at which another function starts.
    outlined: FxHashMap<u32, Vec<u32>>,
    /// By older version of a source file.
    successors: Vec<Option<Successor>>,
    /// Older line sets, and what they came to.
    carried: FxHashMap<u32, u32>,
}

/// Today's version of a file, as seen from an older one.
struct Successor {
    version: u32,
    diff: Diff,
    /// Ascending.
    executable: Vec<u32>,
}

impl<'a> Files<'a> {
    pub fn save(
        (sources, line_sets): (&'a mut Sources, &'a mut LineSets),
        tree: &'a Tree,
        outlines: &FxHashMap<String, Outline>,
    ) -> Self {
        let (mut versions, mut outlined) = (FxHashMap::default(), FxHashMap::default());
        for (path, file) in &tree.files {
            let (number, version) = sources.add_version(path, file.digest);
            versions.insert(path.as_str(), number);
            version.is_ignored = file.is_ignored;
            version.is_by_product |= file.rewritten;
            // Tests that pass now will later be compared with this version, recorded or not.
            let outline = outlines.get(path);
            let is_source = outline.is_some() || file.text.is_some();
            if is_source && version.line_hashes.is_none() {
                version.line_hashes = tree.text(path).map(|text| line_hashes(&text));
            }
            version.is_used |= version.line_hashes.is_some();
            if let Some(outline) = outline.filter(|_| tree.is_unedited(path)) {
                if version.outline != *outline {
                    version.outline = merge_outlines([outline]);
                }
                outlined.insert(number, borders(&version.outline));
            }
        }
        let snapshot = sources.add_snapshot(versions.values().copied().collect());
        let successor = |old: &crate::FileVersion| {
            let version = *versions.get(old.path.as_str())?;
            let new = &sources.versions[version as usize];
            if new.digest == old.digest || new.outline.is_empty() || old.outline.is_empty() {
                return None;
            }
            let diff = Diff::between(old.line_hashes.as_ref()?, new.line_hashes.as_ref()?);
            let mut executable = new.outline.iter().flat_map(|it| &it.1).copied().collect();
            make_set(&mut executable);
            Some(Successor { version, diff, executable })
        };
        let successors = sources.versions.iter().map(successor).collect();
        let carried = FxHashMap::default();
        Self { sources, line_sets, snapshot, versions, outlined, successors, carried }
    }

    /// The numbers of a footprint's line sets, one for each stretch of a function: far more tests
    /// share a way through a function than through a file. A source file whose lines cannot be
    /// trusted counts as read, so that any change to it reaches the test.
    pub fn line_sets(&mut self, footprint: &Footprint) -> Vec<u32> {
        let mut sets = Vec::new();
        for (path, lines) in footprint {
            let Some(&version) = self.versions.get(path.as_str()) else { continue };
            self.sources.versions[version as usize].is_used = true;
            let Some(borders) = self.outlined.get(&version).filter(|_| !lines.is_empty()) else {
                sets.push(self.line_sets.add(version, []));
                continue;
            };
            let mut rest = &lines[..];
            while let Some(&first) = rest.first() {
                let end = borders.get(borders.partition_point(|&border| border <= first));
                let stretch;
                (stretch, rest) =
                    rest.split_at(rest.partition_point(|line| end.is_none_or(|end| line < end)));
                sets.push(self.line_sets.add(version, stretch.iter().copied()));
            }
        }
        sets
    }

    /// Moves line sets whose lines are all still there to today's version of their file. Otherwise
    /// every edit would leave one more version to keep, and to compare when planning.
    pub fn carry_forward(&mut self, sets: &mut [u32]) {
        for set in sets {
            let old = self.line_sets.get(*set);
            let Some(Successor { version, diff, executable }) =
                &self.successors[old.version as usize]
            else {
                continue;
            };
            if let Some(&known) = self.carried.get(set) {
                *set = known;
                continue;
            }
            let carry =
                |line| diff.unchanged(line).filter(|it| executable.binary_search(it).is_ok());
            let lines: Option<Vec<u32>> = old.lines().map(carry).collect();
            let new = lines.map_or(*set, |lines| self.line_sets.add(*version, lines));
            self.carried.insert(std::mem::replace(set, new), new);
        }
    }
}

/// The lines that belong to another function than the executable line before them, ascending.
fn borders(outline: &Outline) -> Vec<u32> {
    let owned = outline.iter().enumerate();
    let mut lines: Vec<(u32, usize)> = owned
        .flat_map(|(owner, (_, lines))| lines.iter().map(move |&line| (line, owner)))
        .collect();
    lines.sort_unstable();
    lines.chunk_by(|a, b| a.1 == b.1).skip(1).map(|stretch| stretch[0].0).collect()
}
