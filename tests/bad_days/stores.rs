//! Stores that are crowded, out of room, damaged or newer than we are.

use std::fs;
use std::path::PathBuf;

use crate::commands::{self, NEEDING_THE_STORE, PLAN, RUNNING, SYNC};
use crate::machine::{Machine, Ran, TESTS, all_at_once, files};

fn store(machine: &Machine) -> PathBuf {
    machine.root.join(".firstfail/store.sqlite")
}

#[test]
fn sixteen_writers_at_once_lose_nothing_even_if_they_have_to_make_the_store() {
    let (machine, other) = (Machine::new(), commands::prepared());
    let words = |writer| match writer % 4 {
        0 => "record".to_owned(),
        1 => "run".to_owned(),
        2 => machine.report(&format!("writer{writer}"), 50),
        _ => format!("sync {}", other.root.join("../remote").display()),
    };
    let commands: Vec<_> = (0..16).map(|writer| machine.command(&words(writer))).collect();
    all_at_once(commands);
    assert_eq!(machine.runs().len(), 12 + other.runs().len());
    assert_eq!(machine.json("show")["tests"].as_array().unwrap().len(), TESTS.len() + 4 * 50);
}

/// As on a full disk, writes fail once a file reaches this many blocks.
fn with_room_for(blocks: usize, machine: &Machine, words: &str) -> Ran {
    let mut shell = machine.program("sh");
    shell.args(["-c", &format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$@\""), "sh"]);
    shell.arg(env!("CARGO_BIN_EXE_firstfail")).args(words.split(' ')).output().unwrap().into()
}

#[test]
fn a_disk_that_fills_up_at_any_point_loses_no_run_and_fails_no_test() {
    let (machine, other) = (commands::prepared(), Machine::new());
    other.text(&other.report("theirs", 3000));
    other.text(SYNC);
    let pull = format!("sync --pull {}", other.root.join("../remote").display());
    let whole = fs::read(store(&machine)).unwrap();
    for (words, code) in [("run", 0), (&machine.report("large", 3000), 2), (&pull, 2)] {
        let is_out_of_room = |&blocks: &usize| {
            fs::write(store(&machine), &whole).unwrap();
            let ran = with_room_for(blocks, &machine, words);
            let has_failed = ran.stderr.contains("cannot use the store");
            assert!(!ran.stderr.contains("damaged"), "{ran:?}");
            let ran = ran.exits(if has_failed { code } else { 0 });
            assert!(words != "run" || ran.stdout.matches("PASS: ").count() == TESTS.len());
            assert_eq!(machine.runs().len(), if has_failed { 1 } else { 2 }, "{words}: {ran:?}");
            has_failed
        };
        let failures = (4..400).step_by(12).take_while(is_out_of_room).count();
        assert!((3..33).contains(&failures), "{words}: {failures}");
    }
}

#[test]
fn a_push_to_a_full_disk_leaves_the_remote_as_it_was() {
    let machine = commands::prepared();
    let before = files(&machine.root.join("../remote"));
    machine.text(&machine.report("large", 3000));
    with_room_for(1, &machine, &format!("{SYNC} --push"))
        .exits(2)
        .says("cannot write to ../remote");
    assert_eq!(files(&machine.root.join("../remote")), before);
}

/// Each command that uses the store, and how it exits if it cannot.
fn users() -> impl Iterator<Item = (&'static str, i32)> {
    let going_on = RUNNING.into_iter().chain([PLAN]).map(|words| (words, 0));
    going_on.chain(NEEDING_THE_STORE.map(|words| (words, 2))).chain([("sync --push ../remote", 2)])
}

#[test]
fn every_command_sets_a_truncated_store_aside_and_none_is_deleted() {
    let machine = commands::prepared();
    let (whole, runs) = (fs::read(store(&machine)).unwrap(), machine.runs());
    let lengths = [1, 50, 4096, whole.len() / 2, whole.len() - 4096, whole.len() - 1];
    let mut kept = Vec::new();
    for ((words, code), &length) in users().chain([(SYNC, 0)]).zip(lengths.iter().cycle()) {
        fs::write(store(&machine), &whole[..length]).unwrap();
        kept.push((format!("store.sqlite.damaged-{}", kept.len() + 1), whole[..length].to_vec()));
        machine.call(words).exits(code).says(&format!("is kept as {};", kept[kept.len() - 1].0));
    }
    assert_eq!(machine.runs(), runs, "the last sync made the loss good");
    let found = files(&machine.root.join(".firstfail"));
    assert!(kept.iter().all(|file| found.contains(file)));
}

#[test]
fn a_wrong_byte_in_a_stored_value_is_noticed() {
    let machine = commands::prepared();
    let database = rusqlite::Connection::open(store(&machine)).unwrap();
    let sql = "SELECT body FROM parts WHERE name = 'line sets'";
    let mut body: Vec<u8> = database.query_row(sql, [], |row| row.get(0)).unwrap();
    let last_line = body.len() - 5;
    body[last_line] ^= 2;
    database.execute("UPDATE parts SET body = ? WHERE name = 'line sets'", [body]).unwrap();
    machine.call("order").exits(2).says("is kept as store.sqlite.damaged-1");
}

#[test]
fn many_that_find_one_damaged_store_keep_it() {
    let machine = commands::prepared();
    let half = fs::read(store(&machine)).unwrap()[..6000].to_vec();
    fs::write(store(&machine), &half).unwrap();
    for child in [0; 8].map(|_| machine.command("run").spawn().unwrap()) {
        Ran::from(child.wait_with_output().unwrap()).exits(0);
    }
    assert!(files(&machine.root.join(".firstfail")).iter().any(|(_, bytes)| *bytes == half));
    machine.text("run");
}

#[test]
fn every_command_leaves_a_newer_store_untouched() {
    let machine = commands::prepared();
    let newer = "DROP TABLE parts; PRAGMA user_version = 99";
    rusqlite::Connection::open(store(&machine)).unwrap().execute_batch(newer).unwrap();
    let before = files(&machine.root.join(".firstfail"));
    for (words, code) in users().chain([(SYNC, 2)]) {
        machine.call(words).exits(code).says("format 99, from a newer firstfail");
        assert!(files(&machine.root.join(".firstfail")) == before, "{words}");
    }
}
