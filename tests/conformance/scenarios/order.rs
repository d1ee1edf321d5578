//! The broken test goes first.

use crate::kits::Kit;
use crate::kits::Step::*;
use crate::project::{Project, USUAL};

pub fn the_first_run_says_that_it_is_learning_and_keeps_the_order(kit: &'static dyn Kit) {
    let project = Project::new(kit, &USUAL);
    let bare = project.bare();
    assert_eq!(project.run("").matches(&bare).says("learning").started, bare.started);
    assert_eq!(project.run("").matches(&bare).says("nothing changed").started, bare.started);
}

pub fn the_test_of_a_changed_line_goes_first_and_x_leaves_the_rest_out(kit: &'static dyn Kit) {
    let project = Project::learned(kit, &USUAL);
    project.edit("shop", "101", "102");
    let id = kit.id("b", "b3_price");
    assert_eq!(project.order()[0], id);
    let ran = project.run("-x").starts_with("b3_price").says(&format!("\nFAILED {id}\n"));
    let ran = ran.says("1 line changed in").says("at rank 1 of 6").says("left out by -x");
    assert!(!ran.ran().contains("a1_stock"), "{:?}", ran.started);
    assert!(ran.stdout.contains("102"), "the runner's own message is missing:\n{}", ran.stdout);
    assert_eq!((ran.our_lines().len(), ran.code), (2, project.bare().code), "{}", ran.stderr);
}

pub fn an_unfixed_failure_goes_first_again(kit: &'static dyn Kit) {
    let project = Project::new(kit, &USUAL);
    project.edit("shop", "101", "102");
    project.run("").fails();
    project.run("-x").fails().starts_with("b3_price");
}

pub fn the_users_of_a_changed_constant_go_first(kit: &'static dyn Kit) {
    let project = Project::learned(kit, &USUAL);
    project.edit("shop", "303", "304");
    project.run("-x").fails().starts_with("b2_tax");
}

pub fn a_new_test_goes_first(kit: &'static dyn Kit) {
    let project = Project::learned(kit, &USUAL);
    project.write_group("c", &[("c1_new", &[]), ("c2_new", &[])]);
    project.run("").passes().starts_with("c1_new");
}

pub fn an_empty_store_goes_by_the_git_diff(kit: &'static dyn Kit) {
    let project = Project::new(kit, &USUAL);
    project.commit();
    project.edit("shop", "101", "102");
    project.run("-x").fails().starts_with("b3_price").says("since HEAD");
    assert!(project.exported("changes.csv").contains(&kit.source("shop")));
}

pub fn an_exported_store_gives_the_same_orders(kit: &'static dyn Kit) {
    let mut project = Project::learned(kit, &USUAL);
    project.edit("shop", "101", "100 + 1");
    kit.narrow(&mut project, "price");
    project.run("").passes();
    project.edit("depot", "202", "203");
    project.edit("shop", "303", "304");
    let folder = project.scratch.path().join("suite");
    let folder = folder.to_str().unwrap();
    project.ask(&["export", folder]);
    for technique in ["risk", "acov-stat", "fi-acov-func-bdiff"] {
        assert_eq!(
            project.ask(&["order", folder, "-t", technique]),
            project.ask(&["order", "-t", technique])
        );
    }
}

pub fn other_techniques_order_a_run(kit: &'static dyn Kit) {
    let project = Project::new(kit, &USUAL);
    project.run("--technique T9").passes().says("needs");
    project.wrapped("record").passes();
    project.edit("shop", "101", "100 + 1");
    project.run("--technique T9").passes().starts_with("b3_price");
}

pub fn tests_of_one_name_in_two_files_stay_two(kit: &'static dyn Kit) {
    let project = Project::learned(
        kit,
        &[("a", &[("same", &[Check("stock")])]), ("b", &[("same", &[Check("price")])])],
    );
    project.edit("shop", "101", "102");
    assert_eq!(project.order(), [kit.id("b", "same"), kit.id("a", "same")]);
}

pub fn a_renamed_file_leaves_no_old_ids(kit: &'static dyn Kit) {
    let project =
        Project::learned(kit, &[("a", &[("one", &[]), ("two", &[])]), ("b", &[("three", &[])])]);
    project.remove_group("b");
    project.write_group("c", &[("three", &[])]);
    project.write_group("a", &[("one", &[])]);
    project.run("").passes();
    assert_eq!(
        project.costs().into_keys().collect::<Vec<_>>(),
        [kit.id("a", "one"), kit.id("c", "three")]
    );
}

pub fn a_skip_teaches_no_time_and_times_keep_microseconds(kit: &'static dyn Kit) {
    let project = Project::learned(kit, &[("a", &[("quick", &[]), ("slow", &[Sleep(300)])])]);
    let before = project.costs();
    assert!(before[&kit.id("a", "slow")] >= 0.2, "{before:?}");
    assert!(
        before.values().any(|cost| !((cost * 1e6).round() as u64).is_multiple_of(1000)),
        "{before:?}"
    );
    project.write_group("a", &[("quick", &[]), ("slow", &[Skip])]);
    project.run("").passes();
    project.run("").passes();
    assert_eq!(project.costs()[&kit.id("a", "slow")], before[&kit.id("a", "slow")]);
}
