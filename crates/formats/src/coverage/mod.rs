//! Coverage reports: LCOV, Cobertura, JaCoCo, Go, istanbul and gcov.

mod cobertura;
mod gcov;
mod go;
mod input;
mod istanbul;
mod jacoco;
mod lcov;
pub mod paths;
mod sources;

use std::path::Path;

use self::input::Format;
use crate::FileError;

/// The formats that are read, for messages.
pub const FORMATS: &str =
    "LCOV, Cobertura, JaCoCo XML, a Go cover profile, istanbul JSON or gcov JSON";

/// What one test, or a whole run, covered.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Section {
    /// The test, where the report itself names it.
    pub test: Option<String>,
    /// Each source file once.
    pub files: Vec<SourceCoverage>,
    /// Where a report names several base folders: each relative path starts at one of them.
    pub bases: Vec<String>,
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

/// Whether a file starts as a report does that [`read`] knows, and that is not empty.
pub fn is_report(path: &Path) -> bool {
    let format = input::head(path).ok().and_then(|head| Format::of(&head, path).ok()?);
    !matches!(format, None | Some(Format::Empty))
}

/// Reads a report of any of the formats, which its contents tell apart. It may be gzipped.
///
/// LCOV gives a section for each test name, and the others give one. An empty file gives none.
pub fn read(path: &Path) -> Result<Vec<Section>, FileError> {
    parse(&input::load(path)?, path)
}

/// As [`read`], for a report in memory; `name` stands for it in errors.
pub fn parse(report: &[u8], name: &Path) -> Result<Vec<Section>, FileError> {
    let report = input::unzip(report).map_err(|message| FileError::new(name, message))?;
    let section = match Format::of(&report, name)? {
        Some(Format::Empty) => return Ok(Vec::new()),
        Some(Format::Lcov) => return lcov::parse(&report, name),
        Some(Format::Cobertura) => cobertura::parse(&report, name),
        Some(Format::Jacoco) => jacoco::parse(&report, name),
        Some(Format::Go) => go::parse(&report, name),
        Some(Format::Istanbul) => istanbul::parse(&input::utf8(&report, name)?, name),
        Some(Format::Gcov) => gcov::parse(&input::utf8(&report, name)?, name),
        None => Err(FileError::new(name, format!("this is not a coverage report: {FORMATS}"))),
    };
    Ok(vec![section?])
}
