//! Finding every test binary and its tests, through a silent cargo whose shims run nothing.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result, ensure};
use firstfail_core::TestIndex;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::launch::Launch;
use super::metadata::Target;
use super::shim::Shims;
use crate::process::{Exit, Grouping};
use crate::shim::{Answer, Call};
use crate::words::Words;
use crate::{ListedTest, Listing, Setting, Workers, identity};

/// All that one `cargo test` runs, in its order.
pub struct Survey {
    pub launch: Arc<Launch>,
    pub binaries: Vec<Binary>,
    /// The workspace's programs, which tests may start.
    pub programs: Vec<PathBuf>,
    pub listing: Listing,
    pub setting: Setting,
}

/// A test binary, or a crate's doctests.
pub struct Binary {
    pub call: Call,
    /// `None` for what counts as one test: doctests, and a target with `harness = false`.
    pub libtest: Option<Libtest>,
    /// Its positions in the listing.
    pub tests: Range<TestIndex>,
}

/// The tests of a binary with the standard harness.
pub struct Libtest {
    pub arguments: Words,
    /// In the order in which they start.
    pub names: Vec<String>,
    pub ignored: FxHashSet<String>,
    pub threads: usize,
}

#[derive(Deserialize)]
struct Artifact {
    executable: PathBuf,
    manifest_path: PathBuf,
    target: Target,
}

impl Survey {
    /// The build has to be finished, or this would do it out of sight.
    pub fn take(launch: Arc<Launch>) -> Result<Self> {
        let (calls, artifacts) = capture(&launch)?;
        let artifact = |call: &Call| {
            let path = call.arguments.first().map(|path| call.folder.join(path));
            artifacts
                .iter()
                .find(|artifact| !call.is_rustdoc() && Some(&artifact.executable) == path.as_ref())
        };
        let list = |call: &Call| {
            let has_harness = !call.is_rustdoc()
                && has_harness(
                    artifact(call).context("cargo ran a binary that it did not build")?,
                )?;
            has_harness.then(|| list_tests(&launch, call)).transpose()
        };
        let harnesses: Vec<Option<Libtest>> = calls.par_iter().map(list).collect::<Result<_>>()?;

        let mut listing = Listing { has_whole_containers: true, ..Listing::default() };
        let mut binaries = Vec::new();
        for (call, libtest) in calls.iter().zip(harnesses) {
            let target = artifact(call).map(|artifact| &artifact.target);
            let container = binary_id(call, target);
            let file = target.and_then(|target| target.test_file(&launch.command));
            let ids = match &libtest {
                Some(libtest) => {
                    libtest.names.iter().map(|name| identity::nextest(&container, name)).collect()
                }
                None => vec![container.clone()],
            };
            let start = listing.tests.len() as TestIndex;
            listing.tests.extend(ids.into_iter().map(|id| ListedTest {
                id,
                container: container.clone(),
                file: file.clone(),
                ..ListedTest::default()
            }));
            if let Some(Libtest { arguments, threads, .. }) = &libtest {
                listing.has_whole_containers &=
                    *arguments == arguments.without_filters() && !arguments.has(&["--ignored"]);
                listing.workers = Workers { count: *threads, first_share: 0 };
            }
            binaries.push(Binary {
                call: call.clone(),
                libtest,
                tests: start..listing.tests.len() as TestIndex,
            });
        }
        let distinct: FxHashSet<&str> = listing.tests.iter().map(|test| test.id.as_str()).collect();
        ensure!(distinct.len() == listing.tests.len(), "two packages have the same name");
        let is_test = |path: &PathBuf| {
            calls
                .iter()
                .any(|call| artifact(call).is_some_and(|artifact| artifact.executable == *path))
        };
        let programs = artifacts
            .iter()
            .map(|artifact| artifact.executable.clone())
            .filter(|path| !is_test(path))
            .collect();
        let setting = Setting {
            description: launch.arguments.describe(&launch.command, &["--profile"])?,
            alters_code: launch.instrumented.is_some(),
        };
        Ok(Self { launch, binaries, programs, listing, setting })
    }

    /// The command for one test alone, with its output withheld.
    pub fn command_for(&self, test: TestIndex) -> Command {
        let binary = &self.binaries[self.binary_of(test)];
        let arguments = binary.libtest.as_ref().map(|libtest| {
            let name = &libtest.names[(test - binary.tests.start) as usize];
            libtest.arguments.without_filters().without_output_options().with(["--exact", name])
        });
        let mut command = self.launch.real_command(&binary.call, arguments.as_ref());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        command
    }

    /// The binary that holds a test.
    pub fn binary_of(&self, test: TestIndex) -> usize {
        self.binaries.partition_point(|binary| binary.tests.end <= test)
    }
}

fn capture(launch: &Launch) -> Result<(Vec<Call>, Vec<Artifact>)> {
    let (shims, queue) = Shims::queued()?;
    let own = launch
        .arguments
        .own
        .without(&["--timings"], &["--message-format"])
        .with(["--message-format=json"]);
    let mut command = launch.cargo(own, &shims);
    let mut cargo = launch.command.start(
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()),
        Grouping::Own,
    )?;
    let mut stdout = cargo.take_stdout().expect("it is piped");
    let messages = thread::spawn(move || {
        let mut text = Vec::new();
        stdout.read_to_end(&mut text).map(|_| text)
    });
    let mut calls = Vec::new();
    for (mut call, caller) in queue.calls(&cargo) {
        if !runs_tests(&call) {
            caller.answer(&Answer::Become(launch.words(&call)));
            continue;
        }
        if call.is_rustdoc() {
            call.arguments = Words(call.arguments).without(&[], &["--error-format"]).0;
        }
        calls.push(call);
        caller.answer(&Answer::End(Exit::SUCCESS));
    }
    ensure!(cargo.wait()? == Exit::SUCCESS, "cargo failed to list the test binaries");
    let messages = messages.join().expect("reading does not panic")?;
    let artifacts =
        messages.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
    Ok((calls, artifacts.collect()))
}

/// Build scripts can call rustdoc too.
pub fn runs_tests(call: &Call) -> bool {
    let is_from_build_script =
        call.variable("NUM_JOBS").is_some() && call.variable("OPT_LEVEL").is_some();
    !call.is_rustdoc()
        || (!is_from_build_script && call.arguments.iter().any(|word| word == "--test"))
}

/// Cargo's messages do not tell, and such a program must never be asked to `--list`.
fn has_harness(artifact: &Artifact) -> Result<bool> {
    let manifest: toml::Table = std::fs::read_to_string(&artifact.manifest_path)?.parse()?;
    let is_it = |entry: &&toml::Value| {
        entry.get("name").and_then(toml::Value::as_str) == Some(&artifact.target.name)
    };
    let entry = match manifest.get(artifact.target.section()) {
        Some(toml::Value::Array(entries)) => entries.iter().find(is_it),
        entry => entry,
    };
    Ok(entry.and_then(|entry| entry.get("harness")?.as_bool()).unwrap_or(true))
}

fn list_tests(launch: &Launch, call: &Call) -> Result<Libtest> {
    let arguments = Words(call.arguments[1..].to_vec());
    let list = |more: &[&str]| -> Result<Vec<String>> {
        let words =
            arguments.without_output_options().with(["--list", "--format", "terse"]).with(more);
        let output = launch.real_command(call, Some(&words)).stdin(Stdio::null()).output()?;
        ensure!(
            output.status.success(),
            "{} cannot list its tests",
            Path::new(&call.arguments[0]).display()
        );
        let name = |line: &str| {
            line.strip_suffix(": test").or(line.strip_suffix(": benchmark")).map(str::to_owned)
        };
        Ok(String::from_utf8_lossy(&output.stdout).lines().filter_map(name).collect())
    };
    let names = list(&[])?;
    let runs_ignored = names.is_empty() || arguments.has(&["--ignored", "--include-ignored"]);
    let ignored = if runs_ignored { Vec::new() } else { list(&["--ignored"])? };
    let asked = arguments
        .values("--test-threads")
        .pop()
        .or_else(|| Some(call.variable("RUST_TEST_THREADS")?.to_str()?.to_owned()));
    let threads = asked
        .and_then(|count| count.parse().ok())
        .or(thread::available_parallelism().ok())
        .map_or(1, usize::from);
    Ok(Libtest { arguments, names, ignored: ignored.into_iter().collect(), threads })
}

/// As cargo-nextest names binaries.
fn binary_id(call: &Call, target: Option<&Target>) -> String {
    let package =
        call.variable("CARGO_PKG_NAME").map(|name| name.to_string_lossy()).unwrap_or_default();
    match target.map(|target| (target.section(), &target.name)) {
        None => format!("{package}::doc/tests"),
        Some(("lib", _)) => package.into_owned(),
        Some(("test", name)) => format!("{package}::{name}"),
        Some((kind, name)) => format!("{package}::{kind}/{name}"),
    }
}
