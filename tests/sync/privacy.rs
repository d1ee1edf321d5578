//! Digests of files that git ignores stay on the machine.

use firstfail_store::fingerprint::{digest, line_hashes};
use firstfail_store::{FileVersion, Store};
use serde_json::json;

use crate::machine::{Machine, files};

const GENERATED: &str = "int key(void) {\n    return 4711;\n}\n";

/// A project below its repository's top, with files that are ignored in each of four ways.
fn origin() -> Machine {
    let mut machine = Machine::new();
    machine.write(".gitignore", ".env\ngenerated.c\n");
    machine.write("../.gitignore", "above.txt\n");
    machine.write(".env", "TOKEN=hunter2");
    machine.write("above.txt", "ignored by the folder above");
    machine.write("later.txt", "ignored only after the run");
    machine.write("generated.c", GENERATED);
    machine.edit(
        "coverage/tax.info",
        "SF:",
        "SF:generated.c\nFN:1,3,key\nDA:2,1\nend_of_record\nSF:",
    );
    machine.variables.push(("GITHUB_RUN_ID", "private-build".into()));
    machine.git("init --quiet ..");
    machine.text("record");
    machine.text("run --shard 1/1");
    machine.edit(".gitignore", ".env", ".env\nlater.txt");
    machine.text("sync ../remote");
    machine
}

fn versions(machine: &Machine) -> Vec<FileVersion> {
    Store::open(&machine.root.join(".firstfail")).unwrap().recall(None, None).unwrap().versions
}

#[test]
fn no_digest_or_line_hash_of_an_ignored_file_leaves_the_machine() {
    let (origin, other) = (origin(), Machine::new());
    let remote = origin.root.join("../remote");
    other.text(&format!("sync {}", remote.display()));
    let withheld = versions(&other).into_iter().filter(FileVersion::is_withheld).map(|it| it.path);
    assert_eq!(withheld.collect::<Vec<_>>(), [".env", "above.txt", "generated.c", "later.txt"]);

    // The same again from the bytes alone, with a file that git does not ignore for comparison.
    let unpack = |(_, object): (_, Vec<u8>)| zstd::decode_all(&object[18..]).unwrap();
    let sent: Vec<u8> = files(&remote).into_iter().flat_map(unpack).collect();
    let has = |bytes: &[u8]| sent.windows(bytes.len()).any(|window| window == bytes);
    for name in [".env", "above.txt", "generated.c", "later.txt", "shop.c"] {
        let text = std::fs::read(origin.root.join(name)).unwrap();
        assert_eq!(has(&as_stored(digest(&text))), name == "shop.c", "{name}");
        assert_eq!(has(&line_hashes(&text)[0].to_le_bytes()), name == "shop.c", "{name}");
    }
    let stored = crate::unpacked::store(&other.root.join(".firstfail/store.sqlite"));
    assert!(stored.contains("generated.c") && !stored.contains("private-build"));
    assert!(versions(&origin).iter().all(|version| !version.is_withheld()));
}

/// Zigzag and LEB128.
fn as_stored(number: i64) -> Vec<u8> {
    let (mut rest, mut bytes) = (((number << 1) ^ (number >> 63)) as u64, Vec::new());
    while rest >= 0x80 {
        bytes.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    [bytes, vec![rest as u8]].concat()
}

#[test]
fn elsewhere_an_ignored_file_moves_no_test_but_lets_none_be_left_out_until_it_has_passed_there() {
    let (origin, other) = (origin(), Machine::new());
    for name in [".gitignore", "coverage/tax.info", "generated.c"] {
        other.write(name, &std::fs::read_to_string(origin.root.join(name)).unwrap());
    }
    other.edit(".gitignore", "later.txt\n", "");
    other.text(&format!("sync {}", origin.root.join("../remote").display()));
    assert_eq!(other.json("why")["changed_files"], json!([]));
    let passes = || other.text("run --affected").matches("PASS: ").count();
    assert_eq!([passes(), passes()], [4, 0]);
    other.edit("generated.c", "4711", "4712");
    assert!(other.text("run --affected").contains("PASS: tax"));
}
