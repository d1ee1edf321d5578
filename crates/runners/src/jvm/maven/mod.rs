//! Maven's command line. Surefire adds the value of its debug property to each JVM that it forks,
//! after `argLine`, and so after the project's own agents.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::agent::JACOCO;
use super::{Reading, Tool};
use crate::words::Words;
use crate::{Pass, Recognition};

const DEBUG: &str = "maven.surefire.debug";
/// The phases after `test`. From `verify` on, they can publish things.
const LATER_PHASES: [&str; 8] = [
    "prepare-package",
    "package",
    "pre-integration-test",
    "integration-test",
    "post-integration-test",
    "verify",
    "install",
    "deploy",
];
/// The options whose value can be the next word, each with its long form.
const VALUED: [[&str; 2]; 14] = [
    ["-D", "--define"],
    ["-P", "--activate-profiles"],
    ["-T", "--threads"],
    ["-b", "--builder"],
    ["-f", "--file"],
    ["-l", "--log-file"],
    ["-s", "--settings"],
    ["-t", "--toolchains"],
    ["-gs", "--global-settings"],
    ["-gt", "--global-toolchains"],
    ["-pl", "--projects"],
    ["-rf", "--resume-from"],
    ["-fos", "--fail-on-severity"],
    ["--color", "--color"],
];

/// Properties that only pick tests.
const FILTERS: [&str; 6] = [
    "test",
    "it.test",
    "groups",
    "excludedGroups",
    "failIfNoTests",
    "surefire.failIfNoSpecifiedTests",
];

pub fn recognize(
    arguments: Words,
    runner: impl FnOnce(Box<dyn Tool>) -> Recognition,
) -> Recognition {
    let is_question = arguments.has(&["-h", "--help", "-v", "--version"]);
    let maven = Maven::read(arguments);
    let is_on = |name| maven.property(name).is_some_and(|value| value != "false");
    let has_tests = maven.goals.is_empty() || maven.goals.iter().any(|goal| runs_tests(goal));
    if is_question || !has_tests || is_on("skipTests") || is_on("maven.test.skip") {
        Recognition::NoTests
    } else if maven.property(DEBUG).is_some() {
        Recognition::Unsupported(format!("firstfail cannot share `{DEBUG}` with a debugger"))
    } else {
        runner(Box::new(maven))
    }
}

fn runs_tests(goal: &str) -> bool {
    let is_surefire = goal.contains("surefire") && goal.contains(":test");
    goal == "test" || is_surefire || LATER_PHASES.contains(&goal)
}

struct Maven {
    arguments: Words,
    /// In their short forms, with their values.
    options: Vec<(String, Option<OsString>)>,
    goals: Vec<String>,
}

impl Maven {
    fn read(arguments: Words) -> Self {
        let (mut options, mut goals) = (Vec::new(), Vec::new());
        let mut words = arguments.0.iter();
        while let Some(word) = words.next() {
            let word = word.to_string_lossy();
            let short = |name: &str| VALUED.iter().find(|it| it.contains(&name)).map(|it| it[0]);
            let joined = word.split_once('=').and_then(|(name, value)| Some((short(name)?, value)));
            let attached = ["-D", "-P"].map(|name| Some((name, word.strip_prefix(name)?)));
            if let Some(name) = short(&word) {
                options.push((name.to_owned(), words.next().cloned()));
            } else if let Some((name, value)) = joined.or(attached[0]).or(attached[1]) {
                options.push((name.to_owned(), Some(value.into())));
            } else if word.starts_with('-') {
                options.push((word.into_owned(), None));
            } else {
                goals.push(word.into_owned());
            }
        }
        Self { arguments, options, goals }
    }

    fn values(&self, option: &str) -> impl Iterator<Item = &str> {
        let named = self.options.iter().filter(move |(name, _)| name == option);
        named.map(|(_, value)| value.as_ref().and_then(|it| it.to_str()).unwrap_or_default())
    }

    fn property(&self, name: &str) -> Option<&str> {
        let pairs = self.values("-D").map(|it| it.split_once('=').unwrap_or((it, "true")));
        pairs.filter(|(key, _)| *key == name).last().map(|(_, value)| value)
    }

    fn options(&self, is_kept: impl Fn(&str) -> bool) -> Words {
        let kept = self.options.iter().filter(|(name, _)| is_kept(name));
        Words(kept.flat_map(|(name, it)| [name.into()].into_iter().chain(it.clone())).collect())
    }

    /// The goals as far as the tests, so that a run out of sight deletes and publishes nothing.
    fn goals_aside(&self) -> Vec<&str> {
        let Some(last) = self.goals.iter().position(|goal| runs_tests(goal)) else {
            return vec!["test"];
        };
        let goals = self.goals[..=last].iter().filter(|goal| !goal.contains("clean"));
        goals
            .map(|goal| if LATER_PHASES[1..].contains(&&**goal) { "package" } else { goal })
            .collect()
    }
}

impl Tool for Maven {
    fn name(&self) -> &'static str {
        "Maven"
    }

    fn fetching(&self, folder: &Path) -> Result<Words> {
        let dependencies = JACOCO.map(|(group, name, version)| {
            format!(
                "<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId>\
                 <version>{version}</version></dependency>"
            )
        });
        let pom = folder.join("pom.xml");
        fs::write(&pom, include_str!("fetch.xml").replace("DEPENDENCIES", &dependencies.concat()))?;
        let access = ["-D", "-s", "-gs", "-o", "--offline"];
        let options = self.options(|name| access.contains(&name));
        Ok(options.with(["--batch-mode", "validate", "--file"]).with([pom]))
    }

    fn testing(&self, pass: &Pass, is_trial: bool, agent: &str, scratch: &Path) -> Result<Words> {
        let agent = format!("-D{DEBUG}=\"{agent}\"");
        if !pass.is_aside() && !is_trial {
            return Ok(self.arguments.clone().with([agent]));
        }
        let no_reports = [
            "-DdisableXmlReport=true".to_owned(),
            "-Dsurefire.useFile=false".to_owned(),
            "-DskipITs".to_owned(),
            format!("-Djacoco.destFile={}", scratch.join("jacoco.exec").display()),
            format!("-Djacoco.dataFile={}", scratch.join("absent.exec").display()),
        ];
        // A trial needs the verdicts of the modules after one that fails.
        let goes_on = is_trial.then_some("-Dmaven.test.failure.ignore=true");
        let options = self.options(|name| name != "-l").with(goes_on);
        Ok(options.with(no_reports).with([agent]).with(self.goals_aside()))
    }

    fn reading(&self) -> Reading {
        let narrowing = ["-pl", "-rf", "-f", "-N", "--non-recursive"];
        let is_setting =
            |it: &&str| it.split('=').next().is_some_and(|name| !FILTERS.contains(&name));
        Reading {
            is_narrowed: ["test", "groups"].iter().any(|name| self.property(name).is_some())
                || !self.options(|name| narrowing.contains(&name)).0.is_empty(),
            filters_methods: self.property("test").is_some_and(|tests| tests.contains('#')),
            keeps_parentheses: false,
            configuration: self
                .values("-P")
                .chain(self.values("-D").filter(is_setting))
                .collect::<Vec<_>>()
                .join(","),
        }
    }

    fn silence(&self) -> Option<&'static str> {
        Some("Surefire forked no JVM for JUnit's tests; any that it ran kept their own order")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn maven(line: &str) -> Maven {
        Maven::read(Words::default().with(line.split_whitespace()))
    }

    #[test]
    fn a_run_out_of_sight_neither_cleans_nor_publishes() {
        for (line, goals) in [
            ("clean deploy -pl core", &["package"][..]),
            ("-P test jacoco:prepare-agent test sonar:sonar", &["jacoco:prepare-agent", "test"]),
            ("--settings=a.xml -D x=1 surefire:test install", &["surefire:test"]),
            ("-q", &["test"]),
        ] {
            assert_eq!(maven(line).goals_aside(), goals, "{line}");
        }
    }

    #[test]
    fn a_pass_counts_under_the_same_properties_and_any_filter() {
        let configuration = |line| maven(line).reading().configuration;
        assert_eq!(configuration("test -Ddb=h2"), configuration("-q test -D db=h2 -Dtest=A"));
        assert_ne!(configuration("test -Ddb=h2"), configuration("test -Ddb=postgres"));
    }

    #[test]
    fn properties_are_read_in_each_spelling() {
        for line in ["-Dtest=A#b", "-D test=A#b", "--define test=A#b", "-Dtest --define=test=A#b"] {
            assert_eq!(maven(line).property("test"), Some("A#b"), "{line}");
        }
    }
}
