//! Text files in which each line lists units, separated by spaces.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use firstfail_core::{Rows, UnitIndex, make_set};

use super::bare_matrix::BareMatrix;
use crate::error::excerpt;
use crate::folder::{TESTS, UNITS};
use crate::names::{Names, not_in};
use crate::{FileError, text};

#[derive(Default)]
pub(super) struct UnitNames {
    pub names: Names,
    /// Whether `units.csv` has listed them all.
    pub are_declared: bool,
}

impl UnitNames {
    pub fn index(&mut self, name: &str) -> Result<UnitIndex, String> {
        if !self.are_declared {
            return Ok(self.names.add(name).0);
        }
        self.names
            .get_alike(name)
            .ok_or_else(|| format!("unit `{}` {}", excerpt(name), not_in(UNITS)))
    }

    /// Turns rows of units' numbers into rows of their indexes, unless one is unknown.
    pub fn adopt(&self, numbers: Rows) -> Option<Rows> {
        let columns = numbers.columns();
        if !self.are_declared {
            // Gaps are harmless, but each takes memory.
            return (columns <= numbers.items().len() + (1 << 16)).then_some(numbers);
        }
        let index = |number: u32| self.names.get_numbered(number as usize);
        if (0..columns as u32).all(|number| index(number) == Some(number)) {
            return Some(numbers);
        }
        numbers.renumbered(index)
    }

    /// Appends the units of a line.
    pub fn parse(&mut self, line: &str, units: &mut Vec<UnitIndex>) -> Result<(), String> {
        for name in line.split_ascii_whitespace() {
            units.push(self.parse_name(name)?);
        }
        Ok(())
    }

    /// `1,2,3` would pass for one unit, and give a wrong order without a word.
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

pub(super) fn read_rows(
    path: &Path,
    tests: usize,
    names: &mut UnitNames,
) -> Result<Rows, FileError> {
    let (mut rows, mut row) = (Rows::default(), Vec::new());
    let mut matrix = BareMatrix::default();
    let remedy =
        format!("{TESTS} has {tests} tests; give each one line, empty if it covers nothing");
    text::for_each_line(text::open(path)?, path, |line| {
        if text::is_code_fence(line) {
            return Ok(());
        }
        row.clear();
        if !matrix.parse(line, names, &mut row)? {
            names.parse(line, &mut row)?;
        }
        make_set(&mut row);
        if rows.len() < tests {
            rows.push(row.iter().copied());
        } else if !row.is_empty() {
            return Err(format!("there are too many lines: {remedy}"));
        }
        Ok(())
    })?;
    if rows.len() < tests {
        return Err(match rows.len() {
            0 => FileError::new(path, format!("the file is empty, but {remedy}")),
            last => FileError::at(path, last as u64, format!("the file ends here, but {remedy}")),
        });
    }
    Ok(rows)
}

pub(super) fn write_rows(path: &Path, rows: &Rows) -> Result<(), FileError> {
    let write = || -> io::Result<()> {
        let mut out = BufWriter::new(File::create(path)?);
        let mut digits = itoa::Buffer::new();
        for row in rows.iter() {
            for (index, &unit) in row.iter().enumerate() {
                out.write_all(if index > 0 { b" " } else { b"" })?;
                out.write_all(digits.format(unit).as_bytes())?;
            }
            out.write_all(b"\n")?;
        }
        out.flush()
    };
    write().map_err(|error| FileError::new(path, error))
}
