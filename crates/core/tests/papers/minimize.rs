use std::collections::BTreeSet;

use firstfail_core::{Level, Suite, minimize};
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
