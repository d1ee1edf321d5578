//! What each test runs and reads: `coverage.txt` or `coverage.csv`, `coverage-function.txt`,
//! `import.txt` and `reads.csv`.

use std::path::Path;

use firstfail_core::{Coverage, Readers, Rows, Suite, make_set};

use super::unit_lists::{self, UnitNames, read_rows};
use super::units::Units;
use super::{ids_or_blank, numbers};
use crate::folder::{COVERAGE, COVERAGE_PAIRS, FUNCTION_COVERAGE, Folder, LOAD_TIME, READS, TESTS};
use crate::names::Names;
use crate::table::{Links, Table, write_if_any};
use crate::{FileError, text};

const READ_COLUMNS: [&str; 2] = ["test", "path"];

/// `coverage.txt` as it stands, if it holds only numbers. This needs no other file to be read.
pub(super) fn read_numbers(folder: &Folder) -> Option<Rows> {
    let most_tests = folder.find(TESTS)?.metadata().ok()?.len();
    numbers::read(&folder.find(COVERAGE)?, most_tests as usize)
}

pub(super) fn read(
    folder: &Folder,
    ids: &Names,
    units: Option<Units>,
    numbers: Option<Rows>,
    suite: &mut Suite,
) -> Result<(), FileError> {
    let tests = suite.tests.len();
    let mut names = UnitNames::default();
    if let Some(units) = units {
        suite.source = Some(units.source);
        suite.functions_unknown = units.functions_unknown;
        names = UnitNames { names: units.names, are_declared: true };
    }
    let coverage = match (folder.find(COVERAGE), folder.find(COVERAGE_PAIRS)) {
        (Some(_), Some(pairs)) => {
            let pairs = pairs.file_name().unwrap_or_default().display();
            let message = format!("there are both {COVERAGE} and {pairs}; keep one");
            return Err(FileError::new(&folder.path, message));
        }
        (Some(path), None) => {
            let is_numbered_once = names.are_declared || folder.find(LOAD_TIME).is_none();
            let numbers = numbers.filter(|rows| rows.len() == tests && is_numbered_once);
            let rows = numbers.and_then(|rows| names.adopt(rows));
            Some(rows.map_or_else(|| read_rows(&path, tests, &mut names), Ok)?)
        }
        (None, Some(path)) => Some(read_pairs(&path, ids, tests, &mut names)?),
        (None, None) => None,
    };
    suite.coverage = coverage.map(Coverage::from);
    if let Some(path) = folder.find(FUNCTION_COVERAGE) {
        suite.function_coverage = Some(read_rows(&path, tests, &mut UnitNames::default())?);
    }
    if let Some(path) = folder.find(LOAD_TIME) {
        text::for_each_line(text::open(&path)?, &path, |line| {
            names.parse(line, &mut suite.load_time)
        })?;
        make_set(&mut suite.load_time);
    }
    if let Some(table) = folder.table(READS, &READ_COLUMNS)? {
        suite.reads = read_readers(table, ids)?;
    }
    Ok(())
}

fn read_pairs(
    path: &Path,
    ids: &Names,
    tests: usize,
    names: &mut UnitNames,
) -> Result<Rows, FileError> {
    let mut rows = vec![Vec::new(); tests];
    Links::open(path, "unit", ids)?.for_each(|table, unit, test| {
        let test = test.exists().then(|| ids.find(table, test, TESTS)).transpose()?;
        let name = table.optional_text(unit).filter(|_| test.is_some() || names.are_declared);
        let unit = name.map(|name| names.index(name)).transpose();
        let unit = unit.map_err(|message| table.error(message))?;
        test.into_iter().for_each(|test| rows[test as usize].extend(unit));
        Ok(())
    })?;
    rows.iter_mut().for_each(make_set);
    Ok(rows.into_iter().collect())
}

fn read_readers(mut table: Table, ids: &Names) -> Result<Vec<Readers>, FileError> {
    let [test, path] = table.columns(READ_COLUMNS);
    let (mut all, mut paths) = (Vec::new(), Names::default());
    while table.advance()? {
        let path = table.path(path)?;
        let readers =
            paths.entry(&path, &mut all, || Readers { path: path.to_string(), tests: Vec::new() });
        readers.tests.extend(ids.find_optional(&table, test, TESTS)?);
    }
    all.iter_mut().for_each(|readers| make_set(&mut readers.tests));
    Ok(all)
}

pub(super) fn write(suite: &Suite, folder: &Path) -> Result<(), FileError> {
    let load_time =
        (!suite.load_time.is_empty()).then(|| Rows::from_iter([suite.load_time.clone()]));
    let coverage = suite.coverage.as_ref().map(Coverage::rows);
    for (name, rows) in [
        (COVERAGE, coverage.as_deref()),
        (FUNCTION_COVERAGE, suite.function_coverage.as_ref()),
        (LOAD_TIME, load_time.as_ref()),
    ] {
        if let Some(rows) = rows {
            unit_lists::write_rows(&folder.join(name), rows)?;
        }
    }
    let reads = suite.reads.iter().flat_map(|readers| {
        ids_or_blank(suite, &readers.tests).into_iter().map(|test| [test, &readers.path])
    });
    write_if_any(&folder.join(READS), READ_COLUMNS, reads)
}
