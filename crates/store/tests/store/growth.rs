//! A store and a remote stay small however long they are used.

use std::fs;
use std::path::Path;

use firstfail_core::history::Status::Pass;
use firstfail_store::Lesson;

use crate::site::{SOURCE, Site, covered, lesson, source};

/// Edits the source, records one test again, and has one id that no other run has.
fn run(site: &mut Site, number: i64) {
    site.write(SOURCE, &source(number));
    let (clock, first) = (format!("clock[{number}]"), if number == 1 { &[3, 4][..] } else { &[] });
    let lesson = lesson(number, &[("steady", Pass, first), (&clock, Pass, &[1, 200])]);
    site.learn(&Lesson { retired: vec![format!("clock[{}]", number - 1)], ..lesson });
}

#[test]
fn five_hundred_runs_take_no_more_room_than_a_hundred() {
    let mut site = Site::keeping(50);
    let mut size_after = |runs: std::ops::Range<i64>| {
        runs.for_each(|number| run(&mut site, number));
        fs::metadata(site.file()).unwrap().len()
    };
    let (early, late) = (size_after(1..100), size_after(100..500));
    assert!(late <= early + early / 10, "{early} bytes grew to {late}");

    let memory = site.memory();
    assert_eq!((memory.tests.len(), memory.versions.len(), memory.snapshots.len()), (2, 1, 1));
    assert_eq!(covered(&memory, "steady"), [(SOURCE, vec![3, 4])]);
    let runs = memory.runs.unwrap();
    assert_eq!((runs.len(), runs[49].outcomes[0].seconds), (50, 0.000_499));
}

#[test]
fn coverage_moves_with_its_lines_and_stays_behind_where_they_were_rewritten() {
    let mut site = Site::new();
    site.learn(&lesson(1, &[("moved", Pass, &[3, 4]), ("rewritten", Pass, &[5, 200])]));
    site.write(SOURCE, &format!("new = 1\n{}", source(1)));
    site.learn(&lesson(2, &[("moved", Pass, &[]), ("rewritten", Pass, &[])]));
    let memory = site.memory();
    assert_eq!(covered(&memory, "moved"), [(SOURCE, vec![4, 5])]);
    assert_eq!(covered(&memory, "rewritten"), [(SOURCE, vec![5, 200])]);
    assert_eq!(memory.versions.len(), 2);
}

#[test]
fn tests_share_the_functions_that_they_go_through_alike() {
    let mut site = Site::new();
    let tests: [(_, _, &[u32]); 2] =
        [("a", Pass, &[2, 3, 11, 13, 21]), ("b", Pass, &[2, 3, 12, 21])];
    let mut lesson = lesson(1, &tests);
    let outline = [("inner", vec![11, 12]), ("outer", vec![2, 3, 21])];
    lesson.outlines.insert(SOURCE.into(), outline.map(|(name, lines)| (name.into(), lines)).into());
    site.learn(&lesson);
    let memory = site.memory();
    let parts = [vec![2, 3], vec![11, 13], vec![21]];
    assert_eq!(covered(&memory, "a"), parts.map(|lines| (SOURCE, lines)));
    assert_eq!(memory.line_sets.iter().len(), 4);
}

#[test]
fn a_remote_stops_growing() {
    let size = |folder: &Path| -> u64 {
        fs::read_dir(folder).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum()
    };
    let (mut site, remote) = (Site::keeping(10), tempfile::tempdir().unwrap());
    let mut most_in = |runs: std::ops::Range<i64>| {
        let push = |number| {
            run(&mut site, number);
            site.push(remote.path());
            size(remote.path())
        };
        runs.map(push).max().unwrap()
    };
    let (early, late) = (most_in(1..30), most_in(30..100));
    assert!(late <= early + early / 10, "{early} bytes grew to {late}");
    assert_eq!(site.fetch(remote.path()).runs(), 10);
}
