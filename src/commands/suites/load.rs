//! The suite that a command works on.

use std::path::Path;

use anyhow::{Context, anyhow};
use firstfail_core::{Change, Suite};
use firstfail_formats::suite_folder;

use crate::commands::Common;

/// The suite in `folder` or, without one, in the project's store.
pub(crate) fn suite(folder: Option<&Path>, _common: &Common) -> anyhow::Result<Suite> {
    Ok(suite_folder::read(folder.context("name a suite folder")?)?)
}

/// The change named by `--change`, or else the suite's only one.
pub(crate) fn change<'a>(suite: &'a Suite, id: Option<&str>) -> anyhow::Result<Option<&'a Change>> {
    suite.change(id).map_err(|error| match suite.changes.as_slice() {
        [] => anyhow!("{error}, nor any other; changes.csv supplies them"),
        changes => anyhow!(
            "{error}; it has {}",
            crate::output::some_of(changes.iter().map(|change| &change.id))
        ),
    })
}
