//! The store's folder and file.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, TransactionBehavior};

use crate::error::{Result, StoreError};
use crate::{blob, schema};

pub(crate) const FILE_NAME: &str = "store.sqlite";
/// Writers hold the lock for moments, so this is only reached when one is stuck.
const LOCK_PATIENCE: Duration = Duration::from_secs(60);

/// An open store. Any number of processes can use one at once. Whoever finds it damaged renames
/// it, so that the next to open it starts afresh and nothing is deleted.
pub struct Store {
    connection: Connection,
    file: StoreFile,
}

impl Store {
    /// Whether `folder` holds a store.
    pub fn exists(folder: &Path) -> bool {
        folder.join(FILE_NAME).exists()
    }

    /// Opens the store in `folder`, making it or upgrading its format as needed.
    pub fn open(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder)?;
        // In a folder with other people's files, this would hide those from git too.
        let ignore_file = folder.join(".gitignore");
        let is_ours = |name: &str| name.starts_with(FILE_NAME) || name == ".gitignore";
        if fs::metadata(&ignore_file).map_or(true, |file| file.len() == 0)
            && fs::read_dir(folder)?.flatten().all(|it| is_ours(&it.file_name().to_string_lossy()))
        {
            // A read-only store can still be read.
            fs::write(ignore_file, "*\n").ok();
        }
        let path = folder.join(FILE_NAME);
        let connection = Connection::open(&path)?;
        let file = StoreFile { born: birth(&path), path };
        let connection = file.guard(prepare(connection, &file.path))?;
        Ok(Self { connection, file })
    }

    /// Fails as writing would, and changes nothing.
    pub fn check_writable(&mut self) -> Result<()> {
        let mut attempt = || {
            let trial =
                self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            Ok(trial.execute_batch("INSERT OR REPLACE INTO parts VALUES ('', 0, x'')")?)
        };
        self.file.guard(attempt())
    }

    /// Sees the store as it is at one moment.
    pub(crate) fn read<T>(&self, reading: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let attempt = || {
            let transaction = self.connection.unchecked_transaction()?;
            let result = reading(&transaction)?;
            // A reader writes nothing but a cache.
            transaction.commit().ok();
            Ok(result)
        };
        self.file.guard(attempt())
    }

    /// Makes all of the changes or none.
    pub(crate) fn write<T>(&mut self, changes: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let attempt = || {
            let transaction =
                self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let result = changes(&transaction)?;
            transaction.commit()?;
            Ok(result)
        };
        self.file.guard(attempt())
    }
}

fn prepare(mut connection: Connection, path: &Path) -> Result<Connection> {
    connection.busy_timeout(LOCK_PATIENCE)?;
    // SQLite reads the missing end of a page as zeros. The lock keeps writers from being half-way.
    let transaction = connection.transaction()?;
    schema::check_format(&transaction)?;
    let page: u32 = transaction.pragma_query_value(None, "page_size", |row| row.get(0))?;
    if fs::metadata(path)?.len() % u64::from(page) != 0 {
        return Err(blob::damaged("it ends in the middle of a page"));
    }
    drop(transaction);
    schema::upgrade(&mut connection)?;
    Ok(connection)
}

struct StoreFile {
    path: PathBuf,
    /// Tells the file that was opened from one that has since taken its place.
    born: Option<SystemTime>,
}

impl StoreFile {
    fn guard<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error| match error {
            StoreError::Damaged(cause) => match self.set_aside() {
                Some(name) => StoreError::SetAside { cause, name },
                None => StoreError::Damaged(cause),
            },
            other => other,
        })
    }

    fn set_aside(&self) -> Option<String> {
        for name in (1_u32..).map(|number| format!("{FILE_NAME}.damaged-{number}")) {
            // Making the file first keeps two processes from choosing one name.
            let aside = self.path.with_file_name(&name);
            match File::create_new(&aside) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                reserved => drop(reserved.ok()?),
            }
            if birth(&self.path) == self.born && fs::rename(&self.path, &aside).is_ok() {
                return Some(name);
            }
            fs::remove_file(aside).ok();
            break;
        }
        None
    }
}

fn birth(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|file| file.created()).ok()
}

/// Every row of a query, each read by `read`.
pub(crate) fn select<T, C: FromIterator<T>>(
    connection: &Connection,
    sql: &str,
    parameters: impl rusqlite::Params,
    read: impl FnMut(&rusqlite::Row) -> Result<T>,
) -> Result<C> {
    connection.prepare_cached(sql)?.query_and_then(parameters, read)?.collect()
}

/// A column's bytes, without a copy.
pub(crate) fn blob_at<'a>(row: &'a rusqlite::Row, column: usize) -> Result<&'a [u8]> {
    row.get_ref(column)?.as_blob().map_err(blob::damaged)
}
