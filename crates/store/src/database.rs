//! The store's folder and file.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, Transaction, TransactionBehavior};

use crate::error::Result;
use crate::schema;

pub(crate) const FILE_NAME: &str = "store.sqlite";
/// Writers hold the lock for milliseconds, so this is only reached when one is stuck.
const LOCK_PATIENCE: Duration = Duration::from_secs(60);

/// An open store. Any number of processes can use one at once.
pub struct Store {
    pub(crate) connection: Connection,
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
        if fs::read_dir(folder)?
            .all(|entry| entry.is_ok_and(|entry| entry.file_name() == FILE_NAME))
        {
            // A read-only store can still be read.
            fs::write(folder.join(".gitignore"), "*\n").ok();
        }
        let mut connection = Connection::open(folder.join(FILE_NAME))?;
        connection.busy_timeout(LOCK_PATIENCE)?;
        schema::upgrade(&mut connection)?;
        Ok(Self { connection })
    }

    /// Renames a damaged store, so that the next run starts afresh and nothing is deleted.
    pub fn set_aside(folder: &Path) -> Result<PathBuf> {
        let names = (1u32..).map(|number| folder.join(format!("{FILE_NAME}.damaged-{number}")));
        let aside = names
            .into_iter()
            .find(|name| !name.exists())
            .expect("there is always a further number");
        fs::rename(folder.join(FILE_NAME), &aside)?;
        Ok(aside)
    }

    /// Fails as writing would, and changes nothing.
    pub fn check_writable(&mut self) -> Result<()> {
        let trial = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        Ok(trial.execute_batch("INSERT OR REPLACE INTO setups VALUES ('', 0, 0)")?)
    }

    /// Makes all of the changes or none.
    pub(crate) fn write<T>(
        &mut self,
        changes: impl FnOnce(&Transaction) -> Result<T>,
    ) -> Result<T> {
        let transaction =
            self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let result = changes(&transaction)?;
        transaction.commit()?;
        Ok(result)
    }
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

/// The id that `find` gives, or else that of the row that `insert` adds.
pub(crate) fn intern(
    connection: &Connection,
    (find, key): (&str, impl rusqlite::Params),
    (insert, values): (&str, impl rusqlite::Params),
) -> Result<u32> {
    use rusqlite::OptionalExtension;
    if let Some(id) =
        connection.prepare_cached(find)?.query_row(key, |row| row.get(0)).optional()?
    {
        return Ok(id);
    }
    connection.prepare_cached(insert)?.execute(values)?;
    Ok(connection.last_insert_rowid() as u32)
}
