//! Every test runs on exactly one shard, whatever each shard's store knows.

use crate::kits::Kit;
use crate::project::{Project, USUAL};

const ALL: [&str; 5] = ["a1_stock", "a2_label", "b1_plain", "b2_tax", "b3_price"];

pub fn shards_with_and_without_a_store_run_each_test_once(kit: &'static dyn Kit) {
    let project = Project::learned(kit, &USUAL);
    project.ask(&["plan", "--shards", "2", "--out", "../plan.json"]);
    project.edit("shop", "101", "102");
    // The store of the second shard cannot be made, as its folder is a file.
    let shards = ["1/2", "2/2 --store ../plan.json"]
        .map(|shard| project.run(&format!("--plan ../plan.json --shard {shard}")));
    let mut decided = Vec::new();
    for shard in shards.map(|shard| shard.says("left out by --shard")) {
        let own = || shard.verdicts.iter().filter(|(_, verdict)| **verdict != "skip");
        assert_eq!(shard.code != 0, own().any(|(name, _)| name == "b3_price"), "{}", shard.stderr);
        decided.extend(own().map(|(name, _)| name.clone()));
    }
    decided.sort();
    assert_eq!(decided, ALL);
}

pub fn a_shard_with_no_tests_passes(kit: &'static dyn Kit) {
    let project = Project::new(kit, &USUAL);
    project.run("--shard 1000/1000").passes().ran_only(&[]).says("left out by --shard 1000/1000");
}
