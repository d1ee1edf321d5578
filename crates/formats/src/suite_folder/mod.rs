//! Suite folders: a suite as plain files that can be written by hand.
//!
//! `docs/suite-folder.md` describes the files.

mod changes;
mod coverage;
mod faults;
mod profile;
mod tests_file;
mod units;

use std::path::Path;

use firstfail_core::Suite;

use crate::folder::{Folder, HISTORY, TESTS};
use crate::{FileError, history_folder};

/// Reads a suite. A folder with `history.csv` but no `tests.csv` is read as a history folder.
pub fn read(path: &Path) -> Result<Suite, FileError> {
    let folder = Folder::open(path)?;
    let has_history = folder.find(HISTORY).is_some();
    if has_history && folder.find(TESTS).is_none() {
        return history_folder::read_folder(&folder);
    }
    let (tests, ids) = tests_file::read(&folder)?;
    let mut suite = Suite { tests, ..Suite::default() };
    coverage::read(&folder, &ids, &mut suite)?;
    suite.changes = changes::read(&folder, &ids)?;
    suite.faults = faults::read(&folder, &ids, &mut suite.changes)?;
    suite.profile = profile::read(&folder, &ids)?;
    if has_history {
        suite.history =
            history_folder::read_runs(&folder, |table, test| ids.find(table, test, TESTS))?;
    }
    Ok(suite)
}

/// Makes a list ascending and without repeats, as the suite's lists of tests and units are.
fn make_set(list: &mut Vec<u32>) {
    if !list.is_sorted_by(|a, b| a < b) {
        list.sort_unstable();
        list.dedup();
    }
}
