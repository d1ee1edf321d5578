//! Rows of cells. Spaces around a cell are dropped unless it is quoted, which the `csv` crate's
//! reader cannot tell; hence its core, a field at a time.

use std::io::BufRead;
use std::ops::Range;
use std::path::{Path, PathBuf};

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use crate::FileError;
use crate::text::{self, LONGEST_LINE, NOT_UTF8, TOO_LONG, Text};

/// A stream of rows, and the current one.
pub(super) struct Records {
    pub path: PathBuf,
    pub separator: u8,
    /// Where the current row starts.
    pub line: u64,
    text: Text<'static>,
    parser: Reader,
    scratch: Vec<u8>,
    row: String,
    cells: Vec<Range<usize>>,
}

impl Records {
    pub fn open(path: &Path, separator: u8) -> Result<Self, FileError> {
        Ok(Self {
            path: path.to_owned(),
            separator,
            line: 0,
            text: text::open(path)?,
            parser: ReaderBuilder::new().delimiter(separator).build(),
            scratch: vec![0; 1024],
            row: String::new(),
            cells: Vec::new(),
        })
    }

    /// Empty past the row's end.
    pub fn cell(&self, index: usize) -> &str {
        self.cells.get(index).map_or("", |cell| &self.row[cell.clone()])
    }

    /// The number of cells up to the last one that holds anything.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn error(&self, message: impl ToString) -> FileError {
        FileError::at(&self.path, self.line, message)
    }

    /// Moves to the next row that holds anything; false at the end.
    pub fn advance(&mut self) -> Result<bool, FileError> {
        while self.skip(b"\r\n ")?.is_some() {
            // The parser counts only line feeds, which old Mac files lack.
            self.line = self.parser.line().max(self.line + 1);
            self.row.clear();
            self.cells.clear();
            while !self.read_cell()? {}
            if self.width() > 0 && !(self.cells.len() == 1 && text::is_code_fence(self.cell(0))) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Passes over any of `bytes`, and gives the byte after them.
    fn skip(&mut self, bytes: &[u8]) -> Result<Option<u8>, FileError> {
        loop {
            let input = self.text.fill_buf().map_err(|error| FileError::new(&self.path, error))?;
            match input.first().copied() {
                Some(byte) if bytes.contains(&byte) => {
                    self.parser.set_line(self.parser.line() + u64::from(byte == b'\n'));
                    self.text.consume(1);
                }
                other => return Ok(other),
            }
        }
    }

    /// Adds a cell to the row, and says whether it is the last.
    fn read_cell(&mut self) -> Result<bool, FileError> {
        let is_quoted = self.skip(b" ")? == Some(b'"');
        let (mut length, mut quotes) = (0, 0);
        let is_last = loop {
            let input = self.text.fill_buf().map_err(|error| FileError::new(&self.path, error))?;
            let (result, read, written) =
                self.parser.read_field(input, &mut self.scratch[length..]);
            if is_quoted {
                quotes += input[..read].iter().filter(|&&byte| byte == b'"').count();
            }
            self.text.consume(read);
            length += written;
            if self.row.len() + size_of_val(&self.cells[..]) + length > LONGEST_LINE {
                return Err(self.error(TOO_LONG));
            }
            match result {
                ReadFieldResult::InputEmpty => {}
                ReadFieldResult::OutputFull => self.scratch.resize(2 * length, 0),
                ReadFieldResult::Field { record_end } => break record_end,
                ReadFieldResult::End => break true,
            }
        };
        if quotes % 2 == 1 {
            return Err(self.error("a quote is never closed; within quotes, write a quote twice"));
        }
        let cell = str::from_utf8(&self.scratch[..length]).map_err(|_| self.error(NOT_UTF8))?;
        let start = self.row.len();
        self.row.push_str(if is_quoted { cell } else { cell.trim() });
        self.cells.push(start..self.row.len());
        Ok(is_last)
    }
}
