//! Rows of cells, from any kind of table file.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::csv::CsvRows;
use super::workbook::{self, Sheet};
use crate::{FileError, text};

const SEPARATORS: [u8; 3] = *b",;\t";

#[derive(Clone, Default)]
pub(super) struct Row {
    /// Where it starts, from 1.
    pub line: u64,
    text: String,
    ends: Vec<usize>,
}

impl Row {
    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    /// Empty past the row's end.
    pub fn cell(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else { return "" };
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|index| self.cell(index))
    }

    /// The number of cells up to the last one that holds anything.
    pub fn width(&self) -> usize {
        match self.text.len() {
            0 => 0,
            length => self.ends.partition_point(|&end| end < length) + 1,
        }
    }

    /// In bytes of memory.
    pub fn size(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..])
    }
}

/// A table file, and the ways in which it might be read.
pub(super) struct Source {
    path: PathBuf,
    /// `None` for text.
    sheets: Option<Vec<Rc<Sheet>>>,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        Ok(Self { path: path.to_owned(), sheets: workbook::sheets(path)? })
    }

    /// With each separator, or from each sheet.
    pub fn readings(&self) -> impl Iterator<Item = Result<Records, FileError>> {
        let records = |rows, separator| {
            Ok(Records { path: self.path.clone(), separator, row: Row::default(), rows })
        };
        let separators = SEPARATORS.into_iter().filter(|_| self.sheets.is_none());
        let texts = separators.map(move |separator| {
            let rows = CsvRows::new(text::open(&self.path)?, separator);
            records(Rows::Csv(Box::new(rows)), Some(separator))
        });
        let sheets = self.sheets.iter().flatten();
        texts.chain(sheets.map(move |sheet| records(Rows::Sheet(sheet.clone(), 0), None)))
    }
}

/// A stream of rows, and the current one.
pub(super) struct Records {
    pub path: PathBuf,
    pub separator: Option<u8>,
    pub row: Row,
    rows: Rows,
}

enum Rows {
    Csv(Box<CsvRows>),
    /// With the position of its next cell.
    Sheet(Rc<Sheet>, usize),
}

impl Records {
    /// Moves to the next row that holds anything; false at the end.
    pub fn advance(&mut self) -> Result<bool, FileError> {
        loop {
            self.row.text.clear();
            self.row.ends.clear();
            let found = match &mut self.rows {
                Rows::Csv(rows) => rows.read(&mut self.row).map_err(|it| self.error(it))?,
                Rows::Sheet(sheet, next) => sheet.read(next, &mut self.row),
            };
            let is_fence = self.row.ends.len() == 1 && text::is_code_fence(&self.row.text);
            if !found || !(self.row.text.is_empty() || is_fence) {
                return Ok(found);
            }
        }
    }

    pub fn error(&self, message: impl ToString) -> FileError {
        FileError::at(&self.path, self.row.line.max(1), message)
    }
}
