//! The store stays small however long it is used.

use std::fs;
use std::num::NonZeroU32;
use std::path::Path;

use firstfail_core::history::Status;
use firstfail_store::{Lesson, RunRecord, Store, TestLesson, TestOutcome, Tree};

const KEPT: NonZeroU32 = NonZeroU32::new(50).unwrap();

/// Each run edits the source, records every test again, and has one id that no other run has.
fn run(store: &mut Store, root: &Path, number: i64) {
    fs::write(root.join("code.py"), format!("x = {number}\n").repeat(200)).unwrap();
    let names = (0..10).map(|test| format!("t{test}")).chain([format!("clock[{number}]")]);
    let test = |(name, line): (String, u32)| TestLesson {
        name,
        status: Some(Status::Pass),
        footprint: Some([("code.py".to_owned(), vec![line])].into()),
        ..TestLesson::default()
    };
    let tests: Vec<TestLesson> = names.zip(1..).map(test).collect();
    let outcome = |test: &TestLesson| TestOutcome {
        test: test.name.clone(),
        status: Status::Pass,
        seconds: number as f64 / 1e6,
    };
    let lesson = Lesson {
        run: RunRecord {
            id: number.to_string(),
            started: number,
            outcomes: tests.iter().map(outcome).collect(),
            changed_files: Vec::new(),
        },
        tests,
        retired: vec![format!("clock[{}]", number - 1)],
        outlines: [("code.py".to_owned(), vec![(String::new(), (1..=200).collect())])]
            .into_iter()
            .collect(),
        ..Lesson::default()
    };
    let tree = Tree::scan(root, &store.known_files().unwrap()).unwrap();
    store.learn(&lesson, &tree, KEPT).unwrap();
}

#[test]
fn five_hundred_runs_take_no_more_room_than_a_hundred() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join(".firstfail");
    let mut store = Store::open(&folder).unwrap();
    let mut size_after = |runs: std::ops::Range<i64>| {
        runs.for_each(|number| run(&mut store, root.path(), number));
        fs::metadata(folder.join("store.sqlite")).unwrap().len()
    };
    let (early, late) = (size_after(0..100), size_after(100..500));
    assert!(late <= early + early / 10, "{early} bytes grew to {late}");

    let memory = store.recall_with_runs().unwrap();
    let runs = memory.runs.unwrap();
    assert_eq!(
        (runs.len(), memory.tests.len(), memory.versions.len(), memory.snapshots.len()),
        (50, 11, 1, 1)
    );
    assert_eq!(runs[49].outcomes[0].seconds, 0.000_499);
}
