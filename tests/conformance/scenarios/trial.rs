//! A trial works with every runner.

use std::fs;

use crate::kits::Kit;
use crate::project::{Project, USUAL};

pub fn a_trial_finds_the_test_that_reveals_a_patch(kit: &'static dyn Kit) {
    let project = Project::new(kit, &USUAL);
    project.commit();
    project.edit("shop", "101", "102");
    project.write("../patches/dear.diff", &project.git(&["diff"]));
    project.edit("shop", "102", "101");
    project.wrapped("trial --patches ../patches --out ../suite --work ../work").passes();
    let faults = fs::read_to_string(project.root.join("../suite/faults.csv")).unwrap();
    let rows: Vec<&str> = faults.lines().skip(1).collect();
    assert_eq!(rows, [format!("dear,{},dear,", kit.id("b", "b3_price"))]);
    assert!(project.read("../suite/units.csv").contains(&kit.source("shop")));
}
