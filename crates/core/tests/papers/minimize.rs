use std::collections::BTreeSet;

use firstfail_core::{Function, Level, Source, Suite, Unit, minimize};
use proptest::prelude::*;

use crate::suites::{any_suite, covering, fault, seeded};

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_subset_covers_as_much_and_needs_every_test(suite in any_suite(24)) {
        for level in [Level::Statement, Level::Function] {
            let rows = suite.coverage_at(level).unwrap();
            let kept = minimize(&suite, level).unwrap().tests;
            let covered_without = |dropped: Option<u32>| -> BTreeSet<&u32> {
                kept.iter().filter(|&&test| Some(test) != dropped).flat_map(|&test| rows.row(test as usize)).collect()
            };
            let all = BTreeSet::from_iter(rows.items());
            prop_assert_eq!(&covered_without(None), &all);
            prop_assert!(kept.iter().all(|&test| covered_without(Some(test)) != all));
        }
    }
}

#[test]
fn two_cheap_tests_replace_a_dear_one_and_lose_its_fault() {
    let tests = covering(&[(6.0, &[0, 1]), (1.0, &[0]), (1.0, &[1]), (0.0, &[])]);
    let suite = Suite { faults: vec![fault(&[0]), fault(&[0, 2]), fault(&[])], ..tests };
    let subset = minimize(&suite, Level::Statement).unwrap();
    assert_eq!((&subset.tests[..], subset.saving()), (&[1, 2][..], Some(0.75)));
    assert_eq!((subset.faults_lost, subset.without_coverage), (vec![&suite.faults[0]], vec![3]));
}

#[test]
fn the_tests_own_code_is_not_coverage_to_keep() {
    let places = [
        ("shop/cart.py", "total"),
        ("shop/test/client.py", "get"),
        ("src/lib.rs", "Cart::test"),
        ("tests/unit/cart.py", "test_total"),
        ("tests/conftest.py", "cart"),
        ("shop/cart_test.py", "test_total"),
        ("src/lib.rs", "tests::adds"),
    ];
    let source = Source {
        files: places.map(|(file, _)| file.into()).into(),
        functions: (0..)
            .zip(places)
            .map(|(file, (_, name))| Function { file, name: name.into() })
            .collect(),
        units: (0..7).map(|function| Unit { function, line: 1 }).collect(),
    };
    let tests = covering(&[(1.0, &[0, 1, 2]), (2.0, &[0, 3, 4]), (2.0, &[0, 5, 6])]);
    let mut suite = Suite { source: Some(source), ..tests };
    for (test, file) in suite.tests.iter_mut().zip([0, 3, 5]) {
        test.file = Some(places[file].0.into());
    }
    assert_eq!(suite.statement_count(), Some(3));
    assert_eq!(minimize(&suite, Level::Statement).unwrap().tests, [0]);
}
