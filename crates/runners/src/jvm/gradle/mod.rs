//! Gradle's command line. Init scripts do the rest, and are the same in every run, so that Gradle
//! keeps them compiled and its configuration cache holds.

use std::path::Path;

use anyhow::Result;

use super::agent::JACOCO;
use super::{Reading, Tool};
use crate::cache::{self, Embedded, embed};
use crate::words::Words;
use crate::{Pass, Recognition};

const SCRIPTS: &[Embedded] = embed!("": "agent.gradle", "aside.gradle", "fetch.gradle");
const NO_TESTS: [&str; 9] =
    ["-h", "-?", "--help", "-v", "--version", "--stop", "--status", "-m", "--dry-run"];

pub fn recognize(
    arguments: Words,
    runner: impl FnOnce(Box<dyn Tool>) -> Recognition,
) -> Recognition {
    if arguments.has(&NO_TESTS) || arguments.has(&["--test-dry-run"]) {
        Recognition::NoTests
    } else if arguments.has(&["-t", "--continuous"]) {
        Recognition::Unsupported("a continuous build has no one list of tests".to_owned())
    } else {
        runner(Box::new(Gradle(arguments)))
    }
}

struct Gradle(Words);

impl Gradle {
    /// Its properties and tasks, since two tasks can run the same classes in different ways.
    fn configuration(&self) -> String {
        let words = self.0.without(&[], &["--tests", "-p", "--project-dir"]).0;
        let is_setting = |word: &&str| {
            let starts = ["-D", "-P", "--system-prop", "--project-prop"];
            (!word.starts_with('-') && !word.starts_with("clean"))
                || starts.iter().any(|start| word.starts_with(start))
        };
        words
            .iter()
            .filter_map(|word| word.to_str())
            .filter(is_setting)
            .collect::<Vec<_>>()
            .join(" ")
    }
}

#[test]
fn a_pass_counts_under_the_same_tasks_and_properties_and_any_filter() {
    let of = |line: &str| Gradle(Words::default().with(line.split(' '))).configuration();
    assert_eq!(of("test -Pdb=h2"), of("cleanTest test --tests A -Pdb=h2 -q"));
    assert_ne!(of("test -Pdb=h2"), of("test -Pdb=postgres"));
    assert_ne!(of("test"), of("testOnPostgres"));
}

fn init_script(name: &str, scratch: &Path) -> Result<Words> {
    let script = cache::folder(SCRIPTS, b"", scratch)?.join(name);
    Ok(Words::default().with(["--init-script"]).with([script]))
}

impl Tool for Gradle {
    fn name(&self) -> &'static str {
        "Gradle"
    }

    fn fetching(&self, folder: &Path) -> Result<Words> {
        let artifacts = JACOCO.map(|(group, name, version)| [group, name, version].join(":"));
        let options = [
            format!("-Dfirstfail.artifacts={}", artifacts.join(",")),
            format!("-Dfirstfail.folder={}", folder.display()),
            "--dry-run".to_owned(),
        ];
        Ok(init_script("fetch.gradle", folder)?
            .with(options)
            .with(self.0.without(&["--scan"], &[]).0))
    }

    fn testing(&self, pass: &Pass, is_trial: bool, agent: &str, scratch: &Path) -> Result<Words> {
        let ours = init_script("agent.gradle", scratch)?.with([
            format!("-Dfirstfail.agent={agent}"),
            format!("-Dfirstfail.reruns={}", is_trial || *pass != Pass::Main),
        ]);
        Ok(if pass.is_aside() || is_trial {
            let goes_on = (is_trial && !self.0.has(&["--continue"])).then_some("--continue");
            let theirs = self.0.without(&["--scan", "--profile"], &[]).with(goes_on);
            ours.with(init_script("aside.gradle", scratch)?.0).with(theirs.0)
        } else {
            ours.with(&self.0.0)
        })
    }

    fn reading(&self) -> Reading {
        let filters = self.0.values("--tests");
        let names_class = |filter: &String| {
            let last = filter.rsplit('.').next().unwrap_or_default();
            last.trim_start_matches('*').starts_with(char::is_uppercase)
        };
        let names_project = |word: &std::ffi::OsString| {
            word.to_str().is_some_and(|word| word.contains(':') && !word.starts_with('-'))
        };
        Reading {
            is_narrowed: !filters.is_empty()
                || self.0.has(&["-p", "--project-dir"])
                || self.0.0.iter().any(names_project),
            filters_methods: !filters.iter().all(names_class),
            keeps_parentheses: true,
            configuration: self.configuration(),
        }
    }

    /// Such as a test's name, and then `PASSED`.
    fn prints_lines_in_parts(&self) -> bool {
        true
    }

    /// Its test tasks are often up to date, which it says itself.
    fn silence(&self) -> Option<&'static str> {
        None
    }
}
