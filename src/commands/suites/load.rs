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
    read(folder, common, Project::suite)
}

/// The same, but a store's runs are only summed up.
pub(crate) fn suite_to_rank(folder: Option<&Path>, common: &Common) -> anyhow::Result<Suite> {
    read(folder, common, Project::suite_to_rank)
}

fn read(
    folder: Option<&Path>,
    common: &Common,
    from_store: impl FnOnce(&Project) -> anyhow::Result<(Suite, Vec<String>)>,
) -> anyhow::Result<Suite> {
    let (suite, warnings) = match folder {
        Some(folder) => (suite_folder::read(folder)?, Vec::new()),
        None => from_store(&Project::find(common.store.as_deref())?)?,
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
