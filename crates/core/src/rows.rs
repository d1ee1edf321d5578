//! Many short lists in one allocation.

use rayon::prelude::*;

/// What one thread takes on at a time.
pub(crate) const ROWS_AT_ONCE: usize = 512;

/// A list of rows, stored end to end: four bytes for each pair of a coverage matrix.
#[derive(Debug, Clone, PartialEq)]
pub struct Rows<T = u32> {
    ends: Vec<usize>,
    items: Vec<T>,
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self { ends: Vec::new(), items: Vec::new() }
    }
}

impl<T> Rows<T> {
    /// No rows, and room for this many items in all. A vast list that grows is copied, and for a
    /// while takes twice the memory; room that is never used takes none.
    pub fn with_capacity(items: usize) -> Self {
        let mut rows = Self::default();
        // It is a guess, which may be far too high.
        rows.items.try_reserve_exact(items).ok();
        rows
    }

    /// Appends a row.
    pub fn push(&mut self, row: impl IntoIterator<Item = T>) {
        self.items.extend(row);
        self.ends.push(self.items.len());
    }

    /// Appends all rows of `other`.
    pub fn append(&mut self, other: &Self)
    where
        T: Copy,
    {
        self.ends.extend(other.ends.iter().map(|end| self.items.len() + end));
        self.items.extend_from_slice(&other.items);
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The items of all rows.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// One row.
    pub fn row(&self, index: usize) -> &[T] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.items[start..self.ends[index]]
    }

    /// Every row, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> {
        (0..self.len()).map(|index| self.row(index))
    }
}

impl<T: Copy + Send> Rows<T> {
    /// Adds `count` rows, made on all cores: `fill` is given a row's index and an empty list.
    pub fn with_rows(mut self, count: usize, fill: impl Fn(usize, &mut Vec<T>) + Sync) -> Self {
        Self::pieces(count, fill).for_each(|piece| self.append(&piece));
        self
    }

    /// Those rows in consecutive pieces, of which only a few exist at a time.
    pub(crate) fn pieces(
        count: usize,
        fill: impl Fn(usize, &mut Vec<T>) + Sync,
    ) -> impl Iterator<Item = Self> {
        let wave = 4 * rayon::current_num_threads() * ROWS_AT_ONCE;
        (0..count).step_by(wave).flat_map(move |first| {
            let piece = |start: usize| {
                let (mut piece, mut row) = (Self::default(), Vec::new());
                for index in start..count.min(start + ROWS_AT_ONCE) {
                    fill(index, &mut row);
                    piece.push(row.iter().copied());
                    row.clear();
                }
                piece
            };
            let starts = (first..count.min(first + wave)).into_par_iter().step_by(ROWS_AT_ONCE);
            starts.map(piece).collect::<Vec<_>>()
        })
    }
}

impl<T, R: IntoIterator<Item = T>> FromIterator<R> for Rows<T> {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        let mut all = Self::default();
        rows.into_iter().for_each(|row| all.push(row));
        all
    }
}

/// Rows of numbers are a sparse matrix: each row lists its columns, ascending.
impl Rows {
    /// One more than the highest number in any row.
    pub fn columns(&self) -> usize {
        self.iter().filter_map(|row| row.last()).max().map_or(0, |&last| last as usize + 1)
    }

    /// How many columns some row holds.
    pub fn used_columns(&self) -> usize {
        let mut is_used = vec![false; self.columns()];
        self.items.iter().for_each(|&column| is_used[column as usize] = true);
        is_used.into_iter().filter(|&is_used| is_used).count()
    }

    /// For each of `columns` columns, the summed weight of the rows that hold it.
    pub(crate) fn column_sums(&self, columns: usize, weight: impl Fn(usize) -> u64) -> Vec<u64> {
        let mut sums = vec![0; columns];
        for (index, row) in self.iter().enumerate() {
            let weight = weight(index);
            row.iter().for_each(|&column| sums[column as usize] += weight);
        }
        sums
    }

    /// By row, the wrapping sums of its columns' values.
    pub(crate) fn row_sums<const N: usize>(
        &self,
        values: impl Fn(u32) -> [u64; N] + Sync,
    ) -> Vec<[u64; N]> {
        let add = |sums: [u64; N], &column: &u32| {
            let values = values(column);
            std::array::from_fn(|at| sums[at].wrapping_add(values[at]))
        };
        let rows = (0..self.len()).into_par_iter().with_min_len(ROWS_AT_ONCE);
        rows.map(|index| self.row(index).iter().fold([0; N], add)).collect()
    }

    /// The same matrix with each column given another of its own, if each has one.
    pub fn renumbered(mut self, renumber: impl Fn(u32) -> Option<u32>) -> Option<Self> {
        for column in &mut self.items {
            *column = renumber(*column)?;
        }
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).for_each(|(start, &end)| self.items[start..end].sort_unstable());
        Some(self)
    }

    /// The same matrix with each column renumbered, or dropped; several may become one.
    pub fn map_columns(&self, renumber: impl Fn(u32) -> Option<u32> + Sync) -> Self {
        Self::with_capacity(self.items.len()).with_rows(self.len(), |index, columns| {
            columns.extend(self.row(index).iter().filter_map(|&column| renumber(column)));
            columns.dedup();
            make_set(columns);
        })
    }
}

/// Makes a list ascending and without repeats, as a suite's lists of tests and units must be.
#[inline]
pub fn make_set(list: &mut Vec<u32>) {
    if !list.is_sorted_by(|a, b| a < b) {
        list.sort_unstable();
        list.dedup();
    }
}
