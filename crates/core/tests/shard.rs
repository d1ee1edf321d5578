//! Balances against brute force, and against the longest-first rule of pytest-split.

use std::collections::BTreeSet;

use firstfail_core::running::{Job, Kinship, Shard, Workload};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// Files of tests with these costs, each file with a set-up of `setup` seconds.
fn files(costs: &[Vec<f64>], setup: f64) -> (Workload, Kinship) {
    let tests = || (0..).zip(costs).flat_map(|(file, costs)| costs.iter().map(move |&c| (file, c)));
    let jobs = tests().map(|(file, cost)| Job { cost, setups: vec![file], ..Job::default() });
    let kinship = Kinship {
        groups: tests().map(|(file, _)| file).collect(),
        functions: (0..).zip(tests()).map(|(test, _)| test).collect(),
        ties: Vec::new(),
    };
    (Workload { jobs: jobs.collect(), setups: vec![setup; costs.len()] }, kinship)
}

fn slowest(workload: &Workload, shards: &[usize]) -> f64 {
    let seconds = |shard: &usize| {
        let jobs = || workload.jobs.iter().zip(shards).filter(|(_, own)| *own == shard);
        let setups: BTreeSet<_> = jobs().flat_map(|(job, _)| &job.setups).collect();
        let setups = setups.into_iter().map(|&setup| workload.setups[setup as usize]);
        jobs().map(|(job, _)| job.cost).chain(setups).sum()
    };
    BTreeSet::from_iter(shards).into_iter().map(seconds).fold(0.0, f64::max)
}

fn longest_first(workload: &Workload, count: usize) -> f64 {
    let mut costs: Vec<f64> = workload.jobs.iter().map(|job| job.cost).collect();
    costs.sort_by(|a, b| b.total_cmp(a));
    let mut loads = vec![0.0; count];
    costs
        .iter()
        .for_each(|cost| *loads.iter_mut().min_by(|a, b| f64::total_cmp(a, b)).unwrap() += cost);
    loads.into_iter().fold(0.0, f64::max)
}

#[test]
fn shards_count_from_one() {
    assert_eq!("1/4".parse(), Shard::new(0, 4));
    assert_eq!(Shard::new(3, 4).unwrap().to_string(), "4/4");
    for text in ["0/4", "5/4", "1/0", "1", "1/", "-1/4", "1/1001", "1/2/3", "1.5/2", ""] {
        assert!(text.parse::<Shard>().is_err(), "{text}");
    }
}

#[test]
fn files_stay_whole_where_that_costs_nothing() {
    let (workload, kinship) = files(&[vec![3.0, 1.0], vec![2.0, 2.0]], 0.0);
    assert_eq!(workload.balance(2, &kinship, &[]).shards, [0, 0, 1, 1]);
}

#[test]
fn slow_set_up_is_made_on_as_few_shards_as_pays() {
    let (workload, kinship) = files(&vec![vec![0.125; 80]; 4], 10.0);
    assert_eq!(workload.balance(4, &kinship, &[]).seconds, [20.0; 4]);
    assert_eq!(workload.balance(8, &kinship, &[]).seconds, [15.0; 8]);
}

#[test]
fn a_functions_cases_are_parted_only_as_a_last_resort() {
    let (workload, mut kinship) = files(&[vec![1.0; 8]], 0.0);
    kinship.functions = vec![0, 1, 0, 1, 0, 1, 0, 1];
    assert_eq!(workload.balance(2, &kinship, &[]).shards, [0, 1, 0, 1, 0, 1, 0, 1]);
    assert_eq!(workload.balance(4, &kinship, &[]).seconds, [2.0; 4]);
}

#[test]
fn the_tests_at_risk_are_on_different_shards_unless_their_set_up_is_slow() {
    let shards_of_the_top = |setup| {
        let (workload, kinship) = files(&vec![vec![1.0; 6]; 3], setup);
        let shards = workload.balance(3, &kinship, &[4, 1, 2, 3]).shards;
        BTreeSet::from([shards[4], shards[1], shards[2]]).len()
    };
    assert_eq!((shards_of_the_top(0.01), shards_of_the_top(5.0)), (3, 1));
}

#[test]
fn a_test_at_risk_does_not_lengthen_the_shard_of_the_longest_test() {
    let (workload, kinship) = files(&[vec![10.0, 1.0, 1.0, 1.0]], 0.0);
    assert_eq!(workload.balance(3, &kinship, &[1, 2, 3]).slowest(), 10.0);
}

fn costs(files: usize, tests: usize) -> impl Strategy<Value = Vec<Vec<f64>>> {
    let cost = (-6.0..2.0).prop_map(f64::exp);
    prop::collection::vec(prop::collection::vec(cost, 1..=tests), 1..=files)
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_balance_is_behind_longest_first(costs in costs(12, 20), count in 1..10usize) {
        let (workload, kinship) = files(&costs, 0.0);
        let shards = workload.balance(count, &kinship, &[]).shards;
        prop_assert!(slowest(&workload, &shards) <= longest_first(&workload, count) * 1.0002);
    }

    #[test]
    fn small_balances_with_set_up_are_near_the_best(costs in costs(3, 2), setup in 0.0..3.0) {
        let (workload, kinship) = files(&costs, setup);
        let tests = workload.jobs.len() as u32;
        let dealing = |n: usize| (0..tests).map(|test| n / 3usize.pow(test) % 3).collect::<Vec<_>>();
        let all = (0..3usize.pow(tests)).map(|n| slowest(&workload, &dealing(n)));
        let balance = workload.balance(3, &kinship, &[]);
        prop_assert!((balance.slowest() - slowest(&workload, &balance.shards)).abs() < 1e-9);
        prop_assert!(balance.slowest() <= 1.05 * all.fold(f64::INFINITY, f64::min));
    }

    #[test]
    fn tied_tests_share_a_shard(
        costs in costs(5, 6),
        ties in prop::collection::vec((0..30u32, 0..30u32), 0..6),
        count in 1..40usize,
    ) {
        let (mut workload, mut kinship) = files(&costs, 0.5);
        let tests = workload.jobs.len() as u32;
        kinship.ties = ties.iter().map(|(a, b)| (a % tests, b % tests)).collect();
        workload.jobs.last_mut().unwrap().after = Some(0);
        let shards = workload.balance(count, &kinship, &[tests - 1, 0]).shards;
        prop_assert!(shards.iter().all(|&shard| shard < count));
        prop_assert_eq!(shards.first(), shards.last());
        prop_assert!(kinship.ties.iter().all(|&(a, b)| shards[a as usize] == shards[b as usize]));
    }
}
