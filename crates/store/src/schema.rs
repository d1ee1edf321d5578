//! The stored format, and the steps from each version of it to the next.
//!
//! A released step is never edited: a change of format is a new step at the end, and a stored
//! sample of the old format joins the tests.

use rusqlite::{Connection, Transaction, TransactionBehavior};

use crate::error::{Result, StoreError};

/// Takes a store from the format of its position in [`MIGRATIONS`] to the next.
type Migration = fn(&Transaction) -> Result<()>;

const MIGRATIONS: &[Migration] =
    &[|store| Ok(store.execute_batch(include_str!("migrations/1.sql"))?)];

pub fn upgrade(connection: &mut Connection) -> Result<()> {
    migrate(connection, MIGRATIONS)
}

/// Refuses a format that this release does not know.
pub fn check_format(connection: &Connection) -> Result<()> {
    missing_steps(connection, MIGRATIONS).map(drop)
}

/// All steps happen in one transaction, so an upgrade that fails leaves the old format whole.
fn migrate(connection: &mut Connection, steps: &[Migration]) -> Result<()> {
    if missing_steps(connection, steps)?.is_empty() {
        return Ok(());
    }
    // Large values are read a page at a time.
    connection.pragma_update(None, "page_size", 16_384)?;
    connection.pragma_update(None, "auto_vacuum", "full")?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Asked again under the lock, as another process may have got there first.
    for step in missing_steps(&transaction, steps)? {
        step(&transaction)?;
    }
    transaction.pragma_update(None, "user_version", steps.len() as u32)?;
    Ok(transaction.commit()?)
}

fn missing_steps<'a>(connection: &Connection, steps: &'a [Migration]) -> Result<&'a [Migration]> {
    let format: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    steps.get(format as usize..).ok_or(StoreError::Newer(format))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CREATE: Migration =
        |store| Ok(store.execute_batch("CREATE TABLE t(n); INSERT INTO t VALUES (21)")?);
    const DOUBLE: Migration = |store| Ok(store.execute_batch("UPDATE t SET n = 2 * n")?);
    const BROKEN: Migration = |store| Ok(store.execute_batch("DROP TABLE missing")?);

    fn at_format_one() -> Connection {
        let mut connection = Connection::open_in_memory().unwrap();
        migrate(&mut connection, &[CREATE]).unwrap();
        connection
    }

    fn value(connection: &Connection) -> u32 {
        connection.query_row("SELECT n FROM t", [], |row| row.get(0)).unwrap()
    }

    #[test]
    fn each_step_runs_once() {
        let mut connection = at_format_one();
        migrate(&mut connection, &[CREATE, DOUBLE]).unwrap();
        migrate(&mut connection, &[CREATE, DOUBLE]).unwrap();
        assert_eq!(value(&connection), 42);
    }

    #[test]
    fn a_failed_upgrade_leaves_the_old_format_whole() {
        let mut connection = at_format_one();
        assert!(migrate(&mut connection, &[CREATE, DOUBLE, BROKEN]).is_err());
        migrate(&mut connection, &[CREATE]).unwrap();
        assert_eq!(value(&connection), 21);
    }

    #[test]
    fn a_newer_format_is_refused() {
        assert!(matches!(migrate(&mut at_format_one(), &[]), Err(StoreError::Newer(1))));
    }
}
