//! Many short lists in one allocation.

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

    /// How many rows hold each column.
    pub fn column_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.columns()];
        self.items.iter().for_each(|&column| counts[column as usize] += 1);
        counts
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
    pub fn map_columns(&self, mut renumber: impl FnMut(u32) -> Option<u32>) -> Self {
        let (mut mapped, mut columns) = (Self::default(), Vec::new());
        for row in self.iter() {
            columns.extend(row.iter().filter_map(|&column| renumber(column)));
            columns.dedup();
            make_set(&mut columns);
            mapped.push(columns.drain(..));
        }
        mapped
    }
}

/// Makes a list ascending and without repeats, as a suite's lists of tests and units must be.
pub fn make_set(list: &mut Vec<u32>) {
    if !list.is_sorted_by(|a, b| a < b) {
        list.sort_unstable();
        list.dedup();
    }
}
