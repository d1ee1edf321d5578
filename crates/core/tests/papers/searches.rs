use firstfail_core::{Suite, Technique};
use proptest::prelude::*;

use crate::naive;
use crate::suites::{any_suite, covering, seeded};

fn assert_optimal(technique: Technique, suite: &Suite, metric: fn(&Suite, &[u32]) -> f64) {
    let best = naive::brute_force(suite, metric);
    if !best.is_nan() {
        let order = technique.order(suite, None, 0).unwrap();
        assert_eq!(order.proven_optimal, Some(true));
        assert!(
            (metric(suite, &order.tests) - best).abs() < 1e-9,
            "{:?} is below {best}",
            order.tests
        );
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn best_ce_equals_brute_force(suite in any_suite(7)) {
        assert_optimal(Technique::BestCe, &suite, naive::ce);
    }

    #[test]
    fn oracle_equals_brute_force(suite in any_suite(7)) {
        assert_optimal(Technique::Oracle, &suite, naive::apfdc);
    }
}

#[test]
fn best_ce_beats_the_greedy_order_where_that_is_not_optimal() {
    let suite = covering(&[(1.9, &[0]), (4.0, &[0, 1]), (9.0, &[2, 3])]);
    assert_eq!(Technique::AcovStat.order(&suite, None, 0).unwrap().tests, [0, 1, 2]);
    assert_eq!(Technique::BestCe.order(&suite, None, 0).unwrap().tests, [1, 2, 0]);
}
