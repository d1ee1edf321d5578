//! A project's optional `firstfail.toml`.

mod operations;
mod runner;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

pub use operations::{OperationSettings, Usage};
pub use runner::{CoverageSource, RunnerSettings, Template};

use crate::{FileError, excerpt, text};

/// The file's name, at the project's root.
pub const FILE_NAME: &str = "firstfail.toml";
const LARGEST: usize = 16 << 20;

/// The contents of `firstfail.toml`. In patterns, `*` is any text and `?` any one character.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The test command to use when none is given.
    pub command: Vec<String>,
    /// How to list and run the tests one by one, in place of that command.
    pub runner: Option<RunnerSettings>,
    /// Patterns of test ids that no budget or selection leaves out.
    pub always: Vec<String>,
    /// Patterns of test ids that keep their order among themselves.
    pub keep_order: Vec<String>,
    /// Patterns of paths whose change affects every test.
    pub affects_all: Vec<String>,
    /// Patterns of paths whose change affects no test, unless one was seen to read them.
    pub affects_none: Vec<String>,
    /// How many runs the store keeps.
    pub keep_runs: Option<std::num::NonZeroU32>,
    /// The operational profile: what users do, by name.
    pub operations: BTreeMap<String, OperationSettings>,
    /// A CSV file that gives the operations' probabilities or counts, relative to the root.
    pub operations_file: Option<PathBuf>,
}

impl Settings {
    /// Reads the settings of the project at `root`; the defaults if it has none.
    pub fn read(root: &Path) -> Result<Self, FileError> {
        let path = root.join(FILE_NAME);
        if !path.exists() {
            return Ok(Self::default());
        }
        let mut toml = String::new();
        text::for_each_line(text::open(&path)?, &path, |line| {
            toml.extend([line, "\n"]);
            if toml.len() > LARGEST {
                Err("the file is longer than the limit of 16 MiB".into())
            } else {
                Ok(())
            }
        })?;
        toml::from_str(&toml).map_err(|error| placed(&error, &toml, &path))
    }
}

/// The parser's own message leaves the key out, so this quotes its line.
fn placed(error: &toml::de::Error, toml: &str, path: &Path) -> FileError {
    let problem = error.message();
    let Some(before) = error.span().and_then(|span| toml.get(..span.start)) else {
        return FileError::new(path, problem);
    };
    let above = before.matches('\n').count();
    let line = excerpt(toml.lines().nth(above).unwrap_or_default().trim());
    FileError::at(path, above as u64 + 1, format!("in `{line}`: {problem}"))
}
