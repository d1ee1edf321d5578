//! The one error of reading and writing files.

use std::fmt;
use std::path::{Path, PathBuf};

/// What is wrong with a file, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct FileError {
    /// The file or folder.
    pub path: PathBuf,
    /// From 1, where one line is to blame.
    pub line: Option<u64>,
    /// The cause and, where there is one, the remedy.
    pub message: String,
}

impl FileError {
    /// A problem with a file as a whole.
    pub fn new(path: &Path, message: impl ToString) -> Self {
        Self { path: path.to_owned(), line: None, message: message.to_string() }
    }

    /// A problem with one line.
    pub fn at(path: &Path, line: u64, message: impl ToString) -> Self {
        Self { line: Some(line), ..Self::new(path, message) }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", self.message)
    }
}

/// The start of a value, short enough to quote in a message, and with nothing that a terminal
/// would act on.
pub fn excerpt(value: &str) -> String {
    const LONGEST: usize = 200;
    let mut characters = value.chars();
    let mut shown = String::new();
    for character in characters.by_ref().take(LONGEST) {
        match character.is_control() {
            true => shown.extend(character.escape_default()),
            false => shown.push(character),
        }
    }
    shown.extend(characters.next().map(|_| '…'));
    shown
}
