//! Coverage reports: LCOV, Cobertura, JaCoCo, Go, istanbul and gcov.

use std::path::Path;

use crate::FileError;

/// What one test, or a whole run, covered.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Section {
    /// The test, where the report itself names it.
    pub test: Option<String>,
    /// Each source file once.
    pub files: Vec<SourceCoverage>,
}

/// One source file in a report.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SourceCoverage {
    /// As the report has it, joined to the report's own base folder where it names one.
    pub path: String,
    /// Ascending executable lines, by function. Code outside any function has an empty name.
    pub functions: Vec<(String, Vec<u32>)>,
    /// The ascending lines that ran.
    pub covered: Vec<u32>,
}

/// Reads a report of any of the formats, which its contents tell apart.
pub fn read(path: &Path) -> Result<Vec<Section>, FileError> {
    parse(&std::fs::read(path).map_err(|error| FileError::new(path, error))?, path)
}

/// As [`read`], for a report in memory; `name` stands for it in errors.
pub fn parse(_report: &[u8], name: &Path) -> Result<Vec<Section>, FileError> {
    Err(FileError::new(name, "this is not a coverage report of a known format"))
}
