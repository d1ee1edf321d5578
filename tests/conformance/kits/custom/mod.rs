//! The custom runner, standing in for a script that builds a C project and runs a folder of tests.

mod own;

use std::collections::BTreeMap;

use super::{Kit, Test, c};
use crate::project::Project;

pub struct Custom;

pub fn custom() -> Option<&'static Custom> {
    c::has(&["make", "gcc", "gcov"]).then_some(&Custom)
}

crate::conforms!(custom, except [
    // It stands in for one command, word for word, in the root.
    a_call_from_a_subfolder_sees_the_same_tests_and_changes,
    help_is_the_runners_own,
    // No script has earlier tests in its own file, so under -x its failure is final.
    a_test_that_needs_an_earlier_one_is_forgiven_and_kept_in_place,
    // Each test has its own process, whose exit code is its verdict.
    a_test_that_aborts_fails_and_finished_results_are_kept,
    a_test_that_exits_with_success_is_no_pass,
]);

const SETTINGS: &str = r#"command = ["sh", "run-tests"]

[runner]
build = ["make", "-s"]
list = ["sh", "-c", "ls tests/*/* | grep \"$ONLY\""]
run = ["sh", "{test}"]
skip-codes = [77]
coverage = "gcov"
"#;

const MAKEFILE: &str = "target/check: target/check.o target/shop.o target/depot.o
\trm -f target/*.gcda && gcc --coverage -pthread -o $@ $^
target/%.o: src/%.c
\tmkdir -p target && gcc --coverage -c -o $@ $<
";

const RUN_TESTS: &str = r#"make -s || exit
for test in $(ls tests/*/* | grep "$ONLY"); do
    sh "$test" > /dev/null 2>&1
    case $? in 0) echo "PASS: $test";; 77) echo "SKIP: $test";; *) echo "FAIL: $test"; code=1;; esac
done
exit ${code:-0}
"#;

impl Kit for Custom {
    fn project(&self) -> Vec<(String, String)> {
        let files =
            [("firstfail.toml", SETTINGS), ("Makefile", MAKEFILE), ("run-tests", RUN_TESTS)];
        [c::sources(), files.map(|(path, text)| (path.into(), text.into())).into()].concat()
    }

    fn group(&self, name: &str, tests: &[Test]) -> Vec<(String, String)> {
        c::scripts(name, tests)
    }

    fn source(&self, module: &str) -> String {
        format!("src/{module}.c")
    }

    fn command(&self) -> Vec<String> {
        vec!["sh".into(), "run-tests".into()]
    }

    fn narrow(&self, project: &mut Project, word: &str) {
        project.set("ONLY", word);
    }

    fn environment(&self) -> Vec<(&'static str, &'static str)> {
        Vec::new()
    }

    fn id(&self, group: &str, name: &str) -> String {
        format!("tests/{group}/{name}")
    }

    fn verdicts(&self, stdout: &str) -> BTreeMap<String, &'static str> {
        c::verdicts(stdout, |line| {
            let (word, rest) = line
                .split_once(": ")
                .filter(|(word, _)| ["PASS", "SKIP", "FAIL"].contains(word))?;
            Some((rest.split(' ').next()?, word))
        })
    }

    fn records_as_it_runs(&self) -> bool {
        false
    }
}
