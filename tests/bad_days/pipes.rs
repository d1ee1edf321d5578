//! Nobody reads what a command prints.

use std::io::PipeWriter;
use std::process::Command;

use crate::commands;
use crate::machine::{Machine, Ran};

fn closed_pipe() -> PipeWriter {
    std::io::pipe().unwrap().1
}

#[test]
fn every_command_ends_quietly_on_a_closed_pipe() {
    let machine = commands::prepared();
    machine.write("../suite/tests.csv", "test,cost\na,1\nb,2\n");
    machine.write("../suite/coverage.txt", "1\n1 2\n");
    machine.write("../suite/faults.csv", "fault,test\nf,a\ng,b\n");
    let patch = "--- a/shop.c\n+++ b/shop.c\n@@ -1,3 +1,3 @@\n int tax(int x) {\n-    x += 1; // sound tax\n+    x += 1; // broken tax\n     return x;\n";
    machine.write("../patches/tax.patch", patch);
    for words in ["init --quiet", "add .", "commit --quiet --message first"] {
        machine.git(words);
    }
    for words in commands::all() {
        for format in ["text", "json"] {
            let mut command = machine.command(&format!("--format {format} {words}"));
            let ran = Ran::from(command.stdout(closed_pipe()).output().unwrap());
            let is_quiet = !["panicked", "error", "pipe"].iter().any(|it| ran.stderr.contains(it));
            assert!(ran.code == Some(0) && is_quiet, "{words}: {ran:?}");
        }
    }
}

#[test]
fn the_demo_finds_its_failure_both_ways_with_nobody_reading() {
    let mut demo = Command::new(env!("CARGO_BIN_EXE_firstfail"));
    // Unoptimized, its tests take long on purpose.
    demo.arg(commands::DEMO).env("CARGO_PROFILE_TEST_OPT_LEVEL", "2");
    assert_eq!(demo.stdout(closed_pipe()).stderr(closed_pipe()).status().unwrap().code(), Some(0));
}

#[test]
fn a_closed_pipe_changes_no_verdict_and_hides_no_error() {
    let machine = Machine::new();
    machine.edit("shop.c", "sound tax", "broken tax");
    for (words, code) in [("order", 2), ("run", 1), ("run --format json", 1)] {
        let status = machine.command(words).stdout(closed_pipe()).stderr(closed_pipe()).status();
        assert_eq!(status.unwrap().code(), Some(code), "{words}");
    }
    assert_eq!(machine.runs().len(), 2);
}
