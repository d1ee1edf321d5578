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
    /// The same, and the file has been renamed.
    #[error("it is damaged ({cause}), and is kept as {name}; a new one will take its place")]
    SetAside {
        /// What is wrong with it.
        cause: String,
        /// Its new name, in the same folder.
        name: String,
    },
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
        use rusqlite::Error::{IntegralValueOutOfRange, InvalidColumnType, Utf8Error};
        let code = error.sqlite_error_code();
        let is_damage = matches!(code, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
            || matches!(error, InvalidColumnType(..) | IntegralValueOutOfRange(..) | Utf8Error(..))
            || error.to_string().starts_with("no such table");
        if is_damage { Self::Damaged(error.to_string()) } else { Self::Database(error) }
    }
}
