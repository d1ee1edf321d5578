//! Suite folders: a suite as plain files that can be written by hand.
//!
//! `docs/suite-folder.md` describes the files.

mod bare_matrix;
mod changes;
mod coverage;
mod export;
mod faults;
mod numbers;
pub(crate) mod profile;
mod tests_file;
mod unit_lists;
mod units;

use std::path::Path;

use firstfail_core::{Suite, TestIndex};

use crate::folder::{Folder, HISTORY, TESTS};
use crate::{FileError, history_folder};

/// Reads a suite from a folder or a workbook. One with `history.csv` but no `tests.csv` is read
/// as a history folder.
pub fn read(path: &Path) -> Result<Suite, FileError> {
    let folder = Folder::open(path)?;
    let has_history = folder.find(HISTORY).is_some();
    if has_history && folder.find(TESTS).is_none() {
        return history_folder::read_folder(&folder);
    }
    let declared = || Ok::<_, FileError>((tests_file::read(&folder)?, units::read(&folder)?));
    let (declared, numbers) = rayon::join(declared, || coverage::read_numbers(&folder));
    let ((tests, ids), units) = declared?;
    let mut suite = Suite { tests, ..Suite::default() };
    coverage::read(&folder, &ids, units, numbers, &mut suite)?;
    suite.changes = changes::read(&folder, &ids)?;
    suite.faults = faults::read(&folder, &ids, &mut suite.changes)?;
    suite.profile = profile::read(&folder, &ids)?;
    if has_history {
        suite.history =
            history_folder::read_runs(&folder, |table, test| ids.find(table, test, TESTS))?;
    }
    Ok(suite)
}

/// Writes a suite so that [`read`] gives the same orders and scores, and lists the files written.
///
/// An earlier export in the folder is replaced. A file of the user's own is never touched: if it
/// has a name that means something in a suite folder, nothing is written.
pub fn write(suite: &Suite, path: &Path) -> Result<Vec<String>, FileError> {
    export::replace(path, |folder| {
        tests_file::write(suite, folder)?;
        units::write(suite, folder)?;
        coverage::write(suite, folder)?;
        changes::write(suite, folder)?;
        faults::write(suite, folder)?;
        profile::write(suite, folder)?;
        history_folder::write_runs(suite, folder)
    })
}

/// Makes the folder, and fails now if [`write()`] would refuse it.
pub fn check_writable(path: &Path) -> Result<(), FileError> {
    export::prepare(path).map(drop)
}

/// The ids of `tests`, or one empty cell, so that whatever they belong to still gets a row.
fn ids_or_blank<'a>(suite: &'a Suite, tests: &[TestIndex]) -> Vec<&'a str> {
    if tests.is_empty() { vec![""] } else { suite.ids(tests) }
}

/// A number that reads back exactly, or an empty cell.
fn number_or_blank(number: Option<f64>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}
