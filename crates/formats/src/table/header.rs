//! Finds the row that heads a table.

use std::path::Path;

use super::Table;
use super::records::{Row, Source};
use crate::text::TOO_LONG;
use crate::{FileError, excerpt};

/// How many rows can stand above the header.
const TITLE_ROWS: usize = 20;

/// The table below the first row that `recognize` makes something of, in any reading.
pub(super) fn find<T>(
    source: &Source,
    recognize: impl Fn(&Row) -> Option<T>,
) -> Result<Option<(Table, T)>, FileError> {
    let mut unreadable = None;
    for records in source.readings() {
        let mut records = records?;
        for _ in 0..=TITLE_ROWS {
            match records.advance() {
                Ok(true) => {}
                Ok(false) => break,
                Err(error) if error.message == TOO_LONG => return Err(error),
                // Quotes may make sense with another separator.
                Err(error) => {
                    unreadable.get_or_insert(error);
                    break;
                }
            }
            if let Some(found) = recognize(&records.row) {
                return Ok(Some((Table::below(records), found)));
            }
        }
    }
    unreadable.map_or(Ok(None), Err)
}

/// The table that has the `required` columns.
pub(super) fn find_named(source: &Source, required: &[&str]) -> Result<Option<Table>, FileError> {
    let has_all = |row: &Row| {
        let has = |name: &&str| row.cells().any(|cell| column_name(cell) == *name);
        required.iter().all(has).then_some(())
    };
    let Some((table, ())) = find(source, has_all)? else { return Ok(None) };
    let mut names: Vec<String> =
        table.header.cells().map(column_name).filter(|name| !name.is_empty()).collect();
    names.sort_unstable();
    match names.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => {
            Err(table.error(format!("two columns are named `{}`; rename one", excerpt(&pair[0]))))
        }
        None => Ok(Some(table)),
    }
}

/// `Cost (s)` names the column `cost`.
pub(super) fn column_name(cell: &str) -> String {
    cell.split(['(', '[']).next().unwrap_or_default().trim().to_lowercase()
}

/// `otherwise` ends the message.
pub(super) fn missing(path: &Path, required: &[&str], otherwise: &str) -> FileError {
    let is_empty = path.metadata().is_ok_and(|file| file.len() == 0);
    let problem =
        if is_empty { "the file is empty" } else { "the header is missing or incomplete" };
    let columns = required.join(", ");
    FileError::new(
        path,
        format!("{problem}; the first row must name these columns: {columns}{otherwise}"),
    )
}
