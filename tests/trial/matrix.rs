//! What goes into the fault matrix, and what is set aside.

use serde_json::json;

use crate::project::{Project, SHOP, outcomes};

#[test]
fn a_version_has_the_faults_of_its_folder_and_its_harmless_edits_too() {
    let project = Project::shell(&[]);
    project.patch("v1/dear", "shop.sh", "101", "111");
    project.patch("v1/note", "shop.sh", "\nunused", "\n# Kept.\nunused");
    project.patch("v1/typo", "shop.sh", "202; }", "202;");
    project.patch("gone", "shop.sh", "stock() { echo 202; }\n", "");
    project.patch("idle", "shop.sh", "echo 0", "echo 1");
    project
        .write("../patches/stale.patch", "--- a/shop.sh\n+++ b/shop.sh\n@@ -1 +1 @@\n-old\n+new\n");
    let result = project.trial(&[]);
    assert_eq!(
        outcomes(&result),
        [
            "gone revealed",
            "idle harmless",
            "stale does-not-apply",
            "v1/dear revealed",
            "v1/note harmless",
            "v1/typo does-not-build"
        ]
    );
    assert_eq!(
        project.rows("faults.csv", 3),
        ["gone stock gone", "gone total gone", "v1/dear price v1", "v1/dear total v1"]
    );
    assert_eq!(
        project.rows("changes.csv", 4),
        ["gone shop.sh 3 deleted", "v1 shop.sh 1 modified", "v1 shop.sh 4 inserted-after"]
    );
}

#[test]
fn tests_that_cannot_be_trusted_are_set_aside() {
    let project = Project::shell(&[
        ("a-sets", "touch flag"),
        ("b-needs", "rm flag"),
        ("broken", "false"),
        ("flaky", "test $(grep -c flaky $LOG) != 1"),
        ("late-flaky", "test $(($(grep -c late- $LOG) % 4)) != 0"),
        ("skipped", "exit 77"),
        ("spoiled", "test $(price) = 101 || touch spoiled; test ! -e spoiled"),
    ]);
    project.patch("dear", "shop.sh", "101", "111");
    let result = project.trial(&[]);
    assert_eq!(
        result["tests_set_aside"],
        json!({"flaky": ["flaky", "late-flaky", "spoiled"], "order-dependent": ["b-needs"], "failing": ["broken"], "skipped": ["skipped"]})
    );
    assert_eq!(project.rows("tests.csv", 1), ["a-sets", "price", "stock", "total"]);
    assert_eq!(project.rows("faults.csv", 2), ["dear price", "dear total"]);
}

#[test]
fn a_test_that_hangs_reveals_its_fault_and_is_ended_however_stubborn() {
    let project = Project::shell(&[("hangs", "unused")]);
    let stubborn = "trap '' INT TERM; echo $$ > $LOG.pid; sleep 600";
    project.patch(
        "loop",
        "shop.sh",
        "202; }\n\nunused() { echo 0",
        &format!("0; }}\n\nunused() {{ {stubborn}"),
    );
    project.trial(&["--timeout", "3s"]);
    assert_eq!(project.rows("faults.csv", 2), ["loop hangs", "loop stock", "loop total"]);
    project.shell_out("case $(ps -o stat= -p $(cat $LOG.pid)) in ''|Z*) ;; *) exit 1;; esac");
}

#[test]
fn a_patch_that_hangs_everything_is_given_up() {
    let project = Project::shell(&[]);
    project.patch("loop", "shop.sh", "\nunused", "\nsleep 600\nunused");
    assert_eq!(outcomes(&project.trial(&["--timeout", "2s"])), ["loop hangs"]);
}

#[test]
fn a_trivial_fault_begins_above_a_fifth_of_the_tests() {
    let names = ["a", "b", "c", "d", "e", "f", "g"];
    let project = Project::shell(
        &names.map(|name| (name, if name == "a" { "test $(stock) = 202" } else { "true" })),
    );
    project.patch("three", "shop.sh", "202", "0");
    project.patch("two", "shop.sh", "101", "0");
    assert_eq!(outcomes(&project.trial(&["--skip-trivial"])), ["three trivial", "two revealed"]);
}

#[test]
fn reverting_undoes_source_changes_under_todays_tests() {
    let project = Project::shell(&[]);
    project.write("firstfail.toml", &project.read("firstfail.toml").replace("shop.sh", "shop.c"));
    let step = |subject, text: String| {
        project.write("shop.c", &text);
        project.commit(subject);
    };
    project.write("tests/price", "true");
    step("Start", SHOP.replace("101", "1").replace("202", "2"));
    step("Count some", SHOP.replace("101", "1").replace("202", "20"));
    project.write("tests/price", "test $(price) = 101");
    step("Fix the price", SHOP.replace("202", "20"));
    step("Count all", SHOP.to_owned());
    project.write("README", "Words");
    project.commit("Explain");
    let result = project.trial(&["--revert", "9"]);
    let unnamed = |rows: Vec<String>| {
        Vec::from_iter(rows.iter().map(|row| row.split_once(' ').unwrap().1.to_owned()))
    };
    assert_eq!(
        unnamed(outcomes(&result)),
        ["Count all revealed", "Fix the price revealed", "Count some does-not-apply"]
    );
    assert_eq!(
        unnamed(project.rows("faults.csv", 2)),
        ["Count all stock", "Count all total", "Fix the price price", "Fix the price total"]
    );
}

#[test]
fn patches_from_git_can_rename_files_and_none_reaches_outside_the_copy() {
    let project = Project::shell(&[("data", "test -e data.txt")]);
    project.write("data.txt", "1\n");
    project.write("../outside/file", "old\n");
    project.shell_out("ln -s ../outside linked");
    project.commit("Start");
    project.shell_out(
        "git mv data.txt other.txt; git diff HEAD > ../patches/renamed.patch; git reset -q --hard",
    );
    project.patch("through-link", "linked/file", "old", "new");
    project.patch("upwards", "../outside/file", "old", "new");
    project.patch("dear", "shop.sh", "101", "111");
    assert_eq!(
        outcomes(&project.trial(&[])),
        [
            "dear revealed",
            "renamed revealed",
            "through-link does-not-apply",
            "upwards does-not-apply"
        ]
    );
    assert_eq!(project.read("../outside/file"), "old\n");
}

#[test]
fn plain_diffs_can_add_and_remove_files_and_a_removed_script_comes_back_executable() {
    let project = Project::shell(&[("script", "bin/tool && test ! -e bin/new")]);
    project.write("bin/tool", "true\n");
    project.shell_out(
        "chmod +x bin/tool; diff -u bin/tool /dev/null > ../patches/gone.diff || true
        echo new | diff -u --label /dev/null --label bin/new /dev/null - > ../patches/new.diff || true",
    );
    project.trial(&[]);
    assert_eq!(project.rows("faults.csv", 2), ["gone script", "new script"]);
}

#[test]
fn the_users_repository_is_out_of_reach_even_from_a_git_hook() {
    let project = Project::shell(&[("stages", "touch made; git add made")]);
    project.commit("Start");
    project.shell_out("touch staged; git add staged");
    project.patch("dear", "shop.sh", "101", "111");
    let repository = project.root.join(".git");
    // By a path that is not moved to the copy.
    project.shell_out("ln -s shop/.git ../repository");
    let index = std::fs::read(repository.join("index")).unwrap();
    let mut trial = project.trial_command(&[]);
    trial
        .env("GIT_DIR", project.home.join("repository"))
        .env("GIT_INDEX_FILE", project.home.join("repository/index"));
    assert!(trial.output().unwrap().status.success());
    assert_eq!(std::fs::read(repository.join("index")).unwrap(), index);
    assert!(project.rows("tests.csv", 1).contains(&"stages".into()));
}

#[test]
fn what_cannot_work_is_refused_before_any_test_runs() {
    let project = Project::shell(&[]);
    project.write("../mine/tests.csv", "test\nmine\n");
    project.write("../notes/1.txt", "");
    for (arguments, words) in [
        (&["--out", "../mine"][..], "not from an earlier export"),
        (&["--out", "."], "a folder of its own"),
        (&["--work", "../mine"], "holds other files"),
        (&["--work", "inside"], "inside the project"),
        (&["--patches", "../notes"], "ends in .patch or .diff"),
        (&["--revert", "1"], "git history"),
        (&["--", "true"], "each test's verdict"),
    ] {
        let complaint = project.complaint(arguments);
        assert!(complaint.contains(words), "{complaint}");
    }
    let homeless = project.trial_command(&[]).env("XDG_CACHE_HOME", "/dev/null").output().unwrap();
    assert!(String::from_utf8_lossy(&homeless.stderr).contains("name another with --work"));
    assert_eq!(project.read("../log"), "");
    project.write("shop.sh", "not (shell");
    let complaint = project.complaint(&[]);
    assert!(
        complaint.contains("do not build or load") && complaint.contains("shop.sh"),
        "{complaint}"
    );
}
