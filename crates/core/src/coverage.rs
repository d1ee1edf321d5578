//! Which units each test covers.

use std::borrow::Cow;
use std::slice;
use std::sync::Arc;

use crate::{Rows, TestIndex, UnitIndex, make_set};

/// For each test, its units. A test whose coverage was never recorded has none.
///
/// Most tests go through a function in one of a few ways. A store keeps each such way once, as a
/// part, and sums over its coverage take as long as there are parts, not lines.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Coverage {
    /// By test, its units; or its parts, if there are any.
    tests: Rows,
    /// By part, its units.
    parts: Option<Arc<Rows>>,
}

/// Row i holds the units of test i, ascending and without repeats.
impl From<Rows> for Coverage {
    fn from(tests: Rows) -> Self {
        Self { tests, parts: None }
    }
}

impl<R: IntoIterator<Item = UnitIndex>> FromIterator<R> for Coverage {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        Rows::from_iter(rows).into()
    }
}

impl Coverage {
    /// Row i of `tests` holds the positions in `parts` of test i's, which do not overlap.
    pub fn of_parts(tests: Rows, parts: Arc<Rows>) -> Self {
        Self { tests, parts: Some(parts) }
    }

    /// Row i holds the units of test i, ascending.
    pub fn rows(&self) -> Cow<'_, Rows> {
        match self.parts {
            Some(_) => Cow::Owned(self.map_units(Some)),
            None => Cow::Borrowed(&self.tests),
        }
    }

    /// The same with each unit renumbered, or dropped; several may become one.
    pub fn map_units(&self, renumber: impl Fn(UnitIndex) -> Option<u32> + Sync) -> Rows {
        let Some(parts) = &self.parts else { return self.tests.map_columns(renumber) };
        let parts = parts.map_columns(renumber);
        let is_kept: Vec<bool> = parts.iter().map(|units| !units.is_empty()).collect();
        Rows::default().with_rows(self.tests.len(), |test, row| {
            for &part in self.tests.row(test).iter().filter(|&&part| is_kept[part as usize]) {
                row.extend_from_slice(parts.row(part as usize));
            }
            make_set(row);
        })
    }

    /// The units of one test.
    pub fn units(&self, test: TestIndex) -> impl Iterator<Item = UnitIndex> {
        let units = self.tests.row(test as usize).iter().flat_map(|item| match &self.parts {
            Some(parts) => parts.row(*item as usize),
            None => slice::from_ref(item),
        });
        units.copied()
    }

    /// Whether `test` covers anything.
    pub fn is_recorded(&self, test: TestIndex) -> bool {
        self.units(test).next().is_some()
    }

    /// Whether no test does.
    pub fn is_empty(&self) -> bool {
        !(0..self.tests.len() as TestIndex).any(|test| self.is_recorded(test))
    }

    /// By test, the wrapping sums of its units' values. Whole numbers add up alike in any order, so
    /// a store and its export give the same ranks.
    pub(crate) fn sums_by_test<const N: usize>(
        &self,
        values: impl Fn(UnitIndex) -> [u64; N] + Sync,
    ) -> Vec<[u64; N]> {
        let Some(parts) = &self.parts else { return self.tests.row_sums(values) };
        let by_part = parts.row_sums(values);
        self.tests.row_sums(|part| by_part[part as usize])
    }

    /// For each of `units` units, the summed weight of the tests that cover it.
    pub(crate) fn sums_by_unit(&self, units: usize, weight: impl Fn(TestIndex) -> u64) -> Vec<u64> {
        let weight = |test: usize| weight(test as TestIndex);
        let Some(parts) = &self.parts else { return self.tests.column_sums(units, weight) };
        let by_part = self.tests.column_sums(parts.len(), weight);
        parts.column_sums(units, |part| by_part[part])
    }
}
