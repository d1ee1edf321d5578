use std::fs;

use firstfail_core::history::{Outcome, Run, Status};
use firstfail_core::{
    Change, ChangedLine, Edit, Fault, Function, LineKind, Operation, Profile, Readers, Rows,
    Source, Suite, Test, Unit,
};
use firstfail_formats::suite_folder;
use proptest::collection::btree_set;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use crate::{assert_mentions, folder};

/// A suite with something in every field, and `a` and `b` for every kind of name.
fn full_suite(a: &str, b: &str, number: f64) -> Suite {
    let line = |line, kind| ChangedLine { line, kind };
    let edit = Edit { file: a.into(), ..Edit::default() };
    let edits = vec![
        Edit {
            lines: vec![line(0, LineKind::InsertedAfter), line(4, LineKind::Dependent)],
            ..edit.clone()
        },
        Edit { lines: vec![line(4, LineKind::Deleted)], pending: Some(vec![1]), ..edit.clone() },
        Edit { names: vec![b.into(), a.into()], pending: Some(Vec::new()), ..edit },
    ];
    let outcome = |test, status| Outcome { test, status, seconds: number };
    Suite {
        tests: vec![
            Test { criticality: Some(0.1 + 0.2), file: Some(b.into()), ..Test::new(a, number) },
            Test::new(b, 0.0),
        ],
        coverage: Some(Rows::from_iter([vec![0, 2], vec![]]).into()),
        source: Some(Source {
            files: vec![a.into(), b.into()],
            functions: vec![
                Function { file: 0, name: String::new() },
                Function { file: 1, name: a.into() },
            ],
            units: [(0, 4), (1, 4), (1, 4)].map(|(function, line)| Unit { function, line }).into(),
        }),
        functions_unknown: false,
        function_coverage: Some(Rows::from_iter([vec![], vec![0]])),
        load_time: vec![0, 1],
        reads: vec![
            Readers { path: b.into(), tests: vec![0, 1] },
            Readers { path: a.into(), tests: vec![] },
        ],
        changes: vec![Change { id: a.into(), edits }, Change { id: b.into(), edits: Vec::new() }],
        experience: None,
        history: vec![
            Run { id: a.into(), outcomes: vec![], changed_files: vec![b.into()] },
            Run {
                id: b.into(),
                outcomes: vec![outcome(1, Status::Flaky), outcome(0, Status::Skip)],
                changed_files: vec![],
            },
        ],
        faults: vec![
            Fault { id: a.into(), tests: vec![0, 1], change: Some(b.into()), cost: Some(number) },
            Fault { id: b.into(), tests: vec![], change: None, cost: Some(1.0) },
        ],
        profile: Some(Profile {
            operations: vec![Operation { name: a.into(), usage: 3.0, tests: vec![1] }],
        }),
    }
}

fn awkward_name() -> impl Strategy<Value = String> {
    let pieces = [
        "=", "+", "-", "@", "'", "\"", ",", ";", " ", "\t", "\n", "\r", "é", "7", "```", "\u{2028}",
    ];
    proptest::collection::vec(select(pieces.to_vec()), 1..5).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_suite_reads_back_exactly_and_holds_no_formula(names in btree_set(awkward_name(), 2), number in 0.0..1e3) {
        let names = Vec::from_iter(names);
        let (suite, folder) = (full_suite(&names[0], &names[1], number), TempDir::new().unwrap());
        let files = suite_folder::write(&suite, folder.path()).unwrap();
        prop_assert_eq!(suite_folder::read(folder.path()).unwrap(), suite);
        for file in files.iter().filter(|file| file.ends_with(".csv")) {
            for row in csv::Reader::from_path(folder.path().join(file)).unwrap().records() {
                prop_assert!(row.unwrap().iter().all(|cell| !cell.starts_with(['=', '+', '-', '@', '\t', '\r'])));
            }
        }
    }
}

#[test]
fn a_second_export_leaves_no_stale_file_and_keeps_unrelated_ones() {
    let folder = folder(&[("notes.txt", "mine"), (".gitignore", "mine")]);
    suite_folder::write(&full_suite("a", "b", 1.0), folder.path()).unwrap();
    let small = Suite { tests: vec![Test::new("c", 2.0)], ..Suite::default() };
    assert_eq!(suite_folder::write(&small, folder.path()).unwrap(), ["tests.csv", "history.csv"]);
    assert_eq!(suite_folder::read(folder.path()).unwrap(), small);
    for name in ["notes.txt", ".gitignore"] {
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), "mine");
    }
}

#[test]
fn a_file_that_the_user_wrote_or_edited_stops_an_export() {
    for name in ["tests.csv", "coverage.csv"] {
        let folder = TempDir::new().unwrap();
        suite_folder::write(&full_suite("a", "b", 1.0), folder.path()).unwrap();
        fs::write(folder.path().join(name), "mine").unwrap();
        let history = fs::read(folder.path().join("history.csv")).unwrap();
        let error = suite_folder::write(&full_suite("a", "b", 2.0), folder.path()).unwrap_err();
        assert_mentions(error, &format!("{name}: this file is not from an earlier export"));
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), "mine");
        assert_eq!(fs::read(folder.path().join("history.csv")).unwrap(), history);
    }
}
