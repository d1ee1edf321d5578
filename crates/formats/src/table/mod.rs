//! Tables, as people and spreadsheets save them: CSV, or a sheet of an xlsx workbook.
//!
//! The header is the first row that names the required columns, in any order and letter case. It
//! also settles the separator: guessing that from the data goes wrong on test ids, which are full
//! of punctuation. Rows above the header, empty rows and unknown columns are passed over.

mod csv;
mod formula;
mod header;
mod links;
mod matrix;
pub(crate) mod number;
mod records;
mod totals;
pub(crate) mod workbook;
mod writer;

use std::borrow::Cow;
use std::path::Path;

pub(crate) use links::Links;
pub(crate) use totals::RunningTotal;
pub use writer::TableWriter;
pub(crate) use writer::write_if_any;

use crate::FileError;
use crate::error::excerpt;
use crate::names::appearance;
use number::Numbers;
use records::{Records, Row, Source};

/// How the names of tables end.
pub(crate) const EXTENSIONS: [&str; 3] = ["csv", "tsv", workbook::EXTENSION];

/// A table, read a row at a time. Cells are those of the current row.
pub(crate) struct Table {
    records: Records,
    header: Row,
    numbers: Numbers,
}

/// A column of a [`Table`]. All cells of a column that the file lacks are empty.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Column {
    name: &'static str,
    index: Option<usize>,
    /// It stands for its cell in the header, whichever row is current.
    is_heading: bool,
}

impl Column {
    fn new(name: &'static str, index: Option<usize>) -> Self {
        Self { name, index, is_heading: false }
    }

    /// Whether the file has it.
    pub fn exists(self) -> bool {
        self.index.is_some()
    }
}

impl Table {
    /// Opens a file that must have the `required` columns, named in lower case.
    pub fn open(path: &Path, required: &[&str]) -> Result<Self, FileError> {
        let found = header::find_named(&Source::open(path)?, required)?;
        found.ok_or_else(|| header::missing(path, required, ""))
    }

    /// Takes the current row for the header.
    fn below(records: Records) -> Self {
        Self { header: records.row.clone(), numbers: Numbers::new(records.separator), records }
    }

    /// The columns of these names.
    pub fn columns<const N: usize>(&self, names: [&'static str; N]) -> [Column; N] {
        names.map(|name| self.column_where(name, |found| found == name))
    }

    /// The first column whose name, in lower case, `fits`. Messages call it `name`.
    pub fn column_where(&self, name: &'static str, fits: impl Fn(&str) -> bool) -> Column {
        Column::new(name, self.header.cells().position(|cell| fits(&header::column_name(cell))))
    }

    /// Moves to the next row; false at the end.
    pub fn advance(&mut self) -> Result<bool, FileError> {
        let found = self.records.advance()?;
        if found && self.records.row.width() > self.header.width() {
            let remedy = match self.records.separator.map(char::from) {
                Some(separator) => format!("put quotes around a cell that holds {separator:?}"),
                None => "give each column a heading".to_owned(),
            };
            return Err(self.error(format!("the row has more cells than the header; {remedy}")));
        }
        Ok(found)
    }

    /// A cell's text, unless it is empty.
    pub fn optional_text(&self, column: Column) -> Option<&str> {
        let row = if column.is_heading { &self.header } else { &self.records.row };
        Some(formula::unguarded(row.cell(column.index?))).filter(|text| !text.is_empty())
    }

    /// The text of a cell that must not be empty.
    pub fn text(&self, column: Column) -> Result<&str, FileError> {
        self.optional_text(column).ok_or_else(|| self.empty(column))
    }

    /// A cell's path, in one spelling however its system writes it. git and a coverage tool often
    /// disagree, and a change would then seem to touch no code.
    pub fn optional_path(&self, column: Column) -> Option<Cow<'_, str>> {
        let mut path = appearance(self.optional_text(column)?);
        if path.contains('\\') || path.starts_with("./") {
            path = path.replace('\\', "/").trim_start_matches("./").to_owned().into();
        }
        Some(path).filter(|path| !path.is_empty())
    }

    /// The path in a cell that must not be empty.
    pub fn path(&self, column: Column) -> Result<Cow<'_, str>, FileError> {
        self.optional_path(column).ok_or_else(|| self.empty(column))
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
        self.records.row.line
    }

    /// The file.
    pub fn file(&self) -> &Path {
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

/// The word that [`Table::word`] reads as `meaning`.
pub(crate) fn word_for<T: PartialEq>(meaning: T, words: &[(&'static str, T)]) -> &'static str {
    words.iter().find(|(_, found)| *found == meaning).map_or("", |&(word, _)| word)
}
