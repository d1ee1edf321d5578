//! The `[runner]` table: how to list and run the tests of any command.

use std::num::NonZeroUsize;
use std::time::Duration;

use firstfail_core::running::Budget;
use serde::{Deserialize, Deserializer, de};

const TEST: &str = "{test}";
const SCRATCH: &str = "{scratch}";
const SHELLS: [&str; 10] =
    ["ash", "bash", "cmd", "dash", "fish", "ksh", "powershell", "pwsh", "sh", "zsh"];

/// A custom runner. Its commands run in the project's root.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct RunnerSettings {
    /// Brings the project's build up to date, before the tests are listed.
    pub build: Option<Template>,
    /// Prints one test id a line, in the usual order.
    pub list: Template,
    /// Runs one test.
    #[serde(deserialize_with = "for_one_test")]
    pub run: Template,
    /// Runs one test with coverage, where `run` does not.
    #[serde(default, deserialize_with = "some_for_one_test")]
    pub record: Option<Template>,
    /// Exit codes that mean that the test was skipped.
    #[serde(default)]
    pub skip_codes: Vec<i32>,
    /// A line of output that means the same, for a command that exits with success either way.
    pub skip_line: Option<String>,
    /// A test that takes longer is ended, and fails.
    #[serde(default, deserialize_with = "time")]
    pub timeout: Option<Duration>,
    /// How many tests run at once; one unless given.
    pub jobs: Option<NonZeroUsize>,
    /// Where a test's coverage appears.
    pub coverage: Option<CoverageSource>,
}

/// Where a test's coverage appears.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub enum CoverageSource {
    /// In the counts of a build with GCC's `--coverage`.
    Gcov,
    /// In a report at this path, which may hold placeholders.
    Report(String),
}

impl From<String> for CoverageSource {
    fn from(text: String) -> Self {
        if text.eq_ignore_ascii_case("gcov") { Self::Gcov } else { Self::Report(text) }
    }
}

impl CoverageSource {
    /// Whether all tests write to one place, so that only one can run at a time.
    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Report(path) if !path.contains(TEST) && !path.contains(SCRATCH))
    }
}

/// A program and its arguments, in which `{test}` and `{scratch}` are placeholders.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Template(Vec<String>);

impl Template {
    /// As written; never none.
    pub fn words(&self) -> &[String] {
        &self.0
    }

    /// One word with its placeholders filled. What an id holds is never taken for a placeholder.
    pub fn fill(word: &str, test: &str, scratch: &str) -> String {
        let mut parts = word.split('{');
        let mut filled = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let mut values = [(TEST, test), (SCRATCH, scratch)].into_iter();
            let found =
                values.find_map(|(name, value)| Some([value, part.strip_prefix(&name[1..])?]));
            filled.extend(found.unwrap_or(["{", part]));
        }
        filled
    }
}

impl TryFrom<toml::Value> for Template {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let words = value.try_into().ok().filter(|words: &Vec<String>| !words.is_empty());
        let words =
            words.ok_or("write a command as a list of its words, such as [\"make\", \"-s\"]")?;
        if shell_line(&words).is_some_and(|line| line.contains(TEST) || line.contains(SCRATCH)) {
            return Err(
                "a shell would run the id as code; pass it as an argument, as in [\"sh\", \"-c\", 'run \"$1\"', \"sh\", \"{test}\"]",
            );
        }
        Ok(Self(words))
    }
}

/// The word that a shell among `words` is told to run.
fn shell_line(words: &[String]) -> Option<&String> {
    let is_shell = |word: &String| {
        let name = word.rsplit(['/', '\\']).next().unwrap_or_default();
        SHELLS.contains(&name.trim_end_matches(".exe"))
    };
    let takes_line = |word: &String| {
        let is_short = word.starts_with('-') && !word.starts_with("--") && word.contains('c');
        is_short || ["/c", "-command", "--command"].contains(&&*word.to_lowercase())
    };
    let after =
        words.iter().skip_while(|word| !is_shell(word)).skip_while(|word| !takes_line(word));
    after.skip(1).find(|word| !word.starts_with('-'))
}

fn for_one_test<'de, D: Deserializer<'de>>(input: D) -> Result<Template, D::Error> {
    let template = Template::deserialize(input)?;
    let names_test = template.0.iter().any(|word| word.contains(TEST));
    names_test.then_some(template).ok_or_else(|| de::Error::custom("put {test} where the id goes"))
}

fn some_for_one_test<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Template>, D::Error> {
    for_one_test(input).map(Some)
}

fn time<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Duration>, D::Error> {
    let text = match toml::Value::deserialize(input)? {
        toml::Value::String(text) => text,
        seconds => format!("{seconds}s"),
    };
    let time = match text.parse() {
        Ok(Budget::Seconds(seconds)) => Duration::try_from_secs_f64(seconds).ok(),
        _ => None,
    };
    time.map(Some).ok_or_else(|| de::Error::custom("write a time such as \"90s\" or \"2m\""))
}
