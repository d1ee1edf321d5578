//! Stores that meet through a remote.

use std::collections::BTreeSet;
use std::fs;

use firstfail_core::history::Status::{Fail, Pass, Skip};
use firstfail_store::{Fidelity, Lesson, Memory, Restraint};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tempfile::tempdir;

use crate::site::{SOURCE, Site, covered, lesson, source, verdicts};

/// All that planning goes by, without the numbers that each store chooses for itself.
fn essence(memory: &Memory) -> String {
    let files = |snapshot: u32| -> Vec<_> {
        let versions = memory.snapshots[snapshot as usize].versions.iter();
        versions.map(|&version| memory.versions[version as usize].digest).collect()
    };
    let tests = memory.tests.iter().map(|test| {
        let state = test.state.as_ref().map(|it| (it.fidelity, it.passed_on.map(files)));
        format!("{} {:?} {state:?} {:?}\n", test.name, test.seconds, covered(memory, &test.name))
    });
    format!("{}{:?}", tests.collect::<String>(), verdicts(memory))
}

#[test]
fn the_later_verdict_wins_and_never_lends_its_trust_to_other_coverage() {
    let (mut here, mut there, remote) = (Site::new(), Site::new(), tempdir().unwrap());
    here.learn(&lesson(1, &[("a", Pass, &[1]), ("b", Pass, &[1]), ("c", Pass, &[1])]));
    there.learn(&lesson(2, &[("a", Pass, &[2]), ("b", Pass, &[2]), ("c", Fail, &[2])]));
    here.learn(&lesson(3, &[("a", Pass, &[]), ("b", Fail, &[])]));
    there.push(remote.path());
    here.pull(remote.path());
    let memory = here.memory();
    let standings = ["a", "b", "c"].map(|name| {
        let test = memory.tests.iter().find(|test| test.name == name).unwrap();
        (covered(&memory, name)[0].1[0], test.state.as_ref().unwrap().fidelity)
    });
    assert_eq!(
        standings,
        [(1, Fidelity::Complete), (2, Fidelity::Outdated), (1, Fidelity::Outdated)]
    );
}

#[test]
fn removals_and_restraints_travel_and_a_stale_store_does_not_undo_them() {
    let (mut here, mut stale, remote) = (Site::new(), Site::new(), tempdir().unwrap());
    stale.learn(&lesson(1, &[("a", Pass, &[1]), ("gone", Pass, &[2])]));
    stale.push(remote.path());
    here.pull(remote.path());
    let mut later = Lesson { retired: vec!["gone".to_owned()], ..lesson(2, &[("a", Pass, &[])]) };
    later.tests[0].restraint = Restraint::Unmoved;
    here.learn(&later);
    here.push(remote.path());
    assert!(!stale.push(remote.path()).had_news);
    stale.pull(remote.path());
    let tests: Vec<_> =
        stale.memory().tests.into_iter().map(|it| (it.name, it.restraint)).collect();
    assert_eq!(tests, [("a".to_owned(), Restraint::Unmoved)]);
}

#[test]
fn what_each_shard_saw_at_load_time_adds_up() {
    let (mut fresh, remote) = (Site::new(), tempdir().unwrap());
    for line in [7, 9] {
        let (mut shard, load_time) = (Site::new(), [(SOURCE.to_owned(), vec![line])].into());
        shard.learn(&Lesson {
            load_time: Some(load_time),
            ..lesson(line.into(), &[("a", Pass, &[1])])
        });
        shard.push(remote.path());
    }
    fresh.pull(remote.path());
    let memory = fresh.memory();
    let sets = memory.configuration.unwrap().load_time.into_iter();
    assert_eq!(
        sets.flat_map(|set| memory.line_sets.get(set).lines()).collect::<BTreeSet<_>>(),
        [7, 9].into()
    );
}

#[test]
fn tidying_a_folder_clears_only_abandoned_files() {
    let (mut site, remote) = (Site::new(), tempdir().unwrap());
    let [abandoned, in_progress, foreign] =
        ["a.firstfail-sync#1", "b.firstfail-sync#1", "notes.txt"].map(|it| remote.path().join(it));
    for (path, hours) in [(&abandoned, 2), (&in_progress, 0), (&foreign, 2)] {
        let time = std::time::SystemTime::now() - std::time::Duration::from_secs(hours * 3600);
        fs::File::create(path).unwrap().set_modified(time).unwrap();
    }
    for time in 1..5 {
        site.learn(&lesson(time, &[("a", Pass, &[1])]));
        site.push(remote.path());
    }
    assert_eq!([abandoned, in_progress, foreign].map(|path| path.exists()), [false, true, true]);
}

#[derive(Debug, Clone)]
enum Step {
    Run([Option<(firstfail_core::history::Status, u32)>; 3], i64),
    Pull,
    /// Reads the remote, for a push that others may overtake.
    Fetch,
    Push,
}

fn any_step() -> impl Strategy<Value = Step> {
    let result = prop::option::of((prop::sample::select(&[Pass, Pass, Fail, Skip][..]), 0..3_u32));
    let run =
        (prop::array::uniform3(result), 0..3_i64).prop_map(|(tests, edit)| Step::Run(tests, edit));
    prop_oneof![3 => run, 1 => Just(Step::Pull), 1 => Just(Step::Fetch), 2 => Just(Step::Push)]
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn after_any_steps_all_stores_come_to_agree_and_keep_the_newest_runs(
        steps in prop::collection::vec((0..3_usize, any_step()), 1..30),
        keep in prop::sample::select(&[3_u32, 500][..]),
    ) {
        let (mut sites, remote) = ([0; 4].map(|_| Site::keeping(keep)), tempdir().unwrap());
        let (mut fetched, mut ids) = ([None, None, None], Vec::new());
        for (time, (at, step)) in (1..).zip(steps) {
            let site = &mut sites[at];
            match step {
                Step::Run(results, edit) => {
                    let lines: [&[u32]; 3] = [&[], &[1, 2], &[2, 200]];
                    let ran = ["a", "b", "c"].into_iter().zip(results).filter_map(|(name, result)| {
                        result.map(|(status, set)| (name, status, lines[set as usize]))
                    });
                    let lesson = lesson(time, &ran.collect::<Vec<_>>());
                    site.write(SOURCE, &source(edit));
                    site.learn(&lesson);
                    ids.extend((!lesson.tests.is_empty()).then_some(lesson.run.id));
                }
                Step::Pull => drop(site.pull(remote.path())),
                Step::Fetch => fetched[at] = Some(site.fetch(remote.path())),
                Step::Push => drop(site.push_after(fetched[at].take().unwrap_or_else(|| site.fetch(remote.path())))),
            }
        }
        sites.iter().for_each(|site| { site.push(remote.path()); });
        sites.iter_mut().for_each(|site| { site.pull(remote.path()); });
        let fresh = sites[3].memory();
        let kept: Vec<String> = verdicts(&fresh).into_iter().map(|(id, _)| id).collect();
        prop_assert_eq!(&kept, &ids[ids.len().saturating_sub(keep as usize)..]);
        for site in &mut sites {
            prop_assert_eq!(essence(&site.memory()), essence(&fresh));
            prop_assert!(!site.push(remote.path()).had_news && !site.pull(remote.path()).had_news);
        }
    }
}
