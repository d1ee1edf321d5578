//! Reading a `cargo nextest run` command line, and making others from it.

use std::ffi::OsString;

use crate::TestCommand;
use crate::cargo::arguments::Arguments;
use crate::words::Words;

/// Those that can come before `run`.
const EARLY_OPTIONS: [&str; 7] = [
    "--color",
    "--config-file",
    "--manifest-path",
    "--profile",
    "--tool-config-file",
    "--user-config-file",
    "-P",
];
pub const THREADS: [&str; 3] = ["-j", "--test-threads", "--jobs"];
pub const PROFILE: [&str; 2] = ["-P", "--profile"];
pub const FAIL_FAST: [&str; 2] = ["--fail-fast", "--ff"];
pub const NO_FAIL_FAST: [&str; 2] = ["--no-fail-fast", "--nff"];
const NO_CAPTURE: [&str; 2] = ["--no-capture", "--nocapture"];
/// With the above, what `run` takes and `list` does not.
const DISPLAY_FLAGS: [&str; 3] =
    ["--no-output-indent", "--hide-progress-bar", "--no-input-handler"];
const RUN_OPTIONS: [&str; 12] = [
    "--failure-output",
    "--final-status-level",
    "--flaky-result",
    "--max-fail",
    "--max-progress-running",
    "--message-format",
    "--message-format-version",
    "--no-tests",
    "--retries",
    "--show-progress",
    "--status-level",
    "--success-output",
];

pub struct Line {
    pub command: TestCommand,
    /// Its own part starts with `nextest`.
    pub arguments: Arguments,
    /// Where `run` is in that part.
    verb: usize,
}

impl Line {
    pub fn parse(command: &TestCommand) -> Option<Self> {
        let mut arguments = Arguments::parse(command, &["nextest"])?;
        arguments.own = Words(arguments.own.0.iter().flat_map(detach_value).collect());
        let words = &arguments.own.0;
        let verb = (1..words.len()).find(|&position| {
            !EARLY_OPTIONS.iter().any(|option| words[position - 1] == *option)
                && !words[position].as_encoded_bytes().starts_with(b"-")
        })?;
        let is_run = words[verb] == "run" || words[verb] == "r";
        is_run.then(|| Self { command: command.clone(), arguments, verb })
    }

    /// The value of an option with these names, or else of its variable.
    pub fn value(&self, options: &[&str], variable: Option<&str>) -> Option<String> {
        let given = options.iter().find_map(|option| self.arguments.own.values(option).pop());
        given.or_else(|| self.command.variable(variable?)?.into_string().ok())
    }

    /// Tests then run one at a time.
    pub fn shows_output(&self) -> bool {
        self.arguments.own.has(&NO_CAPTURE) || self.arguments.harness.has(&NO_CAPTURE)
    }

    /// The own part of a command that builds and lists the same tests.
    pub fn listing(&self) -> Words {
        let mut own = self.arguments.own.clone();
        own.0[self.verb] = "list".into();
        let flags = [&FAIL_FAST[..], &NO_FAIL_FAST, &NO_CAPTURE, &DISPLAY_FLAGS].concat();
        own.without(&flags, &[&THREADS[..], &RUN_OPTIONS].concat()).with(["--message-format=json"])
    }
}

/// For a command after the build, which would repeat the compiler's warnings.
pub fn quietly(own: &Words) -> Words {
    let kept = own.without(&["--cargo-verbose", "--cargo-quiet", "--timings"], &[]);
    kept.with(["--cargo-quiet"; 2])
}

/// For a command whose tests the default filter picks. A partition would count them anew.
pub fn unfiltered(own: &Words) -> Words {
    own.without(
        &["--ignore-default-filter"],
        &["-E", "--filterset", "--filter-expr", "--partition"],
    )
}

/// `-j4` as `-j 4`.
fn detach_value(word: &OsString) -> Vec<OsString> {
    match word.to_str().and_then(|word| word.split_at_checked(2)) {
        Some((option @ ("-j" | "-E" | "-P" | "-R"), value)) if !value.is_empty() => {
            vec![option.into(), value.strip_prefix('=').unwrap_or(value).into()]
        }
        _ => vec![word.clone()],
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fuzz;

    #[test]
    fn run_is_found_behind_options_and_list_gets_none_of_its_own() {
        let parse = |line: &str| Line::parse(&TestCommand::of(&Words::of(line)));
        let line = parse("cargo +beta nextest -Prun r -j4 --nff --retries=2 -p a b").unwrap();
        assert_eq!(line.listing(), Words::of("nextest -P run list -p a b --message-format=json"));
        assert_eq!(line.value(&THREADS, None).as_deref(), Some("4"));
        assert!(parse("cargo nextest list run").is_none());
    }

    proptest! {
        #![proptest_config(fuzz::config())]

        #[test]
        fn no_line_gives_the_listing_an_option_of_run(command in fuzz::command(
            "cargo nextest",
            "run run r -P -Pé -j4 -j -E=all() --nff --retries --retries=2 --max-fail 3 -p a --",
        )) {
            let Some(line) = Line::parse(&command) else { return Ok(()) };
            let listing = line.listing();
            prop_assert!(!listing.has(&[
                "-j",
                "-j4",
                "--nff",
                "--retries",
                "--retries=2",
                "--max-fail"
            ]));
            prop_assert!(unfiltered(&listing).values("-E").is_empty());
        }
    }
}
