use firstfail_core::engine::{Feedback, Greedy, Stake};
use firstfail_core::{Rows, Technique};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;

use crate::naive;
use crate::suites::{any_suite, covering, seeded};

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn all_eight_techniques_equal_the_naive_loop(suite in any_suite(24)) {
        for technique in &Technique::THESIS[1..] {
            let order = technique.order(&suite, suite.changes.first(), 0).unwrap();
            prop_assert_eq!(order.tests, naive::technique(technique.name(), &suite), "{}", technique);
        }
    }

    #[test]
    fn uncertain_exposures_equal_the_naive_loop(
        tests in vec((btree_map(0..4_u32, select(vec![0.25_f32, 0.7, 1.0]), 0..3), select(vec![0.0, 0.1, 0.3, 1.0])), 0..24),
        weights in vec(select(vec![0.0, 0.1, 0.3, 1.0]), 4),
    ) {
        let stakes: Vec<Stake> = tests.iter().map(|test| Stake { criticality: 1.0, cost: test.1 }).collect();
        let rows: Vec<Vec<(u32, f32)>> = tests.into_iter().map(|test| Vec::from_iter(test.0)).collect();
        let expected = naive::greedy(&rows, &weights, &stakes, true);
        let greedy = Greedy::new(Rows::from_iter(rows), weights, stakes, Feedback::Additional);
        prop_assert_eq!(greedy.collect::<Vec<_>>(), expected);
    }
}

fn additional(tests: &[(f64, &[u32])]) -> Vec<u32> {
    Technique::AcovStat.order(&covering(tests), None, 0).unwrap().tests
}

#[test]
fn scores_tie_at_twelve_digits_and_no_sooner() {
    assert_eq!(additional(&[(1.0 + 1e-14, &[0]), (1.0, &[1])]), [0, 1]);
    assert_eq!(additional(&[(1.0 + 1e-11, &[0]), (1.0, &[1])]), [1, 0]);
}

#[test]
fn free_tests_come_first_by_gain_and_scoreless_ones_last() {
    let order =
        additional(&[(0.0, &[]), (1e-9, &[0, 1, 2]), (0.0, &[3]), (0.0, &[4, 5]), (1.0, &[])]);
    assert_eq!(order, [3, 2, 1, 0, 4]);
}

#[test]
fn weights_are_restored_once_nothing_is_left_to_gain() {
    assert_eq!(
        additional(&[(1.0, &[0]), (1.0, &[2]), (1.0, &[0, 1]), (1.0, &[0, 1, 2])]),
        [3, 2, 1, 0]
    );
}

/// With a reset of every remaining test after each pick, this would take five billion steps.
#[test]
fn a_unit_that_very_many_tests_cover_orders_them_by_cost() {
    const COUNT: u32 = 100_000;
    let tests: Vec<(f64, &[u32])> =
        (0..COUNT).map(|at| (f64::from(COUNT - at), &[0_u32][..])).collect();
    assert!(additional(&tests).into_iter().eq((0..COUNT).rev()));
}
