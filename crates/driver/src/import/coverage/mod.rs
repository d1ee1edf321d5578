//! Per-test coverage from reports, taken to be of the project's files as they are now.

mod doubts;
mod functions;
mod gather;
mod locate;
mod owner;
mod roster;
mod spelling;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use firstfail_core::make_set;
use firstfail_store::{Footprint, KnownFiles, Lesson, Memory, RunRecord, Store, StoreError, Tree};
use serde::Serialize;

use self::doubts::note;
use self::gather::{Gathered, Part};
use self::owner::Owner;
use self::roster::Roster;
use self::spelling::Spellings;
use super::chronology::microseconds;
use super::find::Candidate;
use crate::Project;
use crate::run::merge_outlines;

/// Stands in the store for the runner and the configuration that reports do not tell.
const ORIGIN: &str = "import";
const MERGED: &str = "coverage reports passed over, as they merge all tests and so cannot order \
    them; write one report a test, named after it, or name each test with `TN:` in LCOV";

/// How much coverage an import added.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct ImportedCoverage {
    /// The coverage reports read.
    pub reports: usize,
    /// The tests that they are of.
    pub tests: usize,
    /// The project's files that those tests ran.
    pub files: usize,
    /// The different lines that they ran.
    pub lines: usize,
}

/// Coverage that is ready for the store.
pub struct Ready {
    lesson: Lesson,
    tree: Tree,
    summary: ImportedCoverage,
}

impl Ready {
    pub fn save(self, store: &mut Store, kept: NonZeroU32) -> Result<ImportedCoverage, StoreError> {
        store.learn(&self.lesson, &self.tree, kept).map(|()| self.summary)
    }
}

/// Reads the `reports` that come with `runs`. That none is of use is an error only without runs.
pub fn read(
    project: &Project,
    reports: &[Candidate],
    runs: &[RunRecord],
    warnings: &mut Vec<String>,
) -> Result<Option<Ready>> {
    if reports.is_empty() {
        return Ok(None);
    }
    let (memory, known_files) = recall(project)?;
    let tree = Tree::scan(project.root(), &known_files)?;
    let gathered = Gathered::read(project, &tree, reports)?;
    let mut roster = Roster::new(memory, runs);
    let mut doubts = Vec::new();
    let footprints = footprints(&gathered.parts, &mut roster, &mut doubts);
    let mut covered = Footprint::new();
    footprints.values().flatten().for_each(|(file, lines)| add_lines(&mut covered, file, lines));
    if !footprints.is_empty() {
        note(&mut doubts, "paths left out, as they are not in the project", &gathered.outside);
        let what = "paths left out, as they fit several files; import from the folder where the \
                    tests ran";
        note(&mut doubts, what, &gathered.ambiguous);
    }
    if covered.is_empty() {
        doubts.insert(0, format!("found no per-test coverage of {}", project.root().display()));
        if runs.is_empty() {
            bail!(doubts.join("\n"));
        }
        warnings.append(&mut doubts);
        return Ok(None);
    }
    warnings.append(&mut doubts);

    let outlines = gathered.outlines.iter().filter(|(file, _)| covered.contains_key(**file));
    let mut outlines =
        merge_outlines(outlines.flat_map(|(&file, all)| all.iter().map(move |it| (file, it))));
    doubts::drop_misfits(&mut outlines, &tree, warnings);
    for (file, outline) in &mut outlines {
        functions::infer(outline, &tree.text(file).unwrap_or_default());
    }
    doubts::note_later_edits(project.root(), &gathered, warnings);
    doubts::note_sameness(&footprints, warnings);
    let summary = ImportedCoverage {
        reports: reports.len(),
        tests: footprints.len(),
        files: covered.len(),
        lines: covered.values().map(Vec::len).sum(),
    };
    let lesson = Lesson {
        runner: ORIGIN.to_owned(),
        configuration: ORIGIN.to_owned(),
        run: RunRecord { started: microseconds(SystemTime::now()), ..RunRecord::default() },
        tests: footprints.into_iter().map(|(test, lines)| roster.lesson(test, lines)).collect(),
        outlines,
        ..Lesson::default()
    };
    Ok(Some(Ready { lesson, tree, summary }))
}

fn recall(project: &Project) -> Result<(Memory, KnownFiles)> {
    if !Store::exists(&project.store_folder) {
        return Ok(Default::default());
    }
    let store = project.open_store()?;
    let read = || Ok::<_, StoreError>((store.recall(None, None)?, store.known_files()?));
    read().with_context(|| project.store_trouble())
}

/// By position in the roster, which takes in new names if it is open.
fn footprints(
    parts: &[Part],
    roster: &mut Roster,
    doubts: &mut Vec<String>,
) -> BTreeMap<usize, Footprint> {
    let owners = owner::of_each(parts, &Spellings::new(&roster.ids));
    let mut footprints: BTreeMap<usize, Footprint> = BTreeMap::new();
    let (mut merged, mut unknown, mut ambiguous) = (Vec::new(), Vec::new(), Vec::new());
    for (part, owner) in parts.iter().zip(owners) {
        let mut tests = Vec::new();
        match owner {
            Owner::Known(known) => tests = known,
            Owner::New(name) if roster.is_open => tests.push(roster.add(name)),
            Owner::New(name) => unknown.push(name),
            Owner::Ambiguous(name) => ambiguous.push(name),
            Owner::Everyone => merged.push(part.report.path.to_string_lossy()),
        }
        for test in tests {
            let footprint = footprints.entry(test).or_default();
            part.covered.iter().for_each(|(file, lines)| add_lines(footprint, file, lines));
        }
    }
    note(doubts, MERGED, merged);
    let what = "names left out, as no known test has them; import the tests' JUnit report too";
    note(doubts, what, unknown);
    note(doubts, "names left out, as they fit several tests; use more of the id", ambiguous);
    footprints
}

fn add_lines(footprint: &mut Footprint, file: &str, lines: &[u32]) {
    let all = footprint.entry(file.to_owned()).or_default();
    if lines.iter().any(|line| all.binary_search(line).is_err()) {
        all.extend(lines);
        make_set(all);
    }
}
