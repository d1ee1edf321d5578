//! What holds for any history and any change.

use firstfail_core::history::Run;
use firstfail_core::history::replay::{self, Replay};
use firstfail_core::{Change, Coverage, LineKind, Rows, Suite, Technique};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::shop::{cold_shop, edit, order, run, shop};

const FILES: [&str; 5] = ["cart.py", "tax.py", "limits.py", "test_mail.py", "zones.csv"];
const KINDS: [LineKind; 4] =
    [LineKind::Modified, LineKind::Deleted, LineKind::InsertedAfter, LineKind::Dependent];

fn any_run() -> impl Strategy<Value = Run> {
    let letter = prop::sample::select(vec!['p', 'p', 'F', 'K', 's', '-']);
    let times = prop::array::uniform6(prop_oneof![Just(0.0), 0.0..5.0]);
    (prop::array::uniform6(letter), times, prop::sample::subsequence(&FILES, 0..3)).prop_map(
        |(letters, times, files)| {
            let mut run = run(&String::from_iter(letters));
            run.outcomes.iter_mut().zip(times).for_each(|(outcome, time)| outcome.seconds = time);
            Run { changed_files: files.into_iter().map(String::from).collect(), ..run }
        },
    )
}

/// The same suite, with each test's units in parts of two that come in no order.
fn in_parts(suite: &Suite) -> Suite {
    let mut parts = Rows::from_iter([[]]);
    let mut own_parts = |units: &[u32]| {
        let first = parts.len() as u32;
        units.rchunks(2).for_each(|part| parts.push(part.iter().copied()));
        [0].into_iter().chain(first..parts.len() as u32)
    };
    let tests = suite.coverage.as_ref().unwrap().rows().iter().map(&mut own_parts).collect();
    Suite { coverage: Some(Coverage::of_parts(tests, parts.into())), ..suite.clone() }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_runs_order_ignores_its_own_results_and_every_later_run(
        earlier in prop::collection::vec(any_run(), 0..8),
        own in any_run(),
        other_results in any_run(),
        later in prop::collection::vec(any_run(), 0..4),
        other_later in prop::collection::vec(any_run(), 0..4),
        hindsight_costs in prop::array::uniform6(0.0..9.0),
    ) {
        let mut altered = own.clone();
        for (outcome, other) in altered.outcomes.iter_mut().zip(&other_results.outcomes) {
            (outcome.status, outcome.seconds) = (other.status, other.seconds);
        }
        let first = Suite { history: [earlier.clone(), vec![own], later].concat(), ..cold_shop() };
        let mut second =
            Suite { history: [earlier.clone(), vec![altered], other_later].concat(), ..shop() };
        second.tests.iter_mut().zip(hindsight_costs).for_each(|(test, cost)| test.cost = cost);
        for technique in replay::TECHNIQUES.into_iter().filter(|&it| it != Technique::Oracle) {
            let order = |suite| Replay::new(suite).nth(earlier.len()).unwrap().order(technique, 0);
            prop_assert_eq!(order(&first).unwrap(), order(&second).unwrap());
        }
    }

    #[test]
    fn every_test_is_ranked_once_and_alike_however_coverage_is_kept(
        history in prop::collection::vec(any_run(), 0..5),
        edits in prop::collection::vec(
            (prop::sample::select(&FILES), prop::collection::vec(0..14_u32, 0..4), prop::sample::select(&KINDS)),
            0..4,
        ),
        stakes in prop::array::uniform6((prop_oneof![Just(0.0), 0.0..9.0], prop_oneof![Just(0.0), 0.0..2.0])),
    ) {
        let mut suite = Suite { history, ..shop() };
        for (test, (cost, criticality)) in suite.tests.iter_mut().zip(stakes) {
            (test.cost, test.criticality) = (cost, Some(criticality));
        }
        let edits: Vec<_> = edits.iter().map(|(file, lines, kind)| edit(file, lines, *kind)).collect();
        let mut ranked = order(&suite, &edits);
        prop_assert_eq!(&ranked, &order(&in_parts(&suite), &edits));
        let change = Change { edits, ..Change::default() };
        let ranking = || Technique::Risk.rank(&suite, Some(&change), 0).unwrap();
        let moving: Vec<u32> = ranking().filter(|it| it.moves).map(|it| it.test).collect();
        prop_assert_eq!(ranking().moving(), moving);
        ranked.sort();
        prop_assert_eq!(ranked, ["abroad", "discount", "empty", "local", "send", "size"]);
    }
}
