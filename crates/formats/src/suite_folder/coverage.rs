//! What each test runs and reads: `coverage.txt` or `coverage.csv`, `coverage-function.txt`,
//! `import.txt` and `reads.csv`.

use std::path::Path;

use firstfail_core::{Readers, Rows, Suite, UnitIndex};

use super::{make_set, units};
use crate::error::excerpt;
use crate::folder::{
    COVERAGE, COVERAGE_PAIRS, FUNCTION_COVERAGE, Folder, LOAD_TIME, READS, TESTS, UNITS,
};
use crate::names::{Names, not_in};
use crate::table::Table;
use crate::{FileError, text};

const PAIR_COLUMNS: [&str; 2] = ["test", "unit"];
const READ_COLUMNS: [&str; 2] = ["test", "path"];

pub(super) fn read(folder: &Folder, ids: &Names, suite: &mut Suite) -> Result<(), FileError> {
    let tests = suite.tests.len();
    let mut names = UnitNames::default();
    if let Some(units) = units::read(folder)? {
        suite.source = Some(units.source);
        suite.functions_unknown = units.functions_unknown;
        names = UnitNames { names: units.names, are_declared: true };
    }
    suite.coverage = match (folder.find(COVERAGE), folder.table(COVERAGE_PAIRS, &PAIR_COLUMNS)?) {
        (Some(_), Some(_)) => {
            let message = format!("there are both {COVERAGE} and {COVERAGE_PAIRS}; keep one");
            return Err(FileError::new(&folder.path, message));
        }
        (Some(path), None) => Some(read_rows(&path, tests, &mut names)?),
        (None, Some(table)) => Some(read_pairs(table, ids, tests, &mut names)?),
        (None, None) => None,
    };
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

#[derive(Default)]
struct UnitNames {
    names: Names,
    /// Whether `units.csv` has listed them all.
    are_declared: bool,
}

impl UnitNames {
    fn index(&mut self, name: &str) -> Result<UnitIndex, String> {
        if !self.are_declared {
            return Ok(self.names.add(name).0);
        }
        self.names.get(name).ok_or_else(|| format!("unit `{}` {}", excerpt(name), not_in(UNITS)))
    }

    /// Appends the units of a line. Loading a large suite spends its time here, so a known
    /// number is recognised in the same pass that finds its end.
    fn parse(&mut self, line: &str, units: &mut Vec<UnitIndex>) -> Result<(), String> {
        let bytes = line.as_bytes();
        let mut start = 0;
        while start < bytes.len() {
            let (mut end, mut number) = (start, 0_usize);
            while let Some(digit @ b'0'..=b'9') = bytes.get(end) {
                number = number.wrapping_mul(10).wrapping_add(usize::from(digit - b'0'));
                end += 1;
            }
            let is_number = bytes.get(end).is_none_or(|&byte| byte == b' ')
                && (1..=9).contains(&(end - start))
                && bytes[start] != b'0';
            if let Some(unit) = self.names.get_numbered(number).filter(|_| is_number) {
                units.push(unit);
            } else {
                end += bytes[end..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
                if end > start {
                    units.push(self.parse_name(&line[start..end])?);
                }
            }
            start = end + 1;
        }
        Ok(())
    }

    /// `1,2,3` would pass for one unit, and give a wrong order without a word.
    #[inline(never)]
    fn parse_name(&mut self, name: &str) -> Result<UnitIndex, String> {
        if let Some(unit) = self.names.get(name) {
            return Ok(unit);
        }
        let is_separator = |c: char| matches!(c, ',' | ';') || c.is_whitespace();
        if name.ends_with(is_separator)
            || name.contains(is_separator) && !name.contains(['(', '<', '[', ':'])
        {
            return Err(format!(
                "`{}` is a list; separate units by plain spaces only",
                excerpt(name)
            ));
        }
        self.index(name)
    }
}

fn read_rows(path: &Path, tests: usize, names: &mut UnitNames) -> Result<Rows, FileError> {
    let (mut rows, mut row) = (Rows::default(), Vec::new());
    let remedy =
        format!("{TESTS} has {tests} tests; give each one line, empty if it covers nothing");
    text::for_each_line(text::open(path)?, path, |line| {
        if text::is_code_fence(line) {
            return Ok(());
        }
        row.clear();
        names.parse(line, &mut row)?;
        make_set(&mut row);
        if rows.len() < tests {
            rows.push(row.iter().copied());
        } else if !row.is_empty() {
            return Err(format!("there are too many lines: {remedy}"));
        }
        Ok(())
    })?;
    if rows.len() < tests {
        return Err(FileError::new(path, format!("there are {} lines, but {remedy}", rows.len())));
    }
    Ok(rows)
}

fn read_pairs(
    mut table: Table,
    ids: &Names,
    tests: usize,
    names: &mut UnitNames,
) -> Result<Rows, FileError> {
    let [test, unit] = table.columns(PAIR_COLUMNS);
    let mut rows = vec![Vec::new(); tests];
    while table.advance()? {
        let row = &mut rows[ids.find(&table, test, TESTS)? as usize];
        if let Some(name) = table.optional_text(unit) {
            row.push(names.index(name).map_err(|message| table.error(message))?);
        }
    }
    rows.iter_mut().for_each(make_set);
    Ok(rows.into_iter().collect())
}

fn read_readers(mut table: Table, ids: &Names) -> Result<Vec<Readers>, FileError> {
    let [test, path] = table.columns(READ_COLUMNS);
    let (mut all, mut paths) = (Vec::new(), Names::default());
    while table.advance()? {
        let path = table.text(path)?;
        let readers =
            paths.entry(path, &mut all, || Readers { path: path.to_owned(), tests: Vec::new() });
        readers.tests.extend(ids.find_optional(&table, test, TESTS)?);
    }
    all.iter_mut().for_each(|readers| make_set(&mut readers.tests));
    Ok(all)
}
