//! Building and listing the tests, in the order in which nextest would start them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::config::{self, Config, Priority};
use super::line::{self, Line};
use crate::cargo::instrumented::InstrumentedBuild;
use crate::cargo::metadata::Metadata;
use crate::process::{Exit, Grouping};
use crate::{Flow, ListedTest, Listing, Workers, identity};

/// The first to tell a target runner which test it runs.
const OLDEST_VERSION: [u32; 3] = [0, 9, 116];
const USAGE_ERROR: Exit = Exit::Code(2);

/// All that one `cargo nextest run` runs.
pub struct Inventory {
    pub listing: Listing,
    /// By listed test.
    pub tests: Vec<Test>,
    /// In nextest's order.
    pub binaries: Vec<Binary>,
    /// The workspace's programs, which tests may start.
    pub programs: Vec<PathBuf>,
    pub config: Config,
    pub description: String,
}

/// Tests of one priority start in the order of these fields.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Test {
    pub binary: usize,
    pub name: String,
    /// The project's own.
    pub priority: i64,
    pub is_ignored: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Binary {
    pub binary_id: String,
    pub package_name: String,
    pub binary_name: String,
    pub binary_path: PathBuf,
    pub cwd: PathBuf,
    kind: String,
    testcases: BTreeMap<String, Case>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Case {
    ignored: bool,
    filter_match: Match,
}

#[derive(Deserialize)]
struct Match {
    /// Why it is left out, if it is.
    reason: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct List {
    rust_build_meta: Build,
    rust_suites: serde_json::Map<String, serde_json::Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Build {
    target_directory: PathBuf,
    non_test_binaries: BTreeMap<String, Vec<Product>>,
}

#[derive(Deserialize)]
struct Product {
    kind: String,
    path: PathBuf,
}

impl Inventory {
    /// The inner error is how a failed build ended, whose messages the user has seen.
    pub fn take(line: &Line, build: Option<&InstrumentedBuild>) -> Result<Result<Self, Exit>> {
        let Line { command, arguments, .. } = line;
        let (listed, surroundings) = thread::scope(|scope| {
            let surroundings = scope.spawn(|| {
                check_version(line)?;
                let description = arguments.describe(command, &["--cargo-profile"])?;
                anyhow::Ok((Metadata::read(command, arguments)?, description))
            });
            let listed = list(line, &mut arguments.command(command, line.listing(), build));
            (listed, surroundings.join().expect("reading does not panic"))
        });
        let (binaries, programs) = match listed? {
            Ok(listed) => listed,
            Err(USAGE_ERROR) => anyhow::bail!("`cargo nextest list` refused the command's options"),
            Err(exit) => return Ok(Err(exit)),
        };
        let (metadata, description) = surroundings?;
        let config = Config::read(line, &metadata.workspace_root)?;
        let mut inventory = Self {
            listing: Listing {
                has_whole_containers: true,
                stops_at_failure: config.max_fail(line).is_some_and(|most| most.count == 1),
                workers: Workers { count: config.threads(line), first_share: 0 },
                ..Listing::default()
            },
            tests: Vec::new(),
            // A profile's scripts can set the tests' environment.
            description: format!("{description} {}", config.profile),
            binaries,
            programs,
            config,
        };
        let priorities = inventory.priorities(line, build)?;
        inventory.add_tests(line, &metadata, &priorities);
        Ok(Ok(inventory))
    }

    /// By id, the priorities that the project gives. Only nextest can tell what a filter matches.
    fn priorities(
        &self,
        line: &Line,
        build: Option<&InstrumentedBuild>,
    ) -> Result<FxHashMap<String, i64>> {
        let matches = |priority: &Priority| {
            let scratch = tempfile::tempdir()?;
            let own = line::quietly(&line::unfiltered(&line.listing()));
            let on_platform = vec![
                config::default_filter("all()", priority.platform),
                config::default_filter("none()", None),
            ];
            let own = self.config.amend(&own, on_platform, false, &scratch)?;
            let mut command =
                line.arguments.command(&line.command, own.with(["-E", priority.filter]), build);
            let listed = list(line, command.stderr(Stdio::null()))?.ok();
            let (binaries, _) = listed.context("cannot tell which tests have priorities")?;
            let mut ids = Vec::new();
            for Binary { binary_id, testcases, .. } in &binaries {
                let cases = testcases.iter().filter(|(_, case)| case.filter_match.reason.is_none());
                ids.extend(
                    cases.map(|(name, _)| (identity::nextest(binary_id, name), priority.level)),
                );
            }
            Ok(ids)
        };
        let matched: Vec<_> =
            self.config.priorities().par_iter().map(matches).collect::<Result<_>>()?;
        Ok(matched.into_iter().rev().flatten().collect())
    }

    fn add_tests(&mut self, line: &Line, metadata: &Metadata, priorities: &FxHashMap<String, i64>) {
        let mut found = Vec::new();
        for (position, binary) in self.binaries.iter_mut().enumerate() {
            let packages = metadata.packages.iter().filter(|it| it.name == binary.package_name);
            let file = packages
                .flat_map(|package| &package.targets)
                .find(|it| it.name == binary.binary_name && it.section() == binary.kind)
                .and_then(|target| target.test_file(&line.command));
            for (name, case) in std::mem::take(&mut binary.testcases) {
                let id = identity::nextest(&binary.binary_id, &name);
                let reason = case.filter_match.reason.as_deref();
                let is_ignored = case.ignored && reason == Some("ignored");
                if reason.is_some() && !is_ignored {
                    self.listing.filtered_out.push(id);
                    continue;
                }
                let priority = priorities.get(&id).copied().unwrap_or_default();
                let listed = ListedTest {
                    id,
                    container: binary.binary_id.clone(),
                    file: file.clone(),
                    tier: priority.to_string(),
                    is_isolated: true,
                    ..ListedTest::default()
                };
                found.push((Test { binary: position, name, priority, is_ignored }, listed));
            }
        }
        found.sort_by_key(|(test, _)| -test.priority);
        (self.tests, self.listing.tests) = found.into_iter().unzip();
    }
}

type Listed = (Vec<Binary>, Vec<PathBuf>);

fn list(line: &Line, command: &mut Command) -> Result<Result<Listed, Exit>> {
    let mut output = Vec::new();
    let child = line.command.start(command.stdout(Stdio::piped()), Grouping::Ours)?;
    let exit = child.follow(None, |bytes| {
        output.extend_from_slice(bytes);
        Flow::Continue
    })?;
    if let Some(exit) = exit.filter(|&exit| exit != Exit::SUCCESS) {
        return Ok(Err(exit));
    }
    let unreadable = "cannot read nextest's list of tests";
    let List { rust_build_meta: build, rust_suites } =
        serde_json::from_slice(&output).context(unreadable)?;
    let binaries: Result<_, _> = rust_suites.into_values().map(serde_json::from_value).collect();
    let products = build.non_test_binaries.into_values().flatten();
    let programs = products
        .filter(|product| product.kind == "bin-exe")
        .map(|product| build.target_directory.join(product.path));
    Ok(Ok((binaries.context(unreadable)?, programs.collect())))
}

fn check_version(line: &Line) -> Result<()> {
    let words = line.arguments.global.clone().with(["nextest", "--version"]);
    let output = line.command.build_with(words.0).output()?.stdout;
    let text = String::from_utf8_lossy(&output);
    let version = text.split_whitespace().nth(1).unwrap_or_default();
    let numbers = version.split(['.', '-']).map_while(|number| number.parse::<u32>().ok());
    ensure!(
        numbers.ge(OLDEST_VERSION),
        "cargo-nextest {version} is older than {}",
        OLDEST_VERSION.map(|number| number.to_string()).join(".")
    );
    Ok(())
}
