//! A project and its store, taught without any runner.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use firstfail_core::history::Status;
use firstfail_store::sync::{Moved, Privacy, Remote, Replica};
use firstfail_store::{
    DEFAULT_KEPT_RUNS, Fidelity, Lesson, Memory, RunRecord, Store, TestLesson, TestOutcome, Tree,
};
use tempfile::TempDir;

pub const SOURCE: &str = "code.py";
const LINES: u32 = 200;

pub struct Site {
    pub root: TempDir,
    pub store: Store,
    pub keep: NonZeroU32,
}

impl Site {
    pub fn new() -> Self {
        let root = TempDir::new().unwrap();
        let store = Store::open(&root.path().join(".firstfail")).unwrap();
        let site = Self { root, store, keep: DEFAULT_KEPT_RUNS };
        site.write(SOURCE, &source(0));
        site
    }

    pub fn keeping(runs: u32) -> Self {
        Self { keep: runs.try_into().unwrap(), ..Self::new() }
    }

    pub fn file(&self) -> PathBuf {
        self.root.path().join(".firstfail/store.sqlite")
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::write(self.root.path().join(path), text).unwrap();
    }

    pub fn learn(&mut self, lesson: &Lesson) {
        let mut tree = Tree::scan(self.root.path(), &self.store.known_files().unwrap()).unwrap();
        let footprints = lesson.tests.iter().flat_map(|test| &test.footprint);
        footprints.flatten().for_each(|(path, _)| tree.include(path));
        self.store.learn(lesson, &tree, self.keep).unwrap();
    }

    pub fn fetch(&self, remote: &Path) -> Replica {
        Replica::fetch(Remote::open(remote.to_str().unwrap()).unwrap(), self.keep).unwrap()
    }

    pub fn pull(&mut self, remote: &Path) -> Moved {
        let replica = self.fetch(remote);
        assert_eq!(replica.warnings(), [] as [String; 0]);
        self.store.pull(&replica, self.keep).unwrap()
    }

    pub fn push(&self, remote: &Path) -> Moved {
        self.push_after(self.fetch(remote))
    }

    /// Pushes to a remote that may have moved on since it was fetched.
    pub fn push_after(&self, mut replica: Replica) -> Moved {
        let mut privacy = Privacy::new(self.root.path(), HashSet::new());
        let moved = self.store.push(&mut replica, &mut privacy).unwrap();
        assert_eq!(replica.warnings(), [] as [String; 0]);
        moved
    }

    pub fn memory(&self) -> Memory {
        self.store.recall_with_runs().unwrap()
    }
}

/// Distinct lines, of which the last holds `edit`.
pub fn source(edit: i64) -> String {
    (1..LINES).map(|line| format!("x = {line}\n")).chain([format!("y = {edit}\n")]).collect()
}

/// A run at `time` of tests, each with its verdict and the lines of [`SOURCE`] that it was seen to
/// run, if any. Each takes `time` microseconds.
pub fn lesson(time: i64, tests: &[(&str, Status, &[u32])]) -> Lesson {
    let test = |&(name, status, lines): &(&str, Status, &[u32])| TestLesson {
        name: name.to_owned(),
        status: Some(status),
        footprint: (!lines.is_empty()).then(|| [(SOURCE.to_owned(), lines.to_vec())].into()),
        fidelity: Fidelity::Complete,
        ..TestLesson::default()
    };
    let outcome = |&(name, status, _): &(&str, Status, &[u32])| {
        (name.to_owned(), TestOutcome { status, seconds: time as f64 / 1e6 })
    };
    let outline = vec![("f".to_owned(), (1..=LINES).collect())];
    Lesson {
        run: RunRecord {
            id: format!("run-{time}"),
            started: time,
            outcomes: tests.iter().map(outcome).collect(),
            changed_files: Vec::new(),
        },
        tests: tests.iter().map(test).collect(),
        outlines: [(SOURCE.to_owned(), outline)].into_iter().collect(),
        ..Lesson::default()
    }
}

/// Each run's id, and its verdicts by test.
pub fn verdicts(memory: &Memory) -> Vec<(String, BTreeMap<&str, Status>)> {
    let name = |test: u32| memory.tests[test as usize].name.as_str();
    let runs = memory.runs.iter().flatten();
    runs.map(|run| {
        (run.id.clone(), run.outcomes.iter().map(|it| (name(it.test), it.status)).collect())
    })
    .collect()
}

/// What a test ran, as each file's path and lines.
pub fn covered<'a>(memory: &'a Memory, test: &str) -> Vec<(&'a str, Vec<u32>)> {
    let test = memory.tests.iter().find(|it| it.name == test).unwrap();
    let sets = test.state.iter().flat_map(|state| state.coverage.iter().flatten());
    let path = |version: u32| memory.versions[version as usize].path.as_str();
    sets.map(|&set| memory.line_sets.get(set))
        .map(|it| (path(it.version), it.lines().collect()))
        .collect()
}
