//! The files of a suite or history folder.

use std::fs;
use std::path::{Path, PathBuf};

use crate::FileError;
use crate::table::Table;

pub(crate) const TESTS: &str = "tests.csv";
pub(crate) const COVERAGE: &str = "coverage.txt";
pub(crate) const COVERAGE_PAIRS: &str = "coverage.csv";
pub(crate) const FUNCTION_COVERAGE: &str = "coverage-function.txt";
pub(crate) const UNITS: &str = "units.csv";
pub(crate) const LOAD_TIME: &str = "import.txt";
pub(crate) const READS: &str = "reads.csv";
pub(crate) const CHANGES: &str = "changes.csv";
pub(crate) const CHANGED_NAMES: &str = "changed-names.csv";
pub(crate) const PENDING: &str = "pending.csv";
pub(crate) const FAULTS: &str = "faults.csv";
pub(crate) const OPERATIONS: &str = "operations.csv";
pub(crate) const USES: &str = "uses.csv";
pub(crate) const HISTORY: &str = "history.csv";
pub(crate) const CHANGED_FILES: &str = "changed-files.csv";

/// Every file that has a meaning in a suite folder.
pub(crate) const ALL_FILES: [&str; 15] = [
    TESTS,
    COVERAGE,
    COVERAGE_PAIRS,
    FUNCTION_COVERAGE,
    UNITS,
    LOAD_TIME,
    READS,
    CHANGES,
    CHANGED_NAMES,
    PENDING,
    FAULTS,
    OPERATIONS,
    USES,
    HISTORY,
    CHANGED_FILES,
];

/// A folder whose files are found in any letter case, as on the systems where many are saved.
pub(crate) struct Folder {
    pub path: PathBuf,
    names: Vec<String>,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        if path.is_file() {
            return Err(FileError::new(path, "this is a file; name the folder that holds it"));
        }
        let entries = fs::read_dir(path).map_err(|error| FileError::new(path, error))?;
        let names = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
        let mut names: Vec<String> = names.collect();
        // Lower case first.
        names.sort_unstable_by(|a, b| b.cmp(a));
        Ok(Self { path: path.to_owned(), names })
    }

    pub fn find(&self, name: &str) -> Option<PathBuf> {
        let found = self.names.iter().find(|found| found.eq_ignore_ascii_case(name));
        found.map(|name| self.path.join(name))
    }

    /// The table in the file `name`, if there is such a file.
    pub fn table(&self, name: &str, columns: &[&str]) -> Result<Option<Table>, FileError> {
        self.find(name).map(|path| Table::open(&path, columns)).transpose()
    }

    pub fn required_table(&self, name: &str, columns: &[&str]) -> Result<Table, FileError> {
        let missing = || FileError::new(&self.path, format!("the folder has no {name}"));
        self.table(name, columns)?.ok_or_else(missing)
    }
}
