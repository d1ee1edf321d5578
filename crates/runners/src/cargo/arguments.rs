//! Reading a cargo command line, and the arguments that it passes on to libtest.

use std::ffi::OsString;
use std::io;
use std::process::Command;

use super::instrumented::InstrumentedBuild;
use crate::TestCommand;
use crate::command::program_name;
use crate::words::Words;

const GLOBAL_OPTIONS_WITH_VALUES: [&str; 4] = ["--color", "--config", "-Z", "-C"];
const LIBTEST_OPTIONS_WITH_VALUES: [&str; 7] =
    ["--skip", "--test-threads", "--color", "--format", "--logfile", "--shuffle-seed", "-Z"];

impl Words {
    /// libtest's arguments, less those that pick tests by name.
    pub fn without_filters(&self) -> Self {
        let unskipped = self.without(&["--exact"], &["--skip"]).0;
        let is_value = |position: usize| {
            position > 0
                && LIBTEST_OPTIONS_WITH_VALUES
                    .iter()
                    .any(|option| unskipped[position - 1] == *option)
        };
        let is_kept = |(position, word): &(usize, &OsString)| {
            word.as_encoded_bytes().starts_with(b"-") || is_value(*position)
        };
        Self(unskipped.iter().enumerate().filter(is_kept).map(|(_, word)| word.clone()).collect())
    }

    /// libtest's arguments, less those that shape its output.
    pub fn without_output_options(&self) -> Self {
        self.without(
            &["-q", "--quiet", "--nocapture", "--no-capture", "--show-output"],
            &["--format", "--color", "--logfile"],
        )
    }
}

/// A cargo command line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Arguments {
    /// Before the subcommand.
    pub global: Words,
    /// From the subcommand up to `--`.
    pub own: Words,
    /// After `--`.
    pub harness: Words,
}

impl Arguments {
    /// `None` unless it calls cargo with one of `subcommands`.
    pub fn parse(command: &TestCommand, subcommands: &[&str]) -> Option<Self> {
        let words = &command.arguments;
        let is_subcommand = |&position: &usize| {
            let is_value = position > 0
                && GLOBAL_OPTIONS_WITH_VALUES.iter().any(|option| words[position - 1] == *option);
            !is_value && !words[position].to_string_lossy().starts_with(['-', '+'])
        };
        let subcommand = (0..words.len()).find(is_subcommand)?;
        if program_name(&command.program) != "cargo"
            || !subcommands.iter().any(|name| words[subcommand] == *name)
        {
            return None;
        }
        let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
        Some(Self {
            global: Words(words[..subcommand].to_vec()),
            own: Words(words.get(subcommand..end)?.to_vec()),
            harness: Words(words.iter().skip(end + 1).cloned().collect()),
        })
    }

    /// The command again, with `own` in place of the subcommand's part.
    pub fn command(
        &self,
        command: &TestCommand,
        own: Words,
        instrumented: Option<&InstrumentedBuild>,
    ) -> Command {
        let own = instrumented.map(|build| build.redirect(&own)).unwrap_or(own);
        let separator = (!self.harness.0.is_empty()).then_some("--");
        let words = self.global.clone().with(own.0).with(separator).with(&self.harness.0);
        let mut cargo = command.build_with(words.0);
        cargo.envs(instrumented.into_iter().flat_map(InstrumentedBuild::variables));
        cargo
    }

    /// Whether a `--config` may overrule the variables that put our shims in place.
    pub fn may_set_runner(&self) -> bool {
        [&self.global, &self.own].into_iter().flat_map(|words| words.values("--config")).any(
            |setting| {
                !setting.contains('=')
                    || setting.contains("runner")
                    || setting.contains("rustdoc")
                    || setting.starts_with("build.target=")
            },
        )
    }

    /// The toolchain, and what makes the same code behave differently under it. That includes the
    /// values of `options`.
    pub fn describe(&self, command: &TestCommand, options: &[&str]) -> io::Result<String> {
        let version = command.build_with(self.global.clone().with(["--version"]).0).output()?;
        let flags = ["RUSTFLAGS", "CARGO_BUILD_TARGET"].map(|name| command.variable(name));
        Ok(format!(
            "{} {:?} {flags:?}",
            String::from_utf8_lossy(&version.stdout),
            self.build_choices(options)
        ))
    }

    fn build_choices(&self, options: &[&str]) -> Vec<String> {
        let flags = ["--all-features", "--no-default-features", "--release", "-r"]
            .into_iter()
            .filter(|flag| self.own.has(&[flag]));
        let values = ["--features", "--target"]
            .iter()
            .chain(options)
            .flat_map(|option| self.own.values(option));
        let words = self.own.0.iter().map(|word| word.to_string_lossy());
        let short_features = words
            .filter(|word| word.starts_with("-F"))
            .map(String::from)
            .chain(self.own.values("-F"));
        flags.map(String::from).chain(values).chain(short_features).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fuzz;

    fn parse(line: &str) -> Option<Arguments> {
        Arguments::parse(&TestCommand::of(&Words::of(line)), &["test"])
    }

    #[test]
    fn the_subcommand_is_found_behind_toolchains_and_options() {
        let arguments =
            parse("cargo +nightly --color always test -p a --features=x -- --exact b").unwrap();
        assert_eq!(arguments.own, Words::of("test -p a --features=x"));
        assert_eq!(arguments.harness, Words::of("--exact b"));
        assert_eq!(arguments.build_choices(&[]), ["x"]);
        assert_eq!(parse("cargo run test"), None);
        assert_eq!(parse("go test"), None);
    }

    #[test]
    fn filters_go_and_other_options_keep_their_values() {
        let all = Words::of("parse --skip slow --test-threads 1 --exact --skip=big --ignored lex");
        assert_eq!(all.without_filters(), Words::of("--test-threads 1 --ignored"));
    }

    proptest! {
        #![proptest_config(fuzz::config())]

        #[test]
        fn any_line_is_put_together_again_and_loses_its_filters(command in fuzz::command(
            "cargo",
            "test test test -- -- +beta --color -Z --config a=é -Fx --skip --skip=b --exact --format",
        )) {
            let Some(arguments) = Arguments::parse(&command, &["test"]) else { return Ok(()) };
            let again = arguments.command(&command, arguments.own.clone(), None);
            let given = command.arguments.strip_suffix(&["--".into()]);
            let given = given.filter(|_| arguments.harness.0.is_empty());
            prop_assert!(again.get_args().eq(given.unwrap_or(&command.arguments)));
            let unfiltered = arguments.harness.without_filters();
            prop_assert!(!unfiltered.has(&["--exact", "--skip", "--skip=b"]));
            prop_assert_eq!(unfiltered.without_filters(), unfiltered);
        }
    }
}
