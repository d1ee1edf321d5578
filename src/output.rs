//! Results for people or for programs, and where they go.

use std::fmt::Display;
use std::fs;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::Path;

use anyhow::Context;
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
        to_stdout(|out| match self {
            Self::Text => result.write_text(out),
            Self::Json => {
                serde_json::to_writer_pretty(&mut *out, result)?;
                writeln!(out)
            }
        })
    }
}

/// Lets `write` print. That its reader has had enough, as `head` soon has, is no error.
pub fn to_stdout(
    write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Writes a file that the user has named, and makes its folder.
pub fn to_file(path: &Path, contents: impl AsRef<[u8]>) -> anyhow::Result<()> {
    let written = fs::create_dir_all(folder_of(path)).and_then(|()| fs::write(path, contents));
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Unlike [`Path::parent`], never empty.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Spells out the characters that would break a line, steer a terminal, reverse the text around
/// them or make XML invalid.
pub fn visible(text: impl AsRef<str>) -> String {
    let is_unruly = |letter: char| {
        letter.is_control()
            || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    let mut shown = String::with_capacity(text.as_ref().len());
    for letter in text.as_ref().chars() {
        if is_unruly(letter) { shown.extend(letter.escape_default()) } else { shown.push(letter) }
    }
    shown
}

/// The first few of `names`, and how many more there are.
pub fn some_of(names: impl ExactSizeIterator<Item = impl AsRef<str>>) -> String {
    first_of(5, names.map(|name| format!("`{}`", visible(name))))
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

/// Tells the user, on standard error, something about a result.
pub fn note(message: impl Display) {
    // There is nowhere to report that standard error is closed.
    writeln!(io::stderr(), "firstfail: {message}").ok();
}

/// Tells the user that a result may not be what they expect.
pub fn warn(message: impl Display) {
    note(format_args!("warning: {}", visible(message.to_string())));
}
