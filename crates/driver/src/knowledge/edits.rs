//! The pending change, as techniques see it.

use std::collections::{BTreeMap, BTreeSet};

use firstfail_core::{Change, ChangedLine, Edit, LineKind, TestIndex, make_set};
use firstfail_store::Tree;

use super::changes::{Baseline, Changes, FileChange};
use super::code::Code;
use super::site;
use super::text::Text;

const CHANGE_ID: &str = "pending";

/// What the source text adds to a [`FileChange`].
#[derive(Debug, Default)]
pub struct Reading {
    names: BTreeSet<String>,
    /// Lines elsewhere, by file number, that use what changed.
    dependents: BTreeSet<(u32, u32)>,
}

impl Reading {
    pub fn of(change: &FileChange, code: &Code, tree: &Tree) -> Self {
        let mut reading = Self::default();
        if change.hunks.is_empty() {
            return reading;
        }
        let file = code.file(&change.path);
        let unrecorded =
            file.is_none().then(|| Text::new(&tree.text(&change.path).unwrap_or_default()));
        let Some(text) = unrecorded.as_ref().or(file.map(|file| code.text(file))) else {
            return reading;
        };
        for hunk in &change.hunks {
            reading.names.extend(site::names(text, hunk).map(str::to_owned));
            if let Some(file) = file.filter(|&file| site::functions(code, file, hunk).is_none()) {
                reading.dependents.extend(
                    site::dependents(code, file, hunk).into_iter().map(|unit| code.place(unit)),
                );
            }
        }
        reading
    }
}

/// `tests` has, for each baseline, the tests that are compared with it, ascending.
pub fn pending(
    changes: &Changes,
    readings: &[Reading],
    code: &Code,
    tests: &BTreeMap<Baseline, Vec<TestIndex>>,
    count: usize,
) -> Change {
    // A missing line stands for the whole file.
    let mut baselines: BTreeMap<(&str, Option<ChangedLine>), BTreeSet<Baseline>> = BTreeMap::new();
    let mut names: BTreeMap<(&str, Baseline), &BTreeSet<String>> = BTreeMap::new();
    for (&baseline, files) in
        changes.since.iter().filter(|(baseline, _)| tests.contains_key(baseline))
    {
        for (change, reading) in files.iter().map(|&file| (&changes.files[file], &readings[file])) {
            let own = change.lines().map(Some).chain(change.hunks.is_empty().then_some(None));
            let dependent = |&(file, line): &(u32, u32)| {
                (
                    code.source.files[file as usize].as_str(),
                    Some(ChangedLine { line, kind: LineKind::Dependent }),
                )
            };
            for key in own
                .map(|line| (change.path.as_str(), line))
                .chain(reading.dependents.iter().map(dependent))
            {
                baselines.entry(key).or_default().insert(baseline);
            }
            names.insert((&change.path, baseline), &reading.names);
        }
    }
    let mut groups: BTreeMap<(&str, bool, BTreeSet<Baseline>), Vec<ChangedLine>> = BTreeMap::new();
    for ((path, line), baselines) in baselines {
        groups.entry((path, line.is_none(), baselines)).or_default().extend(line);
    }
    let edits = groups.into_iter().map(|((path, _, baselines), lines)| {
        let mut pending = baselines.iter().flat_map(|baseline| &tests[baseline]).copied().collect();
        make_set(&mut pending);
        let named = baselines
            .iter()
            .filter_map(|&baseline| names.get(&(path, baseline)).copied())
            .flatten();
        Edit {
            file: path.to_owned(),
            lines,
            names: named.cloned().collect::<BTreeSet<_>>().into_iter().collect(),
            pending: (pending.len() < count).then_some(pending),
        }
    });
    Change { id: CHANGE_ID.to_owned(), edits: edits.collect() }
}
