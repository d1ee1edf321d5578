//! What can go wrong with a store.

use std::io;
use std::path::PathBuf;

use rusqlite::ErrorCode;

/// A failure to read or write the store, or to fingerprint the project.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// The file is not what firstfail wrote.
    #[error("it is damaged ({0})")]
    Damaged(String),
    /// A later release wrote it.
    #[error("it has format {0}, from a newer firstfail; upgrade to use it")]
    Newer(u32),
    /// Anything else that SQLite reports, such as a read-only file or a full disk.
    #[error("{0}")]
    Database(rusqlite::Error),
    /// The store's folder could not be made or changed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The project is too large to fingerprint on every run.
    #[error("{} holds over {limit} files that are not ignored; list build output and data in .gitignore", root.display())]
    TooManyFiles {
        /// The project's root.
        root: PathBuf,
        /// The most that is supported.
        limit: usize,
    },
}

pub(crate) type Result<T> = std::result::Result<T, StoreError>;

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Self::Damaged(error.to_string())
            }
            _ => Self::Database(error),
        }
    }
}
