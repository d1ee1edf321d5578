//! What is particular to cargo test.

use crate::kits::Kit;
use crate::kits::Step::*;
use crate::kits::cargo::cargo_test;
use crate::project::{Project, USUAL};

crate::scenarios![[cargo_test]:
    a_workspace_with_every_kind_of_target_gets_the_bare_verdicts,
    whole_binaries_decide_though_the_tests_pass_apart,
    a_binary_too_slow_to_scout_runs_ahead_and_prints_in_its_place,
    a_binary_that_needs_an_earlier_one_is_forgiven,
    what_a_scout_leaves_behind_does_not_turn_the_build_red,
    the_projects_own_runner_is_kept,
    quiet_output_and_threads_give_every_verdict,
    recording_a_broken_tree_fails_and_leaves_no_profile,
];

const LIBRARY: &str = r#"/// ```
/// assert_eq!(till::double(2), 4);
/// ```
pub fn double(number: u32) -> u32 {
    number * 2
}

#[test]
fn doubles() {
    assert_eq!((double(0), env!("CARGO_PKG_NAME")), (0, &*std::env::var("CARGO_PKG_NAME").unwrap()));
}

#[test]
#[cfg(feature = "extra")]
#[should_panic]
fn only_with_the_feature() {
    panic!();
}
"#;

fn workspace(kit: &'static dyn Kit) -> Project {
    let mut project = Project::new(kit, &USUAL);
    project
        .write("Cargo.toml", &(project.read("Cargo.toml") + "\n[workspace]\nmembers = ['till']\n"));
    let manifest = "[package]\nname = 'till'\nversion = '0.1.0'\nedition = '2024'\n\n[features]\nextra = []\n\n[[test]]\nname = 'own'\nharness = false\n";
    project.write("till/Cargo.toml", manifest);
    project.write("till/src/lib.rs", LIBRARY);
    project.write("till/tests/own.rs", "fn main() {\n    assert_eq!(std::env::args().len(), 1);\n    assert_eq!(till::double(3), 6);\n    println!(\"test own ... ok\");\n}\n");
    project.add_arguments("--workspace --features till/extra --no-fail-fast");
    project
}

fn a_workspace_with_every_kind_of_target_gets_the_bare_verdicts(kit: &'static dyn Kit) {
    let project = workspace(kit);
    let bare = project.bare();
    project.wrapped("record").matches(&bare).passes();
    let ids: Vec<String> =
        project.costs().into_keys().filter(|id| id.starts_with("till")).collect();
    assert_eq!(ids, ["till doubles", "till only_with_the_feature", "till::doc/tests", "till::own"]);
    project.replace("till/src/lib.rs", "number * 2", "number * 3");
    project
        .run("")
        .matches(&project.bare())
        .says("FAILED till::own")
        .says("FAILED till::doc/tests");
    project.replace("till/src/lib.rs", "number * 3", "2 * number");
    project.run("--affected").passes().ran_only(&[]).says("3 passed");
}

fn whole_binaries_decide_though_the_tests_pass_apart(kit: &'static dyn Kit) {
    let project = Project::learned(kit, &[("a", &[("a1_sets", &[SetFlag]), ("a2", &[])])]);
    project
        .write_group("a", &[("a1_sets", &[SetFlag]), ("a2", &[]), ("a3_forbids", &[ForbidFlag])]);
    project.run("").matches(&project.bare()).fails().starts_with("a3_forbids");
}

fn a_binary_too_slow_to_scout_runs_ahead_and_prints_in_its_place(kit: &'static dyn Kit) {
    let project = Project::learned(
        kit,
        &[
            ("a", &[("a1", &[]), ("a2", &[])]),
            ("b", &[("b1", &[]), ("b2_price", &[Sleep(600), Check("price")])]),
        ],
    );
    project.edit("shop", "101", "100 + 1");
    let ran = project.run("").matches(&project.bare());
    assert_eq!(ran.started[ran.started.len() - 4..], ["b1", "b2_price", "a1", "a2"]);
    assert!(
        ran.stdout.find("test a2").unwrap() < ran.stdout.find("test b1").unwrap(),
        "{}",
        ran.stdout
    );
    project.edit("shop", "100 + 1", "102");
    project.run("-x").fails().ran_only(&["b1", "b2_price"]).says("to rerun pass `--test b`");
}

fn a_binary_that_needs_an_earlier_one_is_forgiven(kit: &'static dyn Kit) {
    let project = Project::new(kit, &[]);
    project.write(
        "tests/a.rs",
        "#[test]\nfn makes() {\n    std::fs::write(\"target/made\", \"\").unwrap();\n}\n",
    );
    project.write("tests/b.rs", "#[test]\nfn needs() {\n    store::shop::price();\n    std::fs::read(\"target/made\").unwrap();\n}\n");
    project.learn();
    std::fs::remove_file(project.root.join("target/made")).unwrap();
    project.write("tests/c.rs", "");
    project.write(
        "tests/b.rs",
        &project.read("tests/b.rs").replace("std::fs::read(", "std::fs::remove_file("),
    );
    project.run("").passes().says("order-dependent, and kept in place from now on: store::b needs");
}

fn what_a_scout_leaves_behind_does_not_turn_the_build_red(kit: &'static dyn Kit) {
    let project = Project::new(kit, &[]);
    let makes = "#[test]\nfn a_makes() {\n    store::shop::price();\n    std::fs::create_dir(\"target/made\").unwrap();\n}\n";
    project.write("tests/a.rs", &format!("{makes}#[test]\nfn b_removes() {{\n    std::fs::remove_dir(\"target/made\").unwrap();\n}}\n"));
    project.learn();
    project.edit("shop", "101", "100 + 1");
    project.run("").passes().says("trying tests ahead broke the run");
    project.edit("shop", "100 + 1", "101");
    project.run("").passes().never_says("FAILED");
}

fn the_projects_own_runner_is_kept(kit: &'static dyn Kit) {
    let project = Project::new(kit, &[]);
    project.write(
        ".cargo/config.toml",
        "[target.'cfg(all())']\nrunner = ['env', 'THROUGH_RUNNER=1']\n",
    );
    project.replace("Cargo.toml", "doctest = false\n", "");
    let check = "std::env::var(\"THROUGH_RUNNER\").unwrap();";
    project.write("src/lib.rs", &format!("//! ```\n//! {check}\n//! ```\npub mod depot;\n"));
    project.write("tests/a.rs", &format!("#[test]\nfn sees_it() {{\n    {check}\n}}\n"));
    project.run("").matches(&project.bare()).passes().says("2 passed");
}

fn quiet_output_and_threads_give_every_verdict(kit: &'static dyn Kit) {
    let mut project = Project::learned(kit, &USUAL);
    project.edit("shop", "303", "304");
    for arguments in ["-q", "-- --test-threads 3", "-- --nocapture"] {
        project.command = kit.command();
        project.add_arguments(arguments);
        project
            .run("")
            .fails()
            .says("FAILED store::b b2_tax")
            .says("1 failed, 4 passed, 1 skipped");
    }
}

fn recording_a_broken_tree_fails_and_leaves_no_profile(kit: &'static dyn Kit) {
    let project = Project::new(kit, &USUAL);
    project.write("build.rs", "fn main() {}\n");
    project.edit("shop", "101", "102");
    project.commit();
    project.wrapped("record").matches(&project.bare()).fails();
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}
