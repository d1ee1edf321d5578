use firstfail_core::metrics::{Absent, OrderError, Timeline};
use firstfail_core::{FaultCost, Hardness, Missing, Operation, Profile, Suite};
use proptest::prelude::*;

use crate::naive;
use crate::suites::{any_suite, covering, fault, seeded};

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn metrics_equal_their_formulas_or_are_absent(suite in any_suite(12), seed: u64) {
        let order = firstfail_core::Technique::Random.order(&suite, None, seed).unwrap().tests;
        let timeline = Timeline::complete(&suite, &order).unwrap();
        let faults = timeline.fault_scores(&suite.revealed_faults(None, None).unwrap());
        let coverage = timeline.coverage_scores(&suite.coverage.as_ref().unwrap().rows());
        let mut alike = suite.clone();
        alike.tests.iter_mut().for_each(|test| test.cost = 1.0);
        alike.faults.iter_mut().for_each(|fault| fault.cost = None);
        for (metric, expected) in [
            (faults.apfdc, naive::apfdc(&suite, &order)),
            (faults.apfd, naive::apfdc(&alike, &order)),
            (coverage.ce, naive::ce(&suite, &order)),
            (coverage.ceu, naive::ce(&alike, &order)),
            (coverage.apbc, naive::ce(&alike, &order) + 0.5 / order.len() as f64),
        ] {
            prop_assert!(metric.map_or(expected.is_nan(), |value| (value - expected).abs() < 1e-12));
        }
    }
}

fn three_tests() -> Suite {
    let faults = vec![fault(&[1]), fault(&[2]), fault(&[])];
    Suite { faults, ..covering(&[(1.0, &[0]), (3.0, &[0, 1]), (4.0, &[2, 3])]) }
}

#[test]
fn times_run_to_the_end_of_the_revealing_test_and_skip_unrevealed_faults() {
    let suite = three_tests();
    let scores = Timeline::complete(&suite, &[0, 1, 2])
        .unwrap()
        .fault_scores(&suite.revealed_faults(None, None).unwrap());
    assert_eq!((scores.ttf, scores.ttaf), (Ok(4.0), Ok(8.0)));
}

#[test]
fn omitted_tests_are_trailing_time_that_finds_nothing() {
    let suite = three_tests();
    let timeline = Timeline::partial(&suite, &[1]).unwrap();
    let scores = timeline.fault_scores(&suite.revealed_faults(None, None).unwrap());
    assert_eq!(
        (scores.apfdc, scores.ttf, scores.ttaf),
        (Ok(6.5 / 16.0), Ok(3.0), Err(Absent::SomeUnrevealed))
    );
    assert_eq!(
        timeline.coverage_scores(&suite.coverage.as_ref().unwrap().rows()).ce,
        Ok(10.0 / 32.0)
    );
}

#[test]
fn a_list_that_is_not_a_permutation_is_refused() {
    let refusal = |order: &[u32]| Timeline::complete(&three_tests(), order).unwrap_err();
    assert_eq!(refusal(&[0, 2]), OrderError::Incomplete { count: 1, first: "t1".into() });
    assert_eq!(refusal(&[0, 1, 1]), OrderError::Repeated("t1".into()));
    assert_eq!(refusal(&[0, 1, 3]), OrderError::Unknown(3));
}

#[test]
fn a_suite_that_costs_nothing_has_only_the_metrics_that_count_tests() {
    let suite = Suite { faults: vec![fault(&[0])], ..covering(&[(0.0, &[0]), (0.0, &[])]) };
    let scores = Timeline::complete(&suite, &[0, 1])
        .unwrap()
        .fault_scores(&suite.revealed_faults(None, None).unwrap());
    assert_eq!(
        (scores.apfd, scores.apfdc, scores.ttf),
        (Ok(0.75), Err(Absent::NoTestCost), Err(Absent::NoTestCost))
    );
}

fn used_by_both_tests(usages: [f64; 3]) -> Profile {
    let operation = |usage| Operation { name: format!("{usage}"), usage, tests: vec![0, 1] };
    let mut operations = Vec::from(usages.map(operation));
    operations.push(Operation { tests: Vec::new(), ..operation(1.0 - usages.iter().sum::<f64>()) });
    Profile { operations }
}

#[test]
fn an_operation_at_the_threshold_counts_once_whatever_the_rounding() {
    let cost =
        fault(&[0, 1]).cost_by(&used_by_both_tests([0.05, 0.20, 0.35]), FaultCost::Algorithm2);
    assert!((cost - (0.05 + 0.20 + 2.0 * 0.35)).abs() < 1e-12);
}

#[test]
fn stated_values_beat_the_profile_unless_an_algorithm_is_asked_for() {
    let mut suite = three_tests();
    let cost = |suite: &Suite, algorithm| {
        suite.revealed_faults(None, algorithm).map(|faults| faults[0].cost)
    };
    assert_eq!(cost(&suite, None), Ok(1.0));
    assert_eq!(cost(&suite, Some(FaultCost::Algorithm1)), Err(Missing::Profile));
    suite.profile = Some(used_by_both_tests([0.125, 0.125, 0.25]));
    assert_eq!(cost(&suite, None), Ok(0.5));
    suite.faults[0].cost = Some(9.0);
    suite.tests[0].criticality = Some(7.0);
    assert_eq!(cost(&suite, None), Ok(9.0));
    assert_eq!(cost(&suite, Some(FaultCost::Algorithm1)), Ok(0.5));
    assert_eq!(suite.criticalities(), [7.0, 0.5, 0.0]);
}

#[test]
fn hardness_classes_include_their_bounds() {
    use Hardness::{Easy, Hard, Moderate, Trivial};
    let classes =
        [5, 6, 20, 21, 80, 81].map(|tests| fault(&Vec::from_iter(0..tests)).hardness(400));
    assert_eq!(classes, [Hard, Moderate, Moderate, Easy, Easy, Trivial].map(Some));
    assert_eq!(fault(&[]).hardness(400), None);
}
