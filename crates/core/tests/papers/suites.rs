//! Small suites, written out or drawn at random.

use firstfail_core::{
    Change, ChangedLine, Edit, Fault, Function, LineKind, Source, Suite, Test, Unit,
};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2002),
        failure_persistence: None,
        ..Default::default()
    }
}

/// A suite of tests given by their cost and the units that they cover.
pub fn covering(tests: &[(f64, &[u32])]) -> Suite {
    Suite {
        tests: tests
            .iter()
            .enumerate()
            .map(|(at, test)| Test::new(format!("t{at}"), test.0))
            .collect(),
        coverage: Some(tests.iter().map(|test| test.1.iter().copied()).collect()),
        ..Suite::default()
    }
}

pub fn fault(tests: &[u32]) -> Fault {
    Fault { id: format!("{tests:?}"), tests: tests.to_vec(), ..Fault::default() }
}

/// Two files, each with top-level code and two functions; units as (function, line).
pub fn source(units: &[(u32, u32)]) -> Source {
    let functions =
        (0..6).map(|at| Function { file: at / 3, name: ["", "f", "g"][at as usize % 3].into() });
    Source {
        files: vec!["a".into(), "b".into()],
        functions: functions.collect(),
        units: units.iter().map(|&(function, line)| Unit { function, line }).collect(),
    }
}

pub fn edit(file: &str, lines: &[(u32, LineKind)]) -> Edit {
    let lines = lines.iter().map(|&(line, kind)| ChangedLine { line, kind }).collect();
    Edit { file: file.into(), lines, ..Edit::default() }
}

/// Few distinct values, so that ties, free tests, empty rows and equal rows are common.
pub fn any_suite(most_tests: usize) -> impl Strategy<Value = Suite> {
    (1..=most_tests, select(vec![2_u32, 5, 12, 100]))
        .prop_flat_map(|(tests, units)| {
            let cost = select(vec![0.0, 0.1, 0.2, 0.3, 0.6, 1.0, 1.0, 2.0, 3.0, 7.5]);
            let criticality = select(vec![None, None, None, Some(0.0), Some(0.1), Some(0.3)]);
            let row = btree_set(0..units, 0..=units.min(9) as usize);
            let some_tests =
                move || btree_set(0..tests as u32, 0..=tests.min(3)).prop_map(Vec::from_iter);
            let kind =
                select(vec![LineKind::Modified, LineKind::InsertedAfter, LineKind::Dependent]);
            let any_edit = (
                select(vec!["a", "b", "c"]),
                vec((0..14_u32, kind), 0..4),
                proptest::option::weighted(0.2, some_tests()),
            )
                .prop_map(|(file, lines, pending)| Edit { pending, ..edit(file, &lines) });
            let any_fault = (some_tests(), select(vec![0.0, 0.3, 1.0, 1.0, 4.0]))
                .prop_map(|(tests, cost)| Fault { cost: Some(cost), ..fault(&tests) });
            let places = vec((0..6_u32, 2..12_u32), units as usize);
            (
                vec((cost, criticality, row), tests),
                places,
                vec(any_edit, 0..4),
                vec(any_fault, 1..9),
            )
        })
        .prop_map(|(tests, places, edits, faults)| Suite {
            tests: tests
                .iter()
                .enumerate()
                .map(|(at, &(cost, criticality, _))| Test {
                    criticality,
                    ..Test::new(format!("t{at}"), cost)
                })
                .collect(),
            coverage: Some(tests.into_iter().map(|(_, _, row)| row).collect()),
            source: Some(source(&places)),
            changes: vec![Change { id: "c".into(), edits }],
            faults,
            ..Suite::default()
        })
}
