mod own;

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::LazyLock;

use super::cargo::CargoTest;
use super::{Kit, Test};

/// The projects of [`CargoTest`], under nextest.
pub struct Nextest;

pub fn nextest() -> Option<&'static Nextest> {
    static IS_INSTALLED: LazyLock<bool> = LazyLock::new(|| {
        let output = Command::new("cargo").args(["nextest", "--version"]).output();
        output.is_ok_and(|output| output.status.success())
    });
    if !*IS_INSTALLED {
        super::skip("cargo-nextest");
    }
    IS_INSTALLED.then_some(&Nextest)
}

crate::conforms!(
    nextest,
    except [
        // A crash ends only its own test's process, so the tests after it do run.
        a_test_that_aborts_fails_and_finished_results_are_kept,
        // To nextest, a process that ends with status 0 has passed.
        a_test_that_exits_with_success_is_no_pass,
    ]
);

/// Each test has its own process, so the flag is a file that lasts for one run.
const FLAG: &str = r#"fn flag() -> std::path::PathBuf {
    (std::env::var("TEST_LOG").unwrap() + env!("CARGO_CRATE_NAME") + &std::env::var("NEXTEST_RUN_ID").unwrap()).into()
}"#;

impl Kit for Nextest {
    fn project(&self) -> Vec<(String, String)> {
        CargoTest.project()
    }

    fn group(&self, name: &str, tests: &[Test]) -> Vec<(String, String)> {
        let with_file = |text: String| {
            text.replace("static FLAG: AtomicBool = AtomicBool::new(false);", FLAG)
                .replace("FLAG.store(true, SeqCst)", "std::fs::write(flag(), \"\").unwrap()")
                .replace("FLAG.load(SeqCst)", "flag().exists()")
        };
        let files = CargoTest.group(name, tests).into_iter();
        files.map(|(path, text)| (path, with_file(text))).collect()
    }

    fn source(&self, module: &str) -> String {
        CargoTest.source(module)
    }

    fn command(&self) -> Vec<String> {
        ["cargo", "nextest", "run", "--no-fail-fast"].map(String::from).into()
    }

    fn environment(&self) -> Vec<(&'static str, &'static str)> {
        let own = [
            ("NEXTEST_TEST_THREADS", "1"),
            ("NEXTEST_PROFILE", "default"),
            ("NEXTEST_EXPERIMENTAL_LIBTEST_JSON", "1"),
            ("NEXTEST_MESSAGE_FORMAT", "libtest-json-plus"),
        ];
        [&CargoTest.environment()[..], &own].concat()
    }

    fn id(&self, group: &str, name: &str) -> String {
        CargoTest.id(group, name)
    }

    /// Whether an ignored test gets an event depends on its neighbours, so those are left out.
    fn verdicts(&self, stdout: &str) -> BTreeMap<String, &'static str> {
        let verdict = |line: &str| {
            let event: serde_json::Value = serde_json::from_str(line).ok()?;
            let name = event["name"].as_str()?.split(['$', '#']).nth(1)?.to_owned();
            match event["event"].as_str()? {
                "ok" => Some((name, "pass")),
                "failed" => Some((name, "fail")),
                _ => None,
            }
        };
        stdout.lines().filter_map(verdict).collect()
    }

    fn records_as_it_runs(&self) -> bool {
        false
    }
}
