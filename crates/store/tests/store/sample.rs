//! A store and a remote that format 1 wrote, which every later release has to open whole.
//!
//! `cargo test --workspace --test store -- --ignored` writes the sample of today's format, unless
//! there is one. A sample of a released format is never made again.

use std::fs;
use std::path::{Path, PathBuf};

use firstfail_core::history::Status::{Fail, Flaky, Pass, Skip};
use firstfail_store::fingerprint::{digest, line_hashes};
use firstfail_store::{Account, ChangedFile, Fidelity, Lesson, Memory, Restraint, Store};

use crate::site::{SOURCE, Site, covered, lesson, source, verdicts};

const FORMAT: u32 = 1;

fn sample(format: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/samples/format-{format}"))
}

fn account() -> Account {
    let lines = Some(vec![3..5, 9..10]);
    Account {
        technique: "risk".to_owned(),
        exit_code: 1,
        seconds: 2.5,
        first_failure: Some(0.5),
        moved: vec![true, false],
        reasons: vec![(0, vec!["runs a changed line".to_owned()])],
        changes: vec![ChangedFile {
            path: SOURCE.to_owned(),
            digest: Some(7),
            is_new: false,
            lines,
        }],
    }
}

/// Uses every table, part and field.
#[test]
#[ignore = "it writes into the source tree"]
fn make_the_sample() {
    fs::create_dir_all(sample(FORMAT).parent().unwrap()).unwrap();
    fs::create_dir(sample(FORMAT)).expect("there is no sample of this format yet");
    let mut site = Site::new();
    site.store.add_runs(&[lesson(10, &[("reported", Flaky, &[])]).run], site.keep).unwrap();
    site.write("data.json", "{}");
    site.write(".env", "KEY=1");
    site.write(".gitignore", ".env");
    let named = |name: &str, lesson| Lesson {
        runner: "pytest".into(),
        configuration: name.into(),
        ..lesson
    };
    site.learn(&named("old", lesson(20, &[("gone", Pass, &[1]), ("skipped", Pass, &[8])])));

    let mut first = Lesson {
        build: Some("build".to_owned()),
        retired: vec!["gone".to_owned()],
        load_time: Some([(SOURCE.to_owned(), vec![1])].into()),
        openings: [(SOURCE.to_owned(), vec![2])].into(),
        leave_alone: vec!["fragile.py".to_owned()],
        setups: vec![("database".to_owned(), 1.5)],
        unscoutable: true,
        ..named("new", lesson(30, &[("größe[1]", Pass, &[2, 150])]))
    };
    first.run.changed_files = vec![SOURCE.to_owned()];
    let test = &mut first.tests[0];
    (test.file, test.container) = (Some("test_a.py".to_owned()), "test_a".to_owned());
    (test.restraint, test.unrecordable, test.fidelity) =
        (Restraint::Barrier, true, Fidelity::Opaque);
    test.footprint.as_mut().unwrap().insert("data.json".to_owned(), Vec::new());
    site.learn(&first);
    site.learn(&Lesson {
        build: first.build,
        order: vec![1, 0],
        account: account(),
        loading_seconds: 0.25,
        unrecordable: true,
        ..named("new", lesson(40, &[("skipped", Skip, &[]), ("failing", Fail, &[3])]))
    });
    site.push(&sample(FORMAT).join("remote"));
    fs::copy(site.file(), sample(FORMAT).join("store.sqlite")).unwrap();
}

fn assert_whole(store: &Store) -> Memory {
    let memory = store.recall_with_runs().unwrap();
    let runs = [
        ("run-10".to_owned(), [("reported", Flaky)].into()),
        ("run-20".to_owned(), [("skipped", Pass)].into()),
        ("build".to_owned(), [("größe[1]", Pass), ("skipped", Skip), ("failing", Fail)].into()),
    ];
    assert_eq!(verdicts(&memory), runs);
    assert_eq!(memory.runs.as_ref().unwrap()[2].changed_files, [SOURCE]);
    let times: Vec<_> = memory.tests.iter().map(|it| (&*it.name, it.seconds.unwrap())).collect();
    assert_eq!(
        times,
        [("skipped", 20e-6), ("größe[1]", 30e-6), ("failing", 40e-6), ("reported", 10e-6)]
    );
    let test = &memory.tests[1];
    assert_eq!(
        (test.runner(), test.file(), test.container()),
        (Some("pytest"), Some("test_a.py"), Some("test_a"))
    );
    let state = test.state.as_ref().unwrap();
    assert_eq!(
        (test.restraint, test.unrecordable, state.fidelity),
        (Restraint::Barrier, true, Fidelity::Opaque)
    );
    assert_eq!(covered(&memory, "größe[1]"), [(SOURCE, vec![2, 150]), ("data.json", vec![])]);
    assert_eq!(covered(&memory, "failing"), [(SOURCE, vec![3])]);

    let files = &memory.snapshots[state.passed_on.unwrap() as usize].versions;
    let files: Vec<_> = files.iter().map(|&version| &memory.versions[version as usize]).collect();
    let flags: Vec<_> = files.iter().map(|it| (&*it.path, it.is_used)).collect();
    assert_eq!(
        flags,
        [(".env", false), (".gitignore", false), (SOURCE, true), ("data.json", true)]
    );
    let text = source(0).into_bytes();
    assert_eq!(
        (files[2].digest, &files[2].line_hashes),
        (digest(&text), &Some(line_hashes(&text)))
    );
    assert_eq!(files[2].outline, [("f".to_owned(), (1..=200).collect())]);

    let it = memory.configuration.as_ref().unwrap();
    assert_eq!(
        (&*it.name, it.loading_seconds, it.unrecordable, it.unscoutable),
        ("new", 0.25, true, true)
    );
    let lines = it.line_sets().flat_map(|&set| memory.line_sets.get(set).lines());
    assert_eq!(lines.collect::<Vec<_>>(), [1, 2]);
    assert_eq!((memory.setups["database"], &*memory.left_alone[0]), (1.5, "fragile.py"));
    let old = store.recall(Some("pytest"), Some("old")).unwrap();
    assert_eq!(covered(&old, "skipped"), [(SOURCE, vec![8])]);
    memory
}

#[test]
fn a_store_of_format_1_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(sample(1).join("store.sqlite"), folder.path().join("store.sqlite")).unwrap();
    let store = Store::open(folder.path()).unwrap();
    assert_eq!(assert_whole(&store).versions[0].digest, digest(b"KEY=1"));
    store.known_files().unwrap();
    let last = store.last_run().unwrap().unwrap();
    assert_eq!(
        (&*last.id, last.started, &*last.runner, last.account),
        ("build", 40, "pytest", account())
    );
    assert_eq!(last.order, ["failing", "skipped"]);
}

#[test]
fn a_remote_of_format_1_is_pulled_whole() {
    let mut site = Site::new();
    site.pull(&sample(1).join("remote"));
    assert!(assert_whole(&site.store).versions[0].is_withheld());
}
