//! CSV tables, as people and spreadsheets save them.
//!
//! The header is the first row that names the required columns, in any order and letter case. It
//! also settles the separator: guessing that from the data goes wrong on test ids, which are full
//! of punctuation. Rows above the header, empty rows and unknown columns are passed over.

mod formula;
mod number;
mod records;
mod totals;
mod writer;

use std::path::Path;

pub(crate) use totals::RunningTotal;
pub use writer::TableWriter;
pub(crate) use writer::write_if_any;

use crate::FileError;
use crate::error::excerpt;
use number::Numbers;
use records::Records;

const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];
/// How many rows can stand above the header.
const TITLE_ROWS: usize = 20;

/// A CSV file, read a row at a time. Cells are those of the current row.
pub struct Table {
    records: Records,
    header: Vec<String>,
    numbers: Numbers,
}

/// A column of a [`Table`]. All cells of a column that the file lacks are empty.
#[derive(Debug, Clone, Copy)]
pub struct Column {
    name: &'static str,
    index: Option<usize>,
}

impl Column {
    /// Whether the file has it.
    pub fn exists(self) -> bool {
        self.index.is_some()
    }
}

impl Table {
    /// Opens a file that must have the `required` columns, named in lower case.
    pub fn open(path: &Path, required: &[&str]) -> Result<Self, FileError> {
        let mut unreadable = None;
        for separator in SEPARATORS {
            let mut records = Records::open(path, separator)?;
            match find_header(&mut records, required) {
                Ok(Some(header)) => {
                    return Ok(Self { records, header, numbers: Numbers::new(separator) });
                }
                Ok(None) => {}
                Err(error) => unreadable = unreadable.or(Some(error)),
            }
        }
        Err(unreadable.unwrap_or_else(|| no_header(path, required)))
    }

    /// The columns of these names.
    pub fn columns<const N: usize>(&self, names: [&'static str; N]) -> [Column; N] {
        names.map(|name| Column { name, index: self.header.iter().position(|found| found == name) })
    }

    /// Moves to the next row; false at the end.
    pub fn advance(&mut self) -> Result<bool, FileError> {
        let found = self.records.advance()?;
        if found && self.records.width() > self.header.len() {
            let separator = char::from(self.records.separator);
            return Err(self.error(format!(
                "the row has more cells than the header; put quotes around a cell that holds {separator:?}"
            )));
        }
        Ok(found)
    }

    /// A cell's text, unless it is empty.
    pub fn optional_text(&self, column: Column) -> Option<&str> {
        Some(formula::unguarded(self.records.cell(column.index?))).filter(|text| !text.is_empty())
    }

    /// The text of a cell that must not be empty.
    pub fn text(&self, column: Column) -> Result<&str, FileError> {
        self.optional_text(column).ok_or_else(|| self.empty(column))
    }

    /// A cell's number, which must be finite and not negative, unless the cell is empty.
    pub fn optional_number(&self, column: Column) -> Result<Option<f64>, FileError> {
        let parsed = self.optional_text(column).map(|text| self.numbers.parse(text.trim()));
        parsed.transpose().map_err(|problem| self.bad_cell(column, problem))
    }

    /// The number in a cell that must not be empty.
    pub fn number(&self, column: Column) -> Result<f64, FileError> {
        self.optional_number(column)?.ok_or_else(|| self.empty(column))
    }

    /// A cell's whole number.
    pub fn whole_number(&self, column: Column) -> Result<u32, FileError> {
        let whole = number::parse_whole(self.text(column)?.trim());
        whole.ok_or_else(|| self.bad_cell(column, "is not a whole number; write it like 1234"))
    }

    /// The meaning of the word in a cell, in any letter case.
    pub fn word<T: Copy>(&self, column: Column, words: &[(&str, T)]) -> Result<T, FileError> {
        let text = self.text(column)?.trim();
        let found = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(text));
        found.map(|&(_, meaning)| meaning).ok_or_else(|| {
            let words: Vec<&str> = words.iter().map(|&(word, _)| word).collect();
            self.bad_cell(column, &format!("is not one of {}", words.join(", ")))
        })
    }

    /// The line on which the current row starts.
    pub fn line(&self) -> u64 {
        self.records.line
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.records.path
    }

    /// An error at the current row.
    pub fn error(&self, message: impl ToString) -> FileError {
        self.records.error(message)
    }

    /// An error that quotes a cell, followed by its `problem`.
    pub fn bad_cell(&self, column: Column, problem: &str) -> FileError {
        let text = excerpt(self.optional_text(column).unwrap_or_default());
        self.error(format!("{} `{text}` {problem}", column.name))
    }

    fn empty(&self, column: Column) -> FileError {
        self.error(format!("the `{}` cell is empty; fill it in or remove the row", column.name))
    }
}

fn find_header(records: &mut Records, required: &[&str]) -> Result<Option<Vec<String>>, FileError> {
    for _ in 0..=TITLE_ROWS {
        if !records.advance()? {
            break;
        }
        let header: Vec<String> =
            (0..records.width()).map(|at| column_name(records.cell(at))).collect();
        if required.iter().all(|name| header.iter().any(|found| found == name)) {
            let mut names: Vec<&String> = header.iter().filter(|name| !name.is_empty()).collect();
            names.sort_unstable();
            if let Some(pair) = names.windows(2).find(|pair| pair[0] == pair[1]) {
                return Err(
                    records.error(format!("two columns are named `{}`; rename one", pair[0]))
                );
            }
            return Ok(Some(header));
        }
    }
    Ok(None)
}

/// `Cost (s)` names the column `cost`.
fn column_name(cell: &str) -> String {
    cell.split(['(', '[']).next().unwrap_or_default().trim().to_lowercase()
}

fn no_header(path: &Path, required: &[&str]) -> FileError {
    let is_empty = path.metadata().is_ok_and(|file| file.len() == 0);
    let problem =
        if is_empty { "the file is empty" } else { "the header is missing or incomplete" };
    FileError::new(
        path,
        format!("{problem}; the first row must name these columns: {}", required.join(", ")),
    )
}

/// The word that [`Table::word`] reads as `meaning`.
pub(crate) fn word_for<T: PartialEq>(meaning: T, words: &[(&'static str, T)]) -> &'static str {
    words.iter().find(|(_, found)| *found == meaning).map_or("", |&(word, _)| word)
}
