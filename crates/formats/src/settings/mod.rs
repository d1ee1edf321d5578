//! A project's optional `firstfail.toml`.

use std::path::{Path, PathBuf};

use serde::Deserialize;

/// The file's name, at the project's root.
pub const FILE_NAME: &str = "firstfail.toml";

/// The contents of `firstfail.toml`. In patterns, `*` is any text and `?` any one character.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The test command to use when none is given.
    pub command: Vec<String>,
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
}

/// Settings that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {message}", path.display())]
pub struct SettingsError {
    path: PathBuf,
    message: String,
}

impl Settings {
    /// Reads the settings of the project at `root`; the defaults if it has none.
    pub fn read(root: &Path) -> Result<Self, SettingsError> {
        let path = root.join(FILE_NAME);
        if !path.exists() {
            return Ok(Self::default());
        }
        let text = std::fs::read_to_string(&path).map_err(|error| error.to_string());
        let settings =
            text.and_then(|text| toml::from_str(&text).map_err(|error| error.to_string()));
        settings.map_err(|message| SettingsError { path, message })
    }
}
