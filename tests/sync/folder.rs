//! A folder as the remote, and all that does not depend on the kind of remote.

use std::fs;

use serde_json::json;
use tempfile::tempdir;

use crate::Remote;
use crate::machine::{Machine, TESTS, files};

#[test]
fn thirty_two_processes_at_once_lose_no_run() {
    Remote::folder(&tempdir().unwrap()).loses_no_run_of_32_processes_at_once();
}

#[test]
fn a_shallow_clone_gets_the_same_order() {
    Remote::folder(&tempdir().unwrap()).gives_a_shallow_clone_the_same_order();
}

#[test]
fn a_second_sync_changes_nothing_on_either_side() {
    let machine = Machine::new();
    machine.text("record");
    assert!(machine.text("sync ../new/remote").starts_with("Pulled nothing new. Pushed 1 run."));
    let state = || (files(&machine.root.join("../new/remote")), machine.json("why"));
    let (before, nothing) = (state(), json!({"runs": 0, "changed": false}));
    let again = machine.json("sync ../new/remote");
    assert_eq!([&again["pulled"], &again["pushed"]], [&nothing; 2]);
    assert_eq!(state(), before);
}

#[test]
fn each_option_goes_one_way_and_a_pull_request_only_pulls() {
    let (folder, mut machine, other) = (tempdir().unwrap(), Machine::new(), Machine::new());
    let sync = Remote::folder(&folder).sync();
    machine.text("run");
    assert!(machine.text("sync ../missing --pull").ends_with("The remote is empty.\n"));
    assert!(!machine.root.join("../missing").exists());
    other.text("run");
    other.text(&sync);

    let before = files(folder.path());
    machine.variables = vec![("GITHUB_EVENT_NAME", "pull_request".into())];
    machine.call(&sync).exits(0).says("GITHUB_EVENT_NAME shows a pull request");
    assert_eq!((machine.runs().len(), files(folder.path())), (2, before));
    assert_eq!(machine.json(&format!("{sync} --push"))["remote"]["runs"], 2);
    other.text(&format!("{sync} --push"));
    assert_eq!(other.runs().len(), 1);

    machine.variables =
        vec![("GITHUB_EVENT_NAME", "push".into()), ("BUILDKITE_PULL_REQUEST", "false".into())];
    machine.text("run");
    assert_eq!(machine.json(&sync)["pushed"]["runs"], 1);
}

#[test]
fn the_shards_of_a_build_become_one_run() {
    let folder = tempdir().unwrap();
    let remote = Remote::folder(&folder);
    for (build, shard) in [("41", 1), ("42", 1), ("41", 2), ("42", 2)] {
        let machine =
            Machine { variables: vec![("GITHUB_RUN_ID", build.into())], ..Machine::new() };
        machine.text(&format!("run --shard {shard}/2"));
        machine.text(&format!("{} --push", remote.sync()));
    }
    let fresh = remote.machine();
    assert_eq!(fresh.json(&remote.sync())["pulled"]["runs"], 2);
    fresh.text("export ../exported");
    let history = fs::read_to_string(fresh.root.join("../exported/history.csv")).unwrap();
    for run in fresh.runs() {
        assert_eq!(history.matches(&run).count(), TESTS.len(), "{history}");
    }
}

#[test]
fn objects_that_cannot_be_used_are_named_and_left_alone_and_the_loss_is_made_good() {
    let (folder, machine) = (tempdir().unwrap(), Machine::new());
    let sync = Remote::folder(&folder).sync();
    machine.text("record");
    machine.text(&sync);
    let (name, whole) = files(folder.path()).remove(0);
    let altered = |place: usize| {
        let mut bytes = whole.clone();
        bytes[place] ^= 2;
        bytes
    };
    let spoiled = [
        (name.as_str(), whole[..whole.len() / 2].to_vec(), "it is damaged (it is cut short"),
        ("empty.firstfail-sync", Vec::new(), "it is damaged"),
        ("flipped.firstfail-sync", altered(whole.len() / 2), "it is damaged"),
        ("newer.firstfail-sync", altered(10), "it has format 3, from a newer firstfail"),
    ];
    spoiled.iter().for_each(|(name, bytes, _)| fs::write(folder.path().join(name), bytes).unwrap());
    let vast = folder.path().join("vast.firstfail-sync");
    fs::File::create(&vast).unwrap().set_len(1 << 40).unwrap();

    let fresh = Machine::new();
    let mut ran = fresh.call(&sync).exits(0).says("past the limits of size");
    for (name, _, cause) in &spoiled {
        ran = ran.says(&format!("{name} in {}: {cause}", folder.path().display()));
    }
    assert!(fresh.runs().is_empty());
    for _ in 0..4 {
        machine.text("run");
        machine.call(&sync).exits(0);
    }
    fresh.call(&sync).exits(0);
    assert_eq!(fresh.runs(), machine.runs());
    for (name, bytes, _) in spoiled {
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), bytes);
    }
    assert!(vast.exists());
}

#[test]
fn neither_a_remote_inside_the_project_nor_a_missing_report_is_a_change() {
    let machine = Machine::new();
    machine.edit("test.sh", "cp ", "touch report.log; cp ");
    machine.text("record");
    machine.text("sync cache");
    fs::remove_file(machine.root.join("report.log")).unwrap();
    assert_eq!(machine.json("why")["changed_files"], json!([]));
}

#[test]
fn a_remote_that_is_no_folder_or_bucket_is_refused_without_repeating_a_password() {
    let machine = Machine::new();
    machine.call("sync shop.c").exits(2).says("cannot use shop.c: it is not a folder");
    for address in ["https://user:hunter2@localhost/bucket", "s3://user:hunter2@bucket/x"] {
        let ran = machine.call(&format!("sync {address}")).exits(2);
        assert!(!ran.stderr.contains("hunter2"), "{ran:?}");
    }
}
