//! The shape of a 0/1 matrix, and its marks.

use super::formula::unguarded;
use super::header::column_name;
use super::number::respelt_whole;
use super::records::Row;
use super::{Column, Table};
use crate::names::Names;
use crate::{FileError, excerpt};

pub(super) const TEST: &str = "test";
const YES: [&str; 7] = ["1", "x", "true", "yes", "y", "✓", "✔"];
const NO: [&str; 6] = ["", "0", "false", "no", "n", "-"];
const REMARKS: [&str; 3] = ["note", "remark", "description"];

#[derive(Clone, Copy)]
pub(super) struct Matrix {
    /// The column of the rows' names.
    pub corner: usize,
    pub rows_are_tests: bool,
    /// The corner says which way round it is.
    pub is_stated: bool,
}

impl Matrix {
    /// The matrix of tests and `item`s that `row` could head.
    pub fn of(row: &Row, item: &str, ids: &Names) -> Option<Self> {
        let first = row.cells().position(|cell| !cell.is_empty())?;
        let is_test = |cell: &str| ids.get_alike(unguarded(cell)).is_some();
        let tests = row.cells().filter(|cell| is_test(cell)).count();
        let has_more = first + 1 < row.width();
        let saying =
            |word| row.cells().position(|cell| says(cell, word) && ids.get(cell).is_none());
        let (corner, rows_are_tests, is_stated) = match (saying(item), saying(TEST)) {
            (Some(corner), _) if tests > 0 => (corner, false, true),
            (_, Some(corner)) if has_more => (corner, true, true),
            _ if is_test(row.cell(first)) => (first.checked_sub(1)?, false, false),
            // With only one test, it is a pair below a mistyped header.
            _ if tests > 1 => (first, false, false),
            _ if has_more => (first.checked_sub(1)?, true, false),
            _ => return None,
        };
        Some(Self { corner, rows_are_tests, is_stated })
    }

    /// Whether a column holds marks, and not names, remarks or a data frame's row numbers.
    pub fn has_marks_at(self, header: &Row, index: usize, ids: &Names) -> bool {
        let heading = header.cell(index);
        let is_remark = || REMARKS.iter().any(|word| says(heading, word));
        match heading {
            _ if index == self.corner => false,
            "" => index > self.corner,
            _ => ids.get(heading).is_some() || !is_remark(),
        }
    }
}

/// Such as `Faults`, `Fault id` or `fault \ test`, for `fault`; but not `tests/cart.py`, for `test`.
fn says(cell: &str, word: &str) -> bool {
    let (own, other_side) = cell.split_once(['\\', '/']).unwrap_or((cell, ""));
    let name = column_name(own);
    let rest = name.strip_prefix(word).map(|rest| rest.trim_start_matches([' ', '_']));
    matches!(rest, Some("" | "s" | "case" | "cases" | "id" | "name"))
        && other_side.chars().all(|it| it.is_alphabetic() || it == ' ')
}

/// Whether the current row has a 1 under `heading`.
pub(super) fn is_marked(table: &Table, heading: Column) -> Result<bool, FileError> {
    let cell = table.optional_text(Column { is_heading: false, ..heading }).unwrap_or_default();
    let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(cell.trim()));
    let name = table.optional_text(heading);
    let is_marked = match cell {
        "0" => false,
        _ if is_among(&YES) => true,
        _ if is_among(&NO) => false,
        _ => match respelt_whole(cell) {
            Some(number @ 0..=1) => number == 1,
            _ => {
                let (cell, name) = (excerpt(cell), excerpt(name.unwrap_or_default()));
                return Err(table.error(format!(
                    "`{cell}` under `{name}` is neither 0 nor 1; a matrix holds only those, and no totals"
                )));
            }
        },
    };
    match name {
        None if is_marked => Err(table.error("a 1 stands in a column without a heading; add one")),
        _ => Ok(is_marked),
    }
}
