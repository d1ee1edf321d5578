//! Our trouble is never theirs, and the project is left untouched.

use std::fs;
use std::process::Stdio;

use crate::kits::Kit;
use crate::project::{Project, USUAL};

const STORE: &str = ".firstfail/store.sqlite";

#[track_caller]
fn runs_natively_with_one_warning(project: &Project, words: &[String], cause: &str) {
    let bare = project.bare();
    let ran = project.execute(words).matches(&bare).says(cause);
    assert_eq!(
        (ran.stderr.matches("firstfail: warning").count(), &ran.started),
        (1, &bare.started),
        "{}",
        ran.stderr
    );
}

pub fn a_damaged_store_is_set_aside_and_the_tests_run(kit: &'static dyn Kit) {
    let project = Project::learned(kit, &USUAL);
    let half = fs::read(project.root.join(STORE)).unwrap()[..6000].to_vec();
    fs::write(project.root.join(STORE), &half).unwrap();
    project.edit("shop", "101", "102");
    runs_natively_with_one_warning(&project, &project.words("run --affected"), "damaged");
    assert_eq!(fs::read(project.root.join(format!("{STORE}.damaged-1"))).unwrap(), half);
    project.run("").fails().says("learning").never_says("warning");
}

pub fn a_store_that_cannot_be_used_gets_one_warning(kit: &'static dyn Kit) {
    let project = Project::learned(kit, &USUAL);
    project.edit("shop", "101", "102");
    let whole = fs::read(project.root.join(STORE)).unwrap();
    // In SQLite's header, byte 18 can mark a file read-only even for root, and 60 to 63 hold our format.
    for (byte, cause) in [(18, "readonly"), (63, "newer firstfail")] {
        let mut altered = whole.clone();
        altered[byte] = 99;
        fs::write(project.root.join(STORE), &altered).unwrap();
        runs_natively_with_one_warning(&project, &project.words("run"), cause);
        assert!(fs::read(project.root.join(STORE)).unwrap() == altered);
    }
    runs_natively_with_one_warning(
        &project,
        &project.words("run --store label.txt/store"),
        "cannot use the store",
    );
}

pub fn a_full_disk_gets_one_warning(kit: &'static dyn Kit) {
    let project = Project::new(kit, &USUAL);
    if !std::path::Path::new("/dev/full").exists() {
        return crate::kits::skip("/dev/full");
    }
    project.learn();
    // SQLite has to write its journal before anything else.
    std::os::unix::fs::symlink("/dev/full", project.root.join(format!("{STORE}-journal"))).unwrap();
    runs_natively_with_one_warning(&project, &project.words("run"), "cannot use the store");
}

pub fn the_project_is_untouched_and_the_store_holds_no_secret(kit: &'static dyn Kit) {
    let mut project = Project::new(kit, &USUAL);
    project.commit();
    project.set("API_TOKEN", "secret-value");
    project.learn();
    project.edit("shop", "101", "918273645");
    project.run("").fails();
    kit.narrow(&mut project, "secret_argument");
    project.run("");
    assert_eq!(project.git(&["status", "--porcelain"]), format!(" M {}\n", kit.source("shop")));
    let names = fs::read_dir(project.root.join(".firstfail"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name());
    assert_eq!(
        names.collect::<std::collections::BTreeSet<_>>(),
        [".gitignore".into(), "store.sqlite".into()].into()
    );
    let stored = crate::unpacked::store(&project.root.join(STORE));
    assert!(stored.contains("b3_price"));
    for secret in ["secret", "918273645", "amount", project.scratch.path().to_str().unwrap()] {
        assert!(!stored.contains(secret), "{secret}");
    }
}

pub fn several_runs_at_once_lose_nothing(kit: &'static dyn Kit) {
    let project = Project::new(kit, &USUAL);
    project.bare().passes();
    let start = |_| {
        project
            .prepare(&project.words("run"))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for child in (0..4).map(start).collect::<Vec<_>>() {
        project
            .outcome(child.wait_with_output().unwrap())
            .passes()
            .never_says("firstfail: warning");
    }
    assert_eq!(project.history("b", "b3_price").len(), 4);
}

pub fn the_store_keeps_the_newest_runs(kit: &'static dyn Kit) {
    let project = Project::learned(kit, &USUAL);
    project.configure("keep-runs = 2\n");
    project.run("").passes();
    project.edit("shop", "101", "102");
    project.run("").fails();
    assert_eq!(project.history("b", "b3_price"), ["pass", "fail"]);
}
