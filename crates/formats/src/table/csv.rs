//! Rows of a CSV file. Spaces around a cell are dropped unless it is quoted, which the `csv`
//! crate's reader cannot tell; hence its core, a field at a time.

use std::io::BufRead;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::records::Row;
use crate::text::{LONGEST_LINE, NOT_UTF8, TOO_LONG, Text};

pub(super) struct CsvRows {
    text: Text<'static>,
    parser: Reader,
    scratch: Vec<u8>,
}

impl CsvRows {
    pub fn new(text: Text<'static>, separator: u8) -> Self {
        let parser = ReaderBuilder::new().delimiter(separator).build();
        Self { text, parser, scratch: vec![0; 1024] }
    }

    /// Fills an empty `row`; false at the end.
    pub fn read(&mut self, row: &mut Row) -> Result<bool, String> {
        if self.skip(b"\r\n ")?.is_none() {
            return Ok(false);
        }
        // The parser counts only line feeds, which old Mac files lack.
        row.line = self.parser.line().max(row.line + 1);
        while !self.read_cell(row)? {}
        Ok(true)
    }

    /// Passes over any of `bytes`, and gives the byte after them.
    fn skip(&mut self, bytes: &[u8]) -> Result<Option<u8>, String> {
        loop {
            let input = self.text.fill_buf().map_err(|error| error.to_string())?;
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
    fn read_cell(&mut self, row: &mut Row) -> Result<bool, String> {
        let is_quoted = self.skip(b" ")? == Some(b'"');
        let (mut length, mut quotes) = (0, 0);
        let is_last = loop {
            let input = self.text.fill_buf().map_err(|error| error.to_string())?;
            let (result, read, written) =
                self.parser.read_field(input, &mut self.scratch[length..]);
            if is_quoted {
                quotes += input[..read].iter().filter(|&&byte| byte == b'"').count();
            }
            self.text.consume(read);
            length += written;
            if row.size() + length > LONGEST_LINE {
                return Err(TOO_LONG.into());
            }
            match result {
                ReadFieldResult::InputEmpty => {}
                ReadFieldResult::OutputFull => self.scratch.resize(2 * length, 0),
                ReadFieldResult::Field { record_end } => break record_end,
                ReadFieldResult::End => break true,
            }
        };
        if quotes % 2 == 1 {
            return Err("a quote is never closed; within quotes, write a quote twice".into());
        }
        let cell = str::from_utf8(&self.scratch[..length]).map_err(|_| NOT_UTF8)?;
        row.push(if is_quoted { cell } else { cell.trim() });
        Ok(is_last)
    }
}
