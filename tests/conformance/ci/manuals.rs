//! Completions and man pages.

use std::fs;
use std::process::Command;

use crate::project::FIRSTFAIL;

fn output(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn bash_completes_commands_and_options() {
    let script = r#"source <("$0" generate completions bash)
        COMP_WORDS=(firstfail "$@") COMP_CWORD=$#
        _firstfail firstfail "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}""#;
    assert_eq!(output("bash", &["-c", script, FIRSTFAIL, "pl"]), "plan\n");
    assert_eq!(output("bash", &["-c", script, FIRSTFAIL, "run", "--sh"]), "--shard\n");
}

#[test]
fn every_page_that_the_man_page_names_is_written() {
    let folder = tempfile::tempdir().unwrap();
    output(FIRSTFAIL, &["generate", "man", "--out", folder.path().join("man1").to_str().unwrap()]);
    let page =
        |name: &str| fs::read_to_string(folder.path().join(format!("man1/{name}.1"))).unwrap();
    let main = output(FIRSTFAIL, &["generate", "man"]);
    let named: Vec<&str> = main.lines().filter_map(|line| line.strip_suffix("(1)")).collect();
    assert!(named.contains(&r"firstfail\-plan"), "{main}");
    named.iter().for_each(|name| assert!(page(&name.replace('\\', "")).contains(".SH SYNOPSIS")));
    assert!(page("firstfail-run").contains(r"\-\-shard"));
}
