//! The suite that a command works on.

use std::path::Path;

use anyhow::anyhow;
use firstfail_core::{Change, Suite};
use firstfail_driver::Project;
use firstfail_formats::suite_folder;

use crate::commands::Common;
use crate::output;

/// The suite in `folder` or, without one, in the project's store.
pub(crate) fn suite(folder: Option<&Path>, common: &Common) -> anyhow::Result<Suite> {
    let (suite, warnings) = match folder {
        Some(folder) => (suite_folder::read(folder)?, Vec::new()),
        None => Project::find(common.store.as_deref())?.suite()?,
    };
    warnings.iter().for_each(output::warn);
    if suite.profile.is_some() && suite.criticalities().iter().all(|&value| value == 0.0) {
        output::warn("no test uses an operation of the profile, so every criticality is 0");
    }
    Ok(suite)
}

/// The change named by `--change`, or else the suite's only one.
pub(crate) fn change<'a>(suite: &'a Suite, id: Option<&str>) -> anyhow::Result<Option<&'a Change>> {
    suite.change(id).map_err(|error| match suite.changes.as_slice() {
        [] => anyhow!("{error}, nor any other; changes.csv supplies them"),
        changes => {
            anyhow!("{error}; it has {}", output::some_of(changes.iter().map(|change| &change.id)))
        }
    })
}
