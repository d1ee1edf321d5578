//! The files of a suite or history folder.

use std::fs;
use std::path::{Path, PathBuf};

use crate::FileError;
use crate::table::{self, Table, workbook};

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

/// A folder whose files are found in any letter case, as on the systems where many are saved. A
/// table may be of any kind, and a workbook is a folder of its sheets.
pub(crate) struct Folder {
    pub path: PathBuf,
    names: Vec<String>,
    is_workbook: bool,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        if workbook::is_workbook(path) {
            let names = workbook::sheet_names(path)?;
            return Ok(Self { path: path.to_owned(), names, is_workbook: true });
        }
        if path.is_file() {
            return Err(FileError::new(path, "this is a file, where a folder is needed"));
        }
        let entries = fs::read_dir(path).map_err(|error| FileError::new(path, error))?;
        let names = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
        let mut names: Vec<String> = names.collect();
        // Lower case first.
        names.sort_unstable_by(|a, b| b.cmp(a));
        let folder = Self { path: path.to_owned(), names, is_workbook: false };
        for name in ALL_FILES {
            let mut found = folder.all(name);
            if let Some(first) = found.next()
                && let Some(other) = found.find(|other| !other.eq_ignore_ascii_case(first))
            {
                return Err(FileError::new(
                    path,
                    format!("there are both {first} and {other}; keep one"),
                ));
            }
        }
        Ok(folder)
    }

    pub fn find(&self, name: &str) -> Option<PathBuf> {
        self.all(name).next().map(|name| self.path.join(name))
    }

    fn all(&self, name: &str) -> impl Iterator<Item = &String> {
        let stem = name.strip_suffix(".csv");
        self.names.iter().filter(move |found| match stem {
            Some(stem) if self.is_workbook => workbook::is_sheet_for(found, stem),
            Some(stem) => {
                let found = Path::new(found);
                has_extension(found, &table::EXTENSIONS)
                    && found.file_stem().is_some_and(|found| found.eq_ignore_ascii_case(stem))
            }
            None => !self.is_workbook && found.eq_ignore_ascii_case(name),
        })
    }

    /// The table in the file `name`, if there is such a file.
    pub fn table(&self, name: &str, columns: &[&str]) -> Result<Option<Table>, FileError> {
        self.find(name).map(|path| Table::open(&path, columns)).transpose()
    }

    pub fn required_table(&self, name: &str, columns: &[&str]) -> Result<Table, FileError> {
        let message = match self.is_workbook {
            true => format!("the workbook has no sheet named {}", name.trim_end_matches(".csv")),
            false => format!("the folder has no {name}"),
        };
        let missing = || FileError::new(&self.path, message);
        self.table(name, columns)?.ok_or_else(missing)
    }
}

/// Whether `path` ends in one of `extensions`, in any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}
