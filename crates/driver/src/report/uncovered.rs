//! Changed lines that no test covers.

use std::fs;
use std::path::Path;

use firstfail_core::{Change, ChangedLine, Edit, LineKind, Suite, risk};
use firstfail_store::{ChangedFile, fingerprint};
use rustc_hash::FxHashMap;
use serde::Serialize;

/// Changed lines of one function.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Uncovered {
    /// From the project's root.
    pub file: String,
    /// Empty for top-level code.
    pub function: String,
    /// Ascending. Empty for a whole file that no test is known to run or read.
    pub lines: Vec<u32>,
}

impl Uncovered {
    /// The parts of `change` that no test covers; `None` if the suite's coverage cannot tell.
    pub fn of(suite: &Suite, change: &Change) -> Option<Vec<Self>> {
        let entry = |risk::Gap { place, lines }: risk::Gap| Self {
            file: place.file.to_owned(),
            function: place.function.to_owned(),
            lines,
        };
        Some(risk::gaps(suite, change)?.into_iter().map(entry).collect())
    }
}

/// Sets a run's `changes` against the coverage that the run itself recorded, so that new code
/// with a new test is no gap. A file that was edited again counts by what is pending in it.
pub(super) fn since(root: &Path, suite: &Suite, changes: &[ChangedFile]) -> Option<Vec<Uncovered>> {
    let source = suite.source.as_ref()?;
    let mut executable: FxHashMap<&str, Vec<u32>> = FxHashMap::default();
    for unit in &source.units {
        let file = &source.files[source.functions[unit.function as usize].file as usize];
        executable.entry(file).or_default().push(unit.line);
    }
    executable.values_mut().for_each(firstfail_core::make_set);
    let lines_of = |path: &str| executable.get(path).map_or(&[][..], Vec::as_slice);
    let is_as_it_was = |file: &&ChangedFile| {
        fs::read(root.join(&file.path))
            .is_ok_and(|it| Some(fingerprint::digest(&it)) == file.digest)
    };
    let edit = |file: &ChangedFile| {
        let lines: Vec<u32> = match &file.lines {
            _ if file.is_new => lines_of(&file.path).to_vec(),
            // Lines that were only removed leave nothing to cover.
            Some(ranges) if ranges.iter().all(|range| range.is_empty()) => return None,
            ranges => ranges.iter().flatten().cloned().flatten().collect(),
        };
        let lines = lines.into_iter().map(|line| ChangedLine { line, kind: LineKind::Modified });
        Some(Edit { file: file.path.clone(), lines: lines.collect(), ..Edit::default() })
    };
    let kept: Vec<&ChangedFile> = changes.iter().filter(is_as_it_was).collect();
    let pending = suite.changes.iter().flat_map(|change| &change.edits).filter(|edit| {
        kept.binary_search_by(|file| file.path.cmp(&edit.file)).is_err()
            && root.join(&edit.file).exists()
    });
    let edits = kept.iter().copied().filter_map(edit).chain(pending.cloned()).collect();
    let mut gaps = Uncovered::of(suite, &Change { edits, ..Change::default() })?;
    for Uncovered { file, lines, .. } in &mut gaps {
        let is_code = |line: &u32| lines_of(file).binary_search(line).is_ok();
        // Blank lines and comments go with the code before them.
        if lines.iter().any(is_code) {
            lines.retain(is_code);
        }
    }
    Some(gaps)
}
