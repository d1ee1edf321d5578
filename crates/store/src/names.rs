//! Test ids, and the numbers that stand for them.

use rayon::prelude::*;
use rusqlite::{Connection, params};

use crate::blob;
use crate::database::{blob_at, select};
use crate::error::Result;
use crate::index::Index;

/// One new id rewrites no more than this many others.
const PAGE: usize = 8192;
const UNNUMBERED: u32 = u32::MAX;

/// Every id, by number.
pub fn read(store: &Connection) -> Result<Vec<String>> {
    decode(&fetch(store)?)
}

/// The quick half of [`read`], and the only one that needs the store.
pub fn fetch(store: &Connection) -> Result<Vec<Vec<u8>>> {
    select(store, "SELECT names FROM names ORDER BY page", [], |row| Ok(row.get(0)?))
}

pub fn decode(pages: &[Vec<u8>]) -> Result<Vec<String>> {
    let pages: Vec<Vec<String>> =
        pages.par_iter().map(|page| blob::decompress(page)).collect::<Result<_>>()?;
    Ok(pages.into_iter().flatten().collect())
}

pub fn count(store: &Connection) -> Result<usize> {
    let sql = "SELECT page, names FROM names ORDER BY page DESC LIMIT 1";
    let last: Vec<usize> = select(store, sql, [], |row| {
        let names: Vec<String> = blob::decompress(blob_at(row, 1)?)?;
        Ok(row.get::<_, u32>(0)? as usize * PAGE + names.len())
    })?;
    Ok(last.into_iter().sum())
}

pub fn replace(store: &Connection, names: &[String]) -> Result<()> {
    store.execute("DELETE FROM names", [])?;
    write(store, 0, names)
}

/// The number of each of `wanted`, new ones in the order given. The stored ids are only passed
/// through, as a million of them would double the memory that an import takes.
pub fn number<'a>(store: &Connection, wanted: impl Iterator<Item = &'a str>) -> Result<Vec<u32>> {
    let mut distinct: Vec<&str> = Vec::new();
    let mut index = Index::with_capacity(wanted.size_hint().0);
    let position = |name: &'a str| {
        index.find(name, distinct.len(), |at| distinct[at as usize]).unwrap_or_else(|| {
            distinct.push(name);
            distinct.len() as u32 - 1
        })
    };
    let mut positions: Vec<u32> = wanted.map(position).collect();

    let (mut numbers, mut next, mut page) = (vec![UNNUMBERED; distinct.len()], 0, Vec::new());
    let mut pages = store.prepare("SELECT names FROM names ORDER BY page")?;
    let mut pages = pages.query([])?;
    while let Some(row) = pages.next()? {
        page = blob::inflate(blob_at(row, 0)?)?;
        for name in blob::unpack::<Vec<&str>>(&page)? {
            if let Some(at) = index.find(name, distinct.len(), |at| distinct[at as usize]) {
                numbers[at as usize] = next;
            }
            next += 1;
        }
    }
    drop((index, pages));

    let (stored, mut unnumbered) = (next as usize, numbers.iter_mut());
    distinct.retain(|_| {
        let number = unnumbered.next().filter(|number| **number == UNNUMBERED);
        number.map(|number| (*number, next) = (next, next + 1)).is_some()
    });
    if !distinct.is_empty() {
        if stored % PAGE > 0 {
            distinct.splice(..0, blob::unpack::<Vec<&str>>(&page)?);
        }
        write(store, stored / PAGE, &distinct)?;
    }
    positions.iter_mut().for_each(|position| *position = numbers[*position as usize]);
    Ok(positions)
}

fn write(store: &Connection, first: usize, names: &[impl serde::Serialize + Sync]) -> Result<()> {
    let pages: Vec<Vec<u8>> = names.par_chunks(PAGE).map(blob::compress).collect::<Result<_>>()?;
    let mut save = store.prepare("INSERT OR REPLACE INTO names VALUES (?, ?)")?;
    for (page, names) in (first as u32..).zip(pages) {
        save.execute(params![page, names])?;
    }
    Ok(())
}

#[test]
fn ids_keep_their_numbers_across_pages() {
    let mut store = Connection::open_in_memory().unwrap();
    crate::schema::upgrade(&mut store).unwrap();
    let names: Vec<String> = (0..2 * PAGE + 9).map(|number| format!("t{number}")).collect();
    for end in [3, PAGE, PAGE + 1, names.len()] {
        let wanted = names[..end].iter().chain(&names[..2]).map(String::as_str);
        let expected: Vec<u32> = (0..end as u32).chain(0..2).collect();
        assert_eq!(number(&store, wanted).unwrap(), expected);
        assert_eq!((read(&store).unwrap(), count(&store).unwrap()), (names[..end].to_vec(), end));
    }
}
