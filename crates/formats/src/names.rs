//! Numbers for names, in order of first appearance.

use rustc_hash::FxHashMap;

use crate::FileError;
use crate::table::{Column, Table};

/// Most units are named by small numbers, which index a list; hashing is for the rest.
const LISTED: usize = 1 << 24;

#[derive(Default)]
pub(crate) struct Names {
    /// One more than the index, so that zero means none.
    numbered: Vec<u32>,
    others: FxHashMap<Box<str>, u32>,
    count: u32,
}

impl Names {
    pub fn get(&self, name: &str) -> Option<u32> {
        match small_number(name) {
            Some(number) => self.get_numbered(number),
            None => self.others.get(name).copied(),
        }
    }

    /// The index of the name that is `number` written plainly, if it is among the listed ones.
    pub fn get_numbered(&self, number: usize) -> Option<u32> {
        self.numbered.get(number)?.checked_sub(1)
    }

    /// The name's index, and whether it is new.
    pub fn add(&mut self, name: &str) -> (u32, bool) {
        if let Some(index) = self.get(name) {
            return (index, false);
        }
        let index = self.count;
        self.count += 1;
        if let Some(number) = small_number(name) {
            self.numbered.resize(self.numbered.len().max(number + 1), 0);
            self.numbered[number] = self.count;
        } else {
            self.others.insert(name.into(), index);
        }
        (index, true)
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
        self.get(table.text(column)?).ok_or_else(|| table.bad_cell(column, &not_in(home)))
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

    /// The item of `items` that `name` stands for, made by `new` if the name is new.
    pub fn entry<'a, T>(
        &mut self,
        name: &str,
        items: &'a mut Vec<T>,
        new: impl FnOnce() -> T,
    ) -> &'a mut T {
        let (index, is_new) = self.add(name);
        if is_new {
            items.push(new());
        }
        &mut items[index as usize]
    }
}

/// `07` and `+7` are other names than `7`.
fn small_number(name: &str) -> Option<usize> {
    let is_plain = matches!(name.as_bytes(), [b'0'] | [b'1'..=b'9', ..]);
    is_plain.then(|| name.parse().ok()).flatten().filter(|&number| number < LISTED)
}

pub(crate) fn not_in(home: &str) -> String {
    format!("is not in {home}; correct it, or add it there")
}
