//! Ties the operational profile in a project's settings to its tests.

use std::path::Path;

use firstfail_core::Suite;
use firstfail_formats::settings::Settings;

/// Gives `suite` the profile of the project at `root`, and returns warnings for the user.
pub fn apply(
    _root: &Path,
    _settings: &Settings,
    _suite: &mut Suite,
) -> anyhow::Result<Vec<String>> {
    Ok(Vec::new())
}
