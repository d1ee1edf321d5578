//! Values of which a store has one, each in a row of its own.

use rusqlite::{Connection, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::blob;
use crate::database::select;
use crate::error::Result;
use crate::fingerprint::digest;

pub trait Part: Serialize + DeserializeOwned + Default {
    const NAME: &str;

    fn read(store: &Connection) -> Result<Self> {
        Self::decode(Self::fetch(store)?)
    }

    /// The quick half of [`Self::read`], and the only one that needs the store.
    fn fetch(store: &Connection) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT body FROM parts WHERE name = ?";
        Ok(select::<_, Vec<_>>(store, sql, [Self::NAME], |row| Ok(row.get(0)?))?.pop())
    }

    fn decode(fetched: Option<Vec<u8>>) -> Result<Self> {
        fetched.map_or_else(|| Ok(Self::default()), |body| blob::decompress(&body))
    }

    fn write(&self, store: &Connection) -> Result<()> {
        let packed = blob::pack(self);
        let digest = digest(&packed);
        let mut find = store.prepare_cached("SELECT 1 FROM parts WHERE name = ? AND digest = ?")?;
        if !find.exists(params![Self::NAME, digest])? {
            let values = params![Self::NAME, digest, blob::deflate(&packed)?];
            store.execute("INSERT OR REPLACE INTO parts VALUES (?, ?, ?)", values)?;
        }
        Ok(())
    }

    fn remove(store: &Connection) -> Result<()> {
        Ok(store.execute("DELETE FROM parts WHERE name = ?", [Self::NAME]).map(drop)?)
    }
}
