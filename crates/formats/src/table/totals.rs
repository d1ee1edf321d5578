//! Notices the row of totals that spreadsheets often have below their data.

use super::{Column, Table};
use crate::FileError;

/// The sum of a column so far.
#[derive(Default)]
pub(crate) struct RunningTotal {
    sum: f64,
    rows: usize,
}

impl RunningTotal {
    /// Adds the current row's `value`, unless its `name` and value are those of a total.
    pub fn add(
        &mut self,
        table: &Table,
        name: Column,
        value: Option<f64>,
    ) -> Result<(), FileError> {
        let Some(value) = value else { return Ok(()) };
        let text = table.text(name)?;
        // A spreadsheet rounds what it shows.
        if self.rows > 1 && (value - self.sum).abs() <= 0.01 * self.sum && is_total(text) {
            return Err(table.bad_cell(name, "is the sum of the rows above it; remove this row"));
        }
        self.sum += value;
        self.rows += 1;
        Ok(())
    }
}

pub(super) fn is_total(name: &str) -> bool {
    let name = name.trim_end_matches(':');
    ["total", "totals", "grand total", "sum"].iter().any(|word| word.eq_ignore_ascii_case(name))
}
