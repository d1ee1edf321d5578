//! Changes are found wherever the project and its store are, and stay pending until tested.

use std::fs;

use crate::kits::Kit;
use crate::kits::Step::*;
use crate::project::{Project, USUAL};

pub fn a_call_from_a_subfolder_sees_the_same_tests_and_changes(kit: &'static dyn Kit) {
    let mut project = Project::learned(kit, &USUAL);
    project.folder = project.root.join("tests");
    project.edit("shop", "101", "102");
    project.run("-x").starts_with("b3_price").says(&format!("FAILED {}", kit.id("b", "b3_price")));
    assert_eq!(project.order().len(), 6);
    assert!(!project.folder.join(".firstfail").exists());
}

pub fn coverage_follows_its_lines_through_later_edits(kit: &'static dyn Kit) {
    let mut project = Project::learned(kit, &USUAL);
    let source = kit.source("shop");
    project.write(&source, &("\n".repeat(5) + &project.read(&source)));
    kit.narrow(&mut project, "stock");
    project.run("").passes();
    project.widen();
    project.edit("shop", "101", "102");
    project.run("-x").fails().starts_with("b3_price");
}

pub fn a_filter_holds_and_leaves_the_change_pending_for_the_rest(kit: &'static dyn Kit) {
    let mut project = Project::learned(kit, &USUAL);
    let cost = project.costs()[&kit.id("b", "b3_price")];
    project.edit("shop", "101", "102");
    kit.narrow(&mut project, "stock");
    project.run("").matches(&project.bare()).ran_only(&["a1_stock"]);
    assert_eq!(project.costs()[&kit.id("b", "b3_price")], cost);
    project.widen();
    project.run("--affected -x").fails().starts_with("b3_price");
}

pub fn a_file_edited_during_a_run_stays_pending(kit: &'static dyn Kit) {
    let mut project = Project::learned(
        kit,
        &[(
            "a",
            &[
                ("a1_stock", &[Check("stock")]),
                ("a2_price", &[Check("price")]),
                ("a3_edits", &[Edit("shop", "101", "102")]),
            ],
        )],
    );
    project.set("TEST_EDITS", "1");
    project.run("").passes();
    project.variables.clear();
    project.run("--affected -x").fails().starts_with("a2_price");
}

pub fn the_store_helps_in_a_shallow_clone_and_in_a_worktree(kit: &'static dyn Kit) {
    let mut project = Project::learned(kit, &USUAL);
    project.commit();
    project.edit("shop", "101", "102");
    project.commit();
    let store = project.root.join(".firstfail/store.sqlite");
    let (clone, worktree) =
        (project.scratch.path().join("clone"), project.scratch.path().join("worktree"));
    project.git(&[
        "clone",
        "--quiet",
        "--depth=1",
        &format!("file://{}", project.root.display()),
        clone.to_str().unwrap(),
    ]);
    project.git(&["worktree", "add", "--quiet", "--detach", worktree.to_str().unwrap()]);
    for copy in [clone, worktree] {
        fs::create_dir(copy.join(".firstfail")).unwrap();
        fs::copy(&store, copy.join(".firstfail/store.sqlite")).unwrap();
        project.move_to(copy);
        project.run("-x").fails().starts_with("b3_price").says("since the tests last passed");
        assert_eq!(project.git(&["status", "--porcelain"]), "");
    }
}

pub fn a_base_adds_its_diff_and_a_missing_one_is_named(kit: &'static dyn Kit) {
    let project = Project::new(kit, &USUAL);
    project.commit();
    project.edit("shop", "101", "100 + 1");
    project.commit();
    project.learn();
    project.run("--affected --base HEAD~1").passes().ran_only(&["b3_price"]).says("HEAD~1");
    project
        .run("--base no-such-branch")
        .matches(&project.bare())
        .says("warning: cannot compare with `no-such-branch`");
}
