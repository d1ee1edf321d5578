//! Reading and rewriting a `ctest` command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::words::Words;
use crate::{Pass, Recognition, TestCommand, Workers};

/// Keeps CTest from adding the tests of fixtures.
pub const NO_FIXTURES: [&str; 2] = ["-FA", ".*"];

const NO_TESTS: [&str; 12] = [
    "-N",
    "--show-only",
    "--print-labels",
    "--list-presets",
    "--help",
    "-help",
    "-h",
    "-H",
    "-usage",
    "--version",
    "-version",
    "--collect-instrumentation",
];
const DASHBOARD: [&str; 12] = [
    "-D",
    "--dashboard",
    "-M",
    "--test-model",
    "-T",
    "--test-action",
    "-S",
    "--script",
    "-SP",
    "--script-new-process",
    "--build-and-test",
    "--source-dir",
];
const FILTERS: [&str; 12] = [
    "-R",
    "--tests-regex",
    "-E",
    "--exclude-regex",
    "-L",
    "--label-regex",
    "-LE",
    "--label-exclude",
    "-I",
    "--tests-information",
    "--tests-from-file",
    "--exclude-from-file",
];
const FOLDERS: [&str; 2] = ["--test-dir", "--build-dir"];
const QUIET: [&str; 2] = ["-Q", "--quiet"];
/// CTest reads these paths from the build folder.
const BUILD_PATHS: [&str; 2] = ["--output-junit", "--resource-spec-file"];

pub struct Arguments {
    pub command: TestCommand,
    own: Words,
    /// From `--` on, for the tests.
    forwarded: Vec<OsString>,
}

impl Arguments {
    pub fn new(command: &TestCommand) -> Self {
        let words = &command.arguments;
        let (own, forwarded) =
            words.split_at(words.iter().position(|word| word == "--").unwrap_or(words.len()));
        Self { command: command.clone(), own: Words(own.to_vec()), forwarded: forwarded.to_vec() }
    }

    /// Why this call is left alone, if it is.
    pub fn refusal(&self) -> Option<Recognition> {
        let words = || self.own.0.iter().filter_map(|word| word.to_str()?.split('=').next());
        let unsupported = |reason: &str| Some(Recognition::Unsupported(reason.to_owned()));
        if words().any(|word| NO_TESTS.contains(&word) || word.starts_with("--help-")) {
            Some(Recognition::NoTests)
        } else if words().any(|word| DASHBOARD.contains(&word)) {
            unsupported("CTest's dashboard and script modes cannot be ordered")
        } else if self.own.has(&["-F"]) {
            unsupported("`ctest -F` resumes a run in its own order")
        } else {
            None
        }
    }

    pub fn call(&self, words: &Words) -> Command {
        self.command.build_with(words.0.iter().chain(&self.forwarded))
    }

    fn last(&self, options: &[&str]) -> Option<String> {
        options.iter().find_map(|option| self.own.values(option).pop())
    }

    /// The build folder, unless a preset chooses it.
    pub fn folder(&self) -> PathBuf {
        self.command.folder.join(self.last(&FOLDERS).unwrap_or_default())
    }

    pub fn configuration(&self) -> Option<String> {
        self.last(&["-C", "--build-config", "--preset"])
    }

    pub fn has_preset(&self) -> bool {
        self.last(&["--preset"]).is_some()
    }

    pub fn is_quiet(&self) -> bool {
        self.own.has(&QUIET)
    }

    pub fn stops_at_failure(&self) -> bool {
        self.own.has(&["--stop-on-failure"])
    }

    /// How often a failing test is tried in all, and whether only after a timeout.
    pub fn attempts(&self) -> (usize, bool) {
        let repeat = self.last(&["--repeat"]).unwrap_or_default();
        match repeat.split_once(':') {
            Some((mode @ ("until-pass" | "after-timeout"), count)) => {
                (count.parse().unwrap_or(1), mode == "after-timeout")
            }
            _ => (1, false),
        }
    }

    /// Where the number is left to CTest or to a preset, it is taken to be that of the cores.
    pub fn workers(&self) -> Workers {
        let words = || self.own.0.iter().filter_map(|word| word.to_str());
        let attached = words().rev().find_map(|word| word.strip_prefix("-j")).map(str::to_owned);
        let asked = self.last(&["-j", "--parallel"]).or(attached);
        let asked = asked.or_else(|| self.own.has(&["--parallel"]).then(String::new));
        let by_preset = || {
            let files = ["CMakePresets.json", "CMakeUserPresets.json"]
                .map(|name| self.command.folder.join(name));
            let mut texts = files.iter().flat_map(std::fs::read_to_string);
            (self.has_preset() && texts.any(|text| text.contains("\"jobs\""))).then(String::new)
        };
        let level = asked
            .or_else(by_preset)
            .or_else(|| self.command.variable("CTEST_PARALLEL_LEVEL")?.into_string().ok());
        let cores = || std::thread::available_parallelism().map_or(2, usize::from).max(2);
        let count = level
            .map_or(1, |level| level.parse().ok().filter(|&count| count > 0).unwrap_or_else(cores));
        Workers { count, first_share: 0 }
    }

    /// As given, but with the lines that tell of each test.
    pub fn audible(&self) -> Words {
        self.own.without(&QUIET, &[])
    }

    /// As given, but writing no report.
    pub fn unreported(&self) -> Words {
        without_output(&self.own)
    }

    /// For a run in `shadow` of tests that are yet to be chosen. A shuffle yields to our order.
    pub fn moved(&self, build: &Path, shadow: &Path, pass: &Pass) -> Words {
        let words = if pass.is_aside() { self.unreported() } else { self.audible() };
        let mut moved = without_filters(&words)
            .without(&["--schedule-random"], &["--schedule-random-seed"])
            .without(&[], &FOLDERS)
            .without(&[], &BUILD_PATHS)
            .with([Path::new("--test-dir"), shadow]);
        for option in BUILD_PATHS {
            let path = words.values(option).pop().map(|path| build.join(path));
            // A file that is not there may be meant from where the command was called.
            let path = path.filter(|path| option == "--output-junit" || path.exists());
            let path = path.or_else(|| Some(self.command.folder.join(words.values(option).pop()?)));
            moved = moved.with(path.into_iter().flat_map(|path| [option.into(), path]));
        }
        if self.has_preset() {
            // In older versions, a preset's folder wins over `--test-dir`.
            moved =
                moved.with(["--overwrite".into(), format!("BuildDirectory={}", shadow.display())]);
        }
        if pass.is_aside() && self.has_preset() {
            let unread = shadow.join("unread");
            moved = moved.with([Path::new("--output-junit"), &unread, Path::new("-O"), &unread]);
        }
        if *pass == (Pass::Check { is_serial: true }) { moved.with(["-j", "1"]) } else { moved }
    }
}

pub fn without_output(words: &Words) -> Words {
    let levels = ["-V", "--verbose", "-VV", "--extra-verbose", "--debug", "--output-on-failure"];
    words.without(&levels, &["--output-junit", "-O", "--output-log"]).without(&QUIET, &[])
}

pub fn without_filters(words: &Words) -> Words {
    // Older versions take a value after `-U`, and ignore it.
    words.without(&["-U", "--union", "--rerun-failed"], &FILTERS)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fuzz;

    proptest! {
        #![proptest_config(fuzz::config())]

        #[test]
        fn any_line_has_a_worker_and_is_moved_without_filters_or_reports(command in fuzz::command(
            "ctest",
            "-j -j0 -jé --parallel 2 -R -L=a -I -U --test-dir --output-junit b --repeat until-pass:2 -Q --",
        )) {
            let arguments = Arguments::new(&command);
            prop_assert!(arguments.workers().count > 0);
            let moved = arguments.moved(
                "build".as_ref(),
                "shadow".as_ref(),
                &Pass::Check { is_serial: true },
            );
            prop_assert!(!moved.has(&["-R", "-L=a", "-I", "-U", "-Q", "--output-junit"]));
            prop_assert_eq!(moved.values("--test-dir"), ["shadow"]);
        }
    }
}
