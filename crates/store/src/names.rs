//! Test ids, and the numbers that stand for them.

use firstfail_core::IdList;
use rayon::prelude::*;
use rusqlite::{Connection, params};

use crate::blob;
use crate::database::{blob_at, select};
use crate::error::Result;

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
    write(store, 0, names.par_chunks(PAGE).map(blob::compress).collect())
}

/// The number of each of `wanted`, new ones in the order given.
pub fn number<T>(store: &Connection, wanted: &IdList<T>) -> Result<Vec<u32>> {
    let found = look_up(store, wanted)?;
    add_missing(store, wanted, found)
}

/// What the store has of some ids.
struct Found {
    /// For the first of each id; [`UNNUMBERED`] for the rest, and for new ones.
    numbers: Vec<u32>,
    /// The position of the first with the same id.
    firsts: Vec<u32>,
    /// How many ids it has in all.
    stored: usize,
    last_page: Vec<u8>,
}

/// The stored ids are only passed through, as a million of them would double the memory that an
/// import takes.
fn look_up<T>(store: &Connection, wanted: &IdList<T>) -> Result<Found> {
    let index = wanted.index();
    let (mut numbers, mut next, mut last_page) = (vec![UNNUMBERED; wanted.len()], 0, Vec::new());
    let mut guess = 0;
    for page in fetch(store)? {
        last_page = blob::inflate(&page)?;
        for name in blob::unpack::<Vec<&str>>(&last_page)? {
            if let Some(first) = index.find(name, guess) {
                (numbers[first as usize], guess) = (next, first + 1);
            }
            next += 1;
        }
    }
    Ok(Found { numbers, firsts: index.firsts, stored: next as usize, last_page })
}

fn add_missing<T>(store: &Connection, wanted: &IdList<T>, found: Found) -> Result<Vec<u32>> {
    let Found { mut numbers, firsts, stored, last_page } = found;
    let mut next = stored as u32;
    let mut page: Vec<String> =
        if stored % PAGE > 0 { blob::unpack(&last_page)? } else { Vec::new() };
    let (mut pages, mut position) = (Vec::new(), 0);
    wanted.for_each(|name, _| {
        let first = firsts[position] as usize;
        if numbers[first] == UNNUMBERED {
            (numbers[first], next) = (next, next + 1);
            page.push(name.to_owned());
            pages.extend((page.len() == PAGE).then(|| blob::compress(&std::mem::take(&mut page))));
        }
        numbers[position] = numbers[first];
        position += 1;
    });
    pages.extend((next as usize > stored && !page.is_empty()).then(|| blob::compress(&page)));
    write(store, stored / PAGE, pages)?;
    Ok(numbers)
}

fn write(store: &Connection, first: usize, pages: Vec<Result<Vec<u8>>>) -> Result<()> {
    let mut save = store.prepare("INSERT OR REPLACE INTO names VALUES (?, ?)")?;
    for (page, names) in (first as u32..).zip(pages) {
        save.execute(params![page, names?])?;
    }
    Ok(())
}

#[test]
fn ids_keep_their_numbers_across_pages() {
    let mut store = Connection::open_in_memory().unwrap();
    crate::schema::upgrade(&mut store).unwrap();
    let names: Vec<String> = (0..2 * PAGE + 9).map(|number| format!("t{number}")).collect();
    for end in [3, PAGE, PAGE + 1, names.len()] {
        let wanted = names[..end].iter().chain(&names[..2]).map(|name| (name, ())).collect();
        let expected: Vec<u32> = (0..end as u32).chain(0..2).collect();
        assert_eq!(number(&store, &wanted).unwrap(), expected);
        assert_eq!((read(&store).unwrap(), count(&store).unwrap()), (names[..end].to_vec(), end));
    }
}
