//! `--affected` and `--budget` leave out the right tests, and say so.

use std::collections::BTreeSet;

use crate::kits::Step::*;
use crate::kits::{Kit, Test};
use crate::project::{Project, USUAL};

const ALL: [&str; 5] = ["a1_stock", "a2_label", "b1_plain", "b2_tax", "b3_price"];

pub fn affected_runs_what_a_function_can_reach_and_then_nothing(kit: &'static dyn Kit) {
    let project = Project::learned(kit, &USUAL);
    project.edit("shop", "101", "100 + 1");
    project.run("--affected").passes().ran_only(&["b3_price"]).says("4 left out by --affected");
    project.run("--affected").passes().ran_only(&[]);
}

pub fn affected_keeps_the_users_of_a_constant(kit: &'static dyn Kit) {
    let project = Project::learned(kit, &USUAL);
    project.edit("shop", "303", "304");
    assert_eq!(project.run("--affected").fails().verdicts["b2_tax"], "fail");
}

pub fn affected_keeps_every_user_of_a_cached_result(kit: &'static dyn Kit) {
    let project = Project::learned(
        kit,
        &[(
            "a",
            &[("a1", &[Check("cached")]), ("a2", &[Check("cached")]), ("a3", &[Check("stock")])],
        )],
    );
    project.edit("shop", "404", "400 + 4");
    project.run("--affected").passes().ran_only(&["a1", "a2"]);
}

pub fn affected_follows_threads_and_child_processes(kit: &'static dyn Kit) {
    let project = Project::learned(
        kit,
        &[(
            "a",
            &[
                ("a1_plain", &[]),
                ("a2_thread", &[CheckInThread("price")]),
                ("a3_child", &[CheckStockInChild]),
            ],
        )],
    );
    project.edit("shop", "101", "100 + 1");
    project.run("--affected").passes().ran_only(&["a2_thread"]);
    project.learn();
    project.edit("depot", "202", "203");
    project.run("--affected -x").fails().starts_with("a3_child");
    project.edit("depot", "203", "200 + 2");
    project.run("--affected").passes().ran_only(&["a3_child"]);
}

pub fn affected_keeps_the_readers_of_a_data_file(kit: &'static dyn Kit) {
    let project = Project::learned(kit, &USUAL);
    project.write("label.txt", "506");
    assert_eq!(project.run("--affected").fails().verdicts["a2_label"], "fail");
}

pub fn affected_runs_everything_for_a_file_that_it_cannot_place(kit: &'static dyn Kit) {
    let project = Project::new(kit, &USUAL);
    project.configure("affects-none = ['*.md']\n");
    project.write("README.md", "Old");
    project.write("settings.cfg", "old");
    project.run("--affected").passes().ran_only(&ALL);
    project.wrapped("record").passes();
    project.write("README.md", "New");
    project.run("--affected").passes().ran_only(&[]);
    project.write("settings.cfg", "new");
    project.run("--affected").passes().ran_only(&ALL).says("settings.cfg may affect any test");
}

pub fn affected_keeps_a_failing_test_and_the_tests_that_always_run(kit: &'static dyn Kit) {
    let project = Project::learned(kit, &USUAL);
    project.configure("always = ['*plain*']\n");
    project.run("--affected").passes().ran_only(&["b1_plain"]);
    project.edit("depot", "202", "203");
    project.run("").fails();
    project.run("--affected").fails().says(&format!("FAILED {}", kit.id("a", "a1_stock")));
}

const SLOW: [(&str, &[Test]); 1] = [(
    "a",
    &[
        ("a1", &[Sleep(300)]),
        ("a2", &[Sleep(300)]),
        ("a3", &[Sleep(300)]),
        ("a4", &[Sleep(300)]),
        ("a5", &[Sleep(300)]),
        ("a6", &[Sleep(300), Check("price")]),
    ],
)];

pub fn a_share_starts_with_the_test_at_risk_and_gives_the_rest_their_turns(kit: &'static dyn Kit) {
    let project = Project::learned(kit, &SLOW);
    project.edit("shop", "101", "100 + 1");
    let mut seen = BTreeSet::new();
    for round in 0..6 {
        let ran = project.run("--budget 45%").passes().says("left out by --budget");
        assert!(
            ran.ran().len() <= 3 && (round > 0 || ran.ran().contains("a6")),
            "{:?}",
            ran.started
        );
        seen.extend(ran.started);
    }
    assert_eq!(seen.len(), 6, "{seen:?}");
}

pub fn a_time_budget_stops_a_run_of_which_nothing_is_known(kit: &'static dyn Kit) {
    let project = Project::new(kit, &SLOW);
    let ran = project.run("--budget 0.2s").passes().says("left out by --budget");
    assert!(ran.ran().len() < 6, "{:?}", ran.started);
}
