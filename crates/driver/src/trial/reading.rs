//! What the copy's recorded coverage says of a patch.

use anyhow::Result;
use firstfail_core::{ChangedLine, Edit, LineKind, Suite};
use firstfail_runners::ListedTest;
use firstfail_store::Tree;
use firstfail_store::fingerprint::{Diff, Hunk, line_hashes};

use super::workshop::Contents;
use crate::Project;
use crate::git::Comparison;
use crate::knowledge::Knowledge;

fn knowledge(project: &Project, comparison: &Comparison) -> Result<Knowledge> {
    let store = project.open_store()?;
    let tree = Tree::scan(project.root(), &store.known_files()?)?;
    Ok(Knowledge::new(project, store.recall(None, None)?, &tree, Some(comparison)))
}

fn nothing() -> Comparison {
    Comparison { against: String::new(), files: Vec::new() }
}

/// `tests` with their coverage. The copy must be unpatched.
pub fn suite(project: &Project, tests: &[ListedTest]) -> Result<Suite> {
    let suite = knowledge(project, &nothing())?.view(tests).suite;
    Ok(Suite { changes: Vec::new(), experience: None, ..suite })
}

/// Those of `tests` that `run --affected` would run on the patched copy.
pub fn affected(project: &Project, tests: &[ListedTest]) -> Result<Vec<String>> {
    let knowledge = knowledge(project, &nothing())?;
    let standings = knowledge.standings(&knowledge.view(tests), true).tests;
    let affected = tests.iter().zip(standings).filter(|(_, standing)| standing.is_affected);
    Ok(affected.map(|(test, _)| test.id.clone()).collect())
}

/// The edits of some patches, in the lines of the unpatched copy.
pub fn edits(project: &Project, tests: &[ListedTest], patches: &[&Contents]) -> Result<Vec<Edit>> {
    let files = patches.iter().copied().flatten();
    let files =
        files.map(|(path, bytes)| (path.clone(), bytes.as_deref().map(line_hashes))).collect();
    let comparison = Comparison { files, ..nothing() };
    // Seen backwards, a patch is a change that led to today's lines. That gives the names that it
    // touches and the lines that use them, just as `run` would have them.
    let mut edits = knowledge(project, &comparison)?.view(tests).change().edits.clone();
    for edit in &mut edits {
        edit.lines.retain(|line| line.kind == LineKind::Dependent);
    }
    for (path, new) in &comparison.files {
        let old = std::fs::read(project.root().join(path)).ok().map(|old| line_hashes(&old));
        let diff = old.zip(new.as_ref()).map(|(old, new)| Diff::between(&old, new));
        let lines = diff.iter().flat_map(|diff| &diff.hunks).flat_map(old_lines).collect();
        edits.push(Edit { file: path.clone(), lines, ..Edit::default() });
    }
    edits.sort_by(|a, b| a.file.cmp(&b.file));
    let merged = edits.chunk_by(|a, b| a.file == b.file).map(|parts| {
        let mut edit = Edit { file: parts[0].file.clone(), ..Edit::default() };
        edit.lines = sorted(parts.iter().flat_map(|part| part.lines.iter().copied()));
        edit.names = sorted(parts.iter().flat_map(|part| part.names.iter().cloned()));
        edit
    });
    // What the tests leave behind in the copy is no part of a patch.
    let is_patched = |edit: &Edit| comparison.files.iter().any(|(path, _)| *path == edit.file);
    Ok(merged.filter(|edit| !edit.lines.is_empty() || is_patched(edit)).collect())
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    std::collections::BTreeSet::from_iter(items).into_iter().collect()
}

fn old_lines(Hunk { old, new }: &Hunk) -> impl Iterator<Item = ChangedLine> {
    let (lines, kind) = match (old.len(), new.len()) {
        (0, _) => (old.start - 1..old.start, LineKind::InsertedAfter),
        (_, 0) => (old.clone(), LineKind::Deleted),
        _ => (old.clone(), LineKind::Modified),
    };
    lines.map(move |line| ChangedLine { line, kind })
}
