//! The store's memory, set against the working tree.

mod carry;
mod changes;
mod code;
mod edits;
mod reach;
mod site;
mod standing;
mod text;
mod view;

use std::collections::BTreeMap;
use std::iter::repeat_n;
use std::sync::OnceLock;

use firstfail_core::Rows;
use firstfail_core::history::Status;
use firstfail_runners::{Footprint, ListedTest};
use firstfail_store::{ChangedFile, FileVersion, Memory, Outline, Tree};
use rustc_hash::FxHashMap;

use self::changes::{Baseline, Changes};
use self::code::Code;
use self::edits::Reading;
pub use self::standing::Standings;
pub use self::text::Text;
pub use self::view::{View, median};
use crate::Project;
use crate::git::{self, Comparison};
use crate::patterns::Patterns;

/// All that can be worked out before a runner has listed its tests.
#[derive(Default)]
pub struct Knowledge {
    pub memory: Memory,
    /// The commit that git compared the working tree with, if it did.
    pub against: Option<String>,
    /// That commit was asked for, so it counts for every test.
    has_base: bool,
    runner: Option<String>,
    /// Made only once a listing strays from the memory's order.
    positions: OnceLock<FxHashMap<String, usize>>,
    /// By test of the memory: its file is gone.
    is_gone: Vec<bool>,
    /// By test of the memory, those of its line sets that stand for files which it read.
    reads: Rows,
    code: Code,
    changes: Changes,
    /// By file of the changes.
    readings: Vec<Reading>,
    affects_all: Patterns,
    affects_none: Patterns,
}

impl Knowledge {
    /// Without `base`, git is asked only for tests that have no run of their own to go by.
    pub fn new(project: &Project, memory: Memory, tree: &Tree, base: Option<&Comparison>) -> Self {
        let runner =
            memory.configuration.as_ref().map(|configuration| configuration.runner.clone());
        let has_unrun_tests = runner.is_none()
            || memory
                .tests
                .iter()
                .any(|test| test.state.is_none() && test.runner() == runner.as_deref());
        let latest =
            (base.is_none() && has_unrun_tests).then(|| git::latest(project.root())).flatten();
        let git = base.or(latest.as_ref());
        let changes = Changes::new(&memory, tree, git);
        let code = Code::new(&memory, tree);
        let is_gone =
            |file: &str| tree.digest(file).is_none() && !project.root().join(file).exists();
        let neighbours = memory.tests.chunk_by(|a, b| a.file() == b.file());
        let is_gone =
            neighbours.flat_map(|it| repeat_n(it[0].file().is_some_and(is_gone), it.len()));
        Self {
            against: git.map(|git| git.against.clone()),
            runner,
            has_base: base.is_some(),
            positions: OnceLock::new(),
            is_gone: is_gone.collect(),
            reads: reads(&memory),
            readings: changes.files.iter().map(|change| Reading::of(change, &code, tree)).collect(),
            affects_all: Patterns::new(&project.settings().affects_all),
            affects_none: Patterns::new(&project.settings().affects_none),
            memory,
            code,
            changes,
        }
    }

    /// The known tests whose files still exist, as a runner would list them.
    pub fn existing_tests(&self) -> Vec<ListedTest> {
        let existing =
            self.memory.tests.iter().zip(&self.is_gone).filter(|(_, is_gone)| !**is_gone);
        let listed = |(test, _): (&firstfail_store::KnownTest, _)| ListedTest {
            id: test.name.clone(),
            container: test.container().unwrap_or_default().to_owned(),
            file: test.file().map(str::to_owned),
            ..ListedTest::default()
        };
        existing.map(listed).collect()
    }

    /// The positions of the tests that this runner has listed before.
    pub fn runners_tests(&self) -> impl Iterator<Item = usize> + Clone {
        let is_ours = |&known: &usize| {
            self.runner.is_some() && self.memory.tests[known].runner() == self.runner.as_deref()
        };
        (0..self.memory.tests.len()).filter(is_ours)
    }

    /// The ids of the known tests whose files are gone.
    pub fn gone_tests(&self) -> impl Iterator<Item = &str> {
        self.memory
            .tests
            .iter()
            .zip(&self.is_gone)
            .filter(|(_, is_gone)| **is_gone)
            .map(|(test, _)| test.name.as_str())
    }

    /// The paths that changed since the run before, or else those that git names.
    pub fn changed_since_last_run(&self) -> Vec<String> {
        let baseline = self.last_snapshot().map_or(Baseline::Git, Baseline::Snapshot);
        self.changes.since(baseline).map(|change| change.path.clone()).collect()
    }

    /// The files that some tests of `view` have yet to pass on, with their new lines.
    pub fn changed_files(&self, view: &View, tree: &Tree) -> Vec<ChangedFile> {
        let mut files: BTreeMap<&str, ChangedFile> = BTreeMap::new();
        for change in view.compared.keys().flat_map(|&baseline| self.changes.since(baseline)) {
            let (path, digest) = (change.path.clone(), tree.digest(&change.path));
            let unknown = ChangedFile { path, digest, is_new: false, lines: None };
            let file = files.entry(&change.path).or_insert(unknown);
            file.is_new |= change.came_or_went && digest.is_some();
            for hunk in &change.hunks {
                file.lines.get_or_insert_default().push(hunk.new.clone());
            }
        }
        files.into_values().collect()
    }

    /// The outlines that are known of files as they are in `tree`.
    pub fn outlines<'a>(&'a self, tree: &'a Tree) -> impl Iterator<Item = (&'a str, &'a Outline)> {
        let is_current = |version: &&FileVersion| {
            !version.outline.is_empty() && tree.digest(&version.path) == Some(version.digest)
        };
        self.memory
            .versions
            .iter()
            .filter(is_current)
            .map(|version| (version.path.as_str(), &version.outline))
    }

    /// What is known to run outside any test, in today's lines.
    pub fn load_time(&self) -> Footprint {
        let reads = self.load_time_reads().map(str::to_owned).collect();
        Footprint { lines: self.code.lines_of(self.code.load_time()), reads, opaque: false }
    }

    /// The lines that are known to open the project's files.
    pub fn openings(&self) -> Footprint {
        Footprint {
            lines: self.code.lines_of(self.code.openings.iter().copied()),
            ..Footprint::default()
        }
    }

    /// Whether instrumentation has broken this project's tests beyond repair.
    pub fn is_unrecordable(&self) -> bool {
        self.memory.configuration.as_ref().is_some_and(|configuration| configuration.unrecordable)
    }

    /// Whether a scout has broken this project's tests.
    pub fn is_unscoutable(&self) -> bool {
        self.memory.configuration.as_ref().is_some_and(|configuration| configuration.unscoutable)
    }

    /// A known test's verdict in the latest run that it took part in.
    pub fn last_status(&self, known: usize) -> Option<Status> {
        self.memory.experience.tracks[known].last_status
    }

    /// The runs since a test last took part in one; all of them if it never did.
    pub fn idle_runs(&self, known: Option<usize>) -> usize {
        let experience = &self.memory.experience;
        experience.runs.saturating_sub(known.map_or(0, |it| experience.tracks[it].last_run))
            as usize
    }

    /// Does ahead of time the slow part of [`Self::standings`].
    pub fn warm_up(&self) {
        if !self.changes.files.is_empty() {
            self.code.mentions("");
        }
    }

    /// By test, its position in the memory.
    fn find(&self, tests: &[ListedTest]) -> Vec<Option<usize>> {
        let (known, mut next) = (&self.memory.tests, 0);
        let index = || known.iter().map(|test| test.name.clone()).zip(0..).collect();
        let find = |test: &ListedTest| {
            let guess = known.get(next).filter(|it| it.name == test.id).map(|_| next);
            let found =
                guess.or_else(|| self.positions.get_or_init(index).get(&test.id).copied())?;
            next = found + 1;
            Some(found)
        };
        tests.iter().map(find).collect()
    }

    fn last_snapshot(&self) -> Option<u32> {
        self.memory.configuration.as_ref()?.last_snapshot
    }

    fn coverage(&self, known: usize) -> &[u32] {
        self.memory.tests[known].line_sets()
    }

    fn path_of(&self, line_set: u32) -> &str {
        &self.memory.versions[self.memory.line_sets.get(line_set).version as usize].path
    }

    fn reads(&self, known: usize) -> impl Iterator<Item = &str> {
        self.reads.row(known).iter().map(|&set| self.path_of(set))
    }

    fn load_time_reads(&self) -> impl Iterator<Item = &str> {
        let sets = self.memory.configuration.iter().flat_map(|it| &it.load_time);
        sets.filter(|&&set| self.memory.line_sets.get(set).is_read()).map(|&set| self.path_of(set))
    }
}

fn reads(memory: &Memory) -> Rows {
    let is_read: Vec<bool> = memory.line_sets.iter().map(|set| set.is_read()).collect();
    let has_reads = is_read.contains(&true);
    Rows::default().with_rows(memory.tests.len(), |known, reads| {
        if has_reads {
            reads
                .extend(memory.tests[known].line_sets().iter().filter(|&&it| is_read[it as usize]));
        }
    })
}
