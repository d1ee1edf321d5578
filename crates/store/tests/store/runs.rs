//! Runs, the shards that they are made of, and the summary that stands in for them.

use firstfail_core::history::Experience;
use firstfail_core::history::Status::{Fail, Flaky, Pass, Skip};
use firstfail_store::Lesson;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::site::{Site, lesson, verdicts};

fn shard(build: &str, lesson: Lesson) -> Lesson {
    Lesson { build: Some(build.to_owned()), ..lesson }
}

#[test]
fn the_shards_of_a_build_are_one_run_and_are_kept_as_one() {
    let mut site = Site::keeping(2);
    site.learn(&lesson(1, &[("a", Pass, &[])]));
    site.learn(&shard("first", lesson(2, &[("a", Fail, &[]), ("b", Pass, &[])])));
    site.learn(&shard("second", lesson(3, &[("a", Pass, &[])])));
    site.learn(&shard("second", lesson(6, &[("c", Fail, &[])])));
    site.learn(&shard("first", lesson(4, &[("c", Pass, &[])])));
    // A retried job.
    site.learn(&shard("first", lesson(5, &[("a", Pass, &[]), ("b", Skip, &[])])));
    let expected = [
        ("first".to_owned(), [("a", Flaky), ("b", Pass), ("c", Pass)].into()),
        ("second".to_owned(), [("a", Pass), ("c", Fail)].into()),
    ];
    assert_eq!(verdicts(&site.memory()), expected);
    assert_eq!(site.store.recall(None, None).unwrap().experience.runs, 2);
}

#[test]
fn the_summary_forgets_dropped_runs_an_eighth_at_a_time() {
    let mut site = Site::keeping(16);
    let learned = (1..=23).map(|time| {
        site.learn(&lesson(time, &[("a", Pass, &[])]));
        site.store.recall(None, None).unwrap().experience.runs
    });
    assert_eq!(learned.skip(15).collect::<Vec<_>>(), [16, 17, 18, 16, 17, 18, 16, 17]);
}

proptest! {
    #![proptest_config(Config { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_summary_is_what_the_runs_come_to_in_whatever_order_they_arrive(
        runs in prop::collection::vec(
            (1..1000_i64, any::<bool>(), prop::array::uniform3(prop::sample::select(&[Pass, Pass, Fail, Flaky, Skip][..]))),
            1..12,
        ),
    ) {
        let mut site = Site::new();
        for (time, is_imported, [a, b, c]) in runs {
            let lesson = lesson(time, &[("a", a, &[]), ("b", b, &[]), ("c", c, &[])]);
            match is_imported {
                true => drop(site.store.add_runs(&[lesson.run], site.keep).unwrap()),
                false => site.learn(&lesson),
            }
            let (summed, runs) = (site.store.recall(None, None).unwrap(), site.memory().runs.unwrap());
            prop_assert_eq!(&summed.experience, &Experience::of(&runs));
            for (index, test) in summed.tests.iter().enumerate() {
                let outcomes = || runs.iter().rev().map(|run| run.outcomes[index]);
                let mut passes: Vec<f64> = outcomes().filter(|it| it.status == Pass).take(3).map(|it| it.seconds).collect();
                passes.sort_by(f64::total_cmp);
                let failure = outcomes().find(|it| [Fail, Flaky].contains(&it.status)).map(|it| it.seconds);
                prop_assert_eq!(test.seconds, passes.get(passes.len().saturating_sub(1) / 2).copied().or(failure));
            }
        }
    }
}
