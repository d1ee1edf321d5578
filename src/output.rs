//! Results on standard output, for people or for programs.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

pub use firstfail_core::wording::counted;
use serde::Serialize;

/// How a result is printed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// A command's result.
pub trait Printable: Serialize {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()>;
}

impl Format {
    pub fn print(self, result: &impl Printable) -> io::Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        match self {
            Self::Text => result.write_text(&mut out)?,
            Self::Json => {
                serde_json::to_writer_pretty(&mut out, result)?;
                writeln!(out)?;
            }
        }
        out.flush()
    }
}

/// The first few of `names`, and how many more there are.
pub fn some_of(names: impl ExactSizeIterator<Item = impl AsRef<str>>) -> String {
    first_of(5, names.map(|name| format!("`{}`", name.as_ref())))
}

/// As [`some_of`], unquoted and at most `count`.
pub fn first_of(count: usize, names: impl ExactSizeIterator<Item = String>) -> String {
    let more = names.len().saturating_sub(count);
    let shown = names.take(count).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}

/// To six decimal places, without trailing zeros; a smaller number is not shown as zero.
pub fn number(value: f64) -> String {
    if value != 0.0 && value.abs() < 1e-6 {
        return format!("{value:.1e}");
    }
    format!("{value:.6}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Stands in a table for a value that is not known.
pub const NO_VALUE: &str = "-";

/// `value`, or else [`NO_VALUE`].
pub fn or_none(value: Option<impl ToString>) -> String {
    value.map_or_else(|| NO_VALUE.to_owned(), |value| value.to_string())
}

/// Writes rows in aligned columns. The last is not padded, which makes it the place for long ids.
pub fn write_table(out: &mut dyn Write, header: &[&str], rows: &[Vec<String>]) -> io::Result<()> {
    const WIDEST: usize = 80;
    let header: Vec<String> = header.iter().map(|&name| name.to_owned()).collect();
    let lines = || std::iter::once(&header).chain(rows);
    let widest = |column: usize| lines().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..header.len() - 1).map(|at| widest(at).min(WIDEST)).collect();
    for row in lines() {
        let padded = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
        let line = padded.collect::<String>() + &row[widths.len()];
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

/// Tells the user, on standard error, something about a result.
pub fn note(message: impl Display) {
    // There is nowhere to report that standard error is closed.
    writeln!(io::stderr(), "firstfail: {message}").ok();
}

/// Tells the user that a result may not be what they expect.
pub fn warn(message: impl Display) {
    note(format_args!("warning: {message}"));
}
