//! Writes CSV that a spreadsheet opens safely and that reads back to the same text.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::formula::needs_guard;
use crate::FileError;

/// A CSV file being written, as RFC 4180 has it.
///
/// A cell that a spreadsheet would run as a formula gets a leading apostrophe, which this crate's
/// readers remove. All other text reads the same in any CSV reader.
pub struct TableWriter {
    path: PathBuf,
    out: BufWriter<File>,
}

impl TableWriter {
    /// Creates or replaces the file, and writes its header.
    pub fn create(path: &Path, header: &[&str]) -> Result<Self, FileError> {
        let file = File::create(path).map_err(|error| FileError::new(path, error))?;
        let mut writer = Self { path: path.to_owned(), out: BufWriter::new(file) };
        writer.row(header)?;
        Ok(writer)
    }

    /// Appends a row.
    pub fn row(&mut self, cells: &[&str]) -> Result<(), FileError> {
        write_row(&mut self.out, cells).map_err(|error| FileError::new(&self.path, error))
    }

    /// Ends the file. Without this call, a failure to write its last rows goes unnoticed.
    pub fn finish(mut self) -> Result<(), FileError> {
        self.out.flush().map_err(|error| FileError::new(&self.path, error))
    }
}

/// Writes a table, unless it has no row.
pub(crate) fn write_if_any<const N: usize>(
    path: &Path,
    header: [&str; N],
    rows: impl Iterator<Item = [impl AsRef<str>; N]>,
) -> Result<(), FileError> {
    let mut rows = rows.peekable();
    if rows.peek().is_none() {
        return Ok(());
    }
    let mut table = TableWriter::create(path, &header)?;
    rows.try_for_each(|row| table.row(&row.each_ref().map(AsRef::as_ref)))?;
    table.finish()
}

fn write_row(out: &mut impl Write, cells: &[&str]) -> io::Result<()> {
    for (index, &cell) in cells.iter().enumerate() {
        if index > 0 {
            out.write_all(b",")?;
        }
        // Some spreadsheets split at semicolons and tabs, and would find a formula after one.
        let is_special = |byte| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t');
        let guard = if needs_guard(cell) { "'" } else { "" };
        if cell.bytes().any(is_special) || cell.trim().len() < cell.len() {
            write!(out, "\"{guard}{}\"", cell.replace('"', "\"\""))?;
        } else {
            out.write_all(guard.as_bytes())?;
            out.write_all(cell.as_bytes())?;
        }
    }
    out.write_all(b"\n")
}
