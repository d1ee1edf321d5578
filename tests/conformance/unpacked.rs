//! All that a store holds, as text to search.

use std::path::Path;

use rusqlite::Connection;

/// Its file, and every compressed value in it.
pub fn store(file: &Path) -> String {
    let (mut bytes, store) = (std::fs::read(file).unwrap(), Connection::open(file).unwrap());
    let sql = "SELECT tables.name, columns.name FROM sqlite_schema AS tables,
               pragma_table_info(tables.name) AS columns WHERE columns.type = 'BLOB'";
    let mut columns = store.prepare(sql).unwrap();
    for column in columns.query_map([], |row| row.try_into()).unwrap() {
        let (table, column): (String, String) = column.unwrap();
        let mut values = store.prepare(&format!("SELECT {column} FROM {table}")).unwrap();
        for value in values.query_map([], |row| row.get::<_, Vec<u8>>(0)).unwrap() {
            bytes.extend(zstd::decode_all(&value.unwrap()[..]).unwrap());
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
