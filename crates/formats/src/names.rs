//! Numbers for names, in order of first appearance.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::OnceLock;

use firstfail_core::Rows;
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use unicode_normalization::UnicodeNormalization;

use crate::FileError;
use crate::table::{Column, Table, number};

#[derive(Default)]
pub(crate) struct Names {
    /// Most units are named by small numbers, which index this list. It holds one more than the
    /// name's index, so that zero means none.
    numbered: Vec<u32>,
    /// Hashes and indexes. With the hashes at hand, growing does not have to fetch every text.
    hashed: HashTable<(u32, u32)>,
    /// Row i is the text of name i, if that is hashed.
    texts: Rows<u8>,
    lookalikes: Lookalikes,
}

impl Names {
    pub fn get(&self, name: &str) -> Option<u32> {
        plain_number(name).and_then(|number| self.get_numbered(number)).or_else(|| {
            let hash = hash(name);
            let is_it = |&(own, index): &(u32, u32)| {
                own == hash && self.texts.row(index as usize) == name.as_bytes()
            };
            self.hashed.find(widened(hash), is_it).map(|&(_, index)| index)
        })
    }

    pub fn count(&self) -> usize {
        self.texts.len()
    }

    /// A shortcut for the name that is `number` written plainly. It may miss.
    pub fn get_numbered(&self, number: usize) -> Option<u32> {
        self.numbered.get(number)?.checked_sub(1)
    }

    /// The name's index, and whether it is new.
    pub fn add(&mut self, name: &str) -> (u32, bool) {
        let known = self.get(name);
        let index = known.unwrap_or(self.texts.len() as u32);
        // The list grows with the names, so that one large number does not take much memory.
        let listed = plain_number(name).filter(|&number| number < 4096 + 16 * self.texts.len());
        if let Some(number) = listed {
            self.numbered.resize(self.numbered.len().max(number + 1), 0);
            self.numbered[number] = index + 1;
        }
        match (known, listed) {
            (Some(_), _) => {}
            (None, Some(_)) => self.texts.push([]),
            (None, None) => {
                self.texts.push(name.bytes());
                let hash = hash(name);
                self.hashed.insert_unique(widened(hash), (hash, index), |&(own, _)| widened(own));
            }
        }
        (index, known.is_none())
    }

    /// Adds the name in a cell, which must be new.
    pub fn declare<'a>(&mut self, table: &'a Table, column: Column) -> Result<&'a str, FileError> {
        let name = table.text(column)?;
        let (_, is_new) = self.add(name);
        is_new
            .then_some(name)
            .ok_or_else(|| table.bad_cell(column, "is listed twice; keep one row"))
    }

    /// The index of the name in a cell, which the file `home` must have declared.
    pub fn find(&self, table: &Table, column: Column, home: &str) -> Result<u32, FileError> {
        let found = self.get_alike(table.text(column)?);
        found.ok_or_else(|| table.bad_cell(column, &not_in(home)))
    }

    /// Where no name is spelt the same, the only one that looks the same will do.
    pub fn get_alike(&self, name: &str) -> Option<u32> {
        self.get(name).or_else(|| {
            let hashed = self.texts.iter().map(String::from_utf8_lossy).zip(0..);
            let numbered = self.numbered.iter().enumerate().filter(|&(_, &after)| after > 0);
            let numbered = numbered.map(|(number, after)| (number.to_string().into(), after - 1));
            self.lookalikes.get(name, hashed.filter(|(text, _)| !text.is_empty()).chain(numbered))
        })
    }

    /// As [`Self::find`], for a cell that may be empty.
    pub fn find_optional(
        &self,
        table: &Table,
        column: Column,
        home: &str,
    ) -> Result<Option<u32>, FileError> {
        table.optional_text(column).map(|_| self.find(table, column, home)).transpose()
    }

    /// The item of `items` for all names that look like `name`, made by `new` if there is none.
    pub fn entry<'a, T>(
        &mut self,
        name: &str,
        items: &'a mut Vec<T>,
        new: impl FnOnce() -> T,
    ) -> &'a mut T {
        let (index, is_new) = self.add(&appearance(name));
        if is_new {
            items.push(new());
        }
        &mut items[index as usize]
    }
}

/// Names by their [`likeness`], made at the first miss. `None` stands for several.
#[derive(Default)]
pub(crate) struct Lookalikes(OnceLock<FxHashMap<String, Option<u32>>>);

impl Lookalikes {
    /// The index of the only one of `names` that has the [`likeness`] of `name`.
    pub fn get<'a>(
        &self,
        name: &str,
        names: impl Iterator<Item = (Cow<'a, str>, u32)>,
    ) -> Option<u32> {
        let all = self.0.get_or_init(|| {
            let mut all = FxHashMap::default();
            for (name, index) in names {
                all.entry(likeness(&name)).and_modify(|only| *only = None).or_insert(Some(index));
            }
            all
        });
        *all.get(&likeness(name))?
    }
}

fn hash(name: &str) -> u32 {
    FxBuildHasher.hash_one(name) as u32
}

/// The table uses both ends of a hash.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// `07` and `+7` are other names than `7`.
fn plain_number(name: &str) -> Option<usize> {
    let is_plain = matches!(name.as_bytes(), [b'0'] | [b'1'..=b'9', ..]);
    is_plain.then(|| name.parse().ok()).flatten()
}

pub(crate) fn not_in(home: &str) -> String {
    format!("is not in {home}; correct it, or add it there")
}

/// One spelling for all that look alike, such as an accent as one character or two, or a
/// no-break space.
pub(crate) fn appearance(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { name.nfkc().collect() }
}

/// The same, and also for all that a spreadsheet would hold as the same whole number.
pub(crate) fn likeness(name: &str) -> String {
    let name = appearance(name.trim());
    number::respelt_whole(&name).map_or_else(|| name.into_owned(), |it| it.to_string())
}
