//! Millions of test ids in little memory.

mod index;

pub use self::index::IdIndex;

/// A list that grows a page at a time is never copied.
const PAGE: usize = 512;
/// One id in this many is kept whole, so that any can be spelt out in a few steps.
const WHOLE: usize = 8;

/// Test ids, each with a value. Of an id, only what differs from the one before it is kept: with
/// their long classes and paths, the ids are otherwise most of what a large report takes.
#[derive(Debug, Clone, PartialEq)]
pub struct IdList<T = ()> {
    pages: Vec<Page<T>>,
    last: String,
}

#[derive(Debug, Clone, PartialEq)]
struct Page<T> {
    rests: String,
    /// By id, how many bytes it shares with the one before, and where its rest ends.
    cuts: Vec<(u32, u32)>,
    values: Vec<T>,
}

impl<T> Page<T> {
    /// How many bytes the id at `place` shares with the one before, and the rest of it.
    fn cut(&self, place: usize) -> (usize, &str) {
        let start = place.checked_sub(1).map_or(0, |before| self.cuts[before].1);
        let (shared, end) = self.cuts[place];
        (shared as usize, &self.rests[start as usize..end as usize])
    }

    /// Turns the id before `place` into that at `place`.
    fn advance(&self, place: usize, id: &mut String) {
        let (shared, rest) = self.cut(place);
        id.truncate(shared);
        id.push_str(rest);
    }
}

impl<T> Default for IdList<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), last: String::new() }
    }
}

impl<T> IdList<T> {
    /// Appends an id.
    pub fn push(&mut self, id: &str, value: T) {
        let count = self.len();
        if count.is_multiple_of(PAGE) {
            self.pages.last_mut().into_iter().for_each(|full| full.rests.shrink_to_fit());
            self.pages.push(Page { rests: String::new(), cuts: Vec::new(), values: Vec::new() });
        }
        if count.is_multiple_of(WHOLE) {
            self.last.clear();
        }
        let shared = id.bytes().zip(self.last.bytes()).take_while(|(a, b)| a == b).count();
        let shared = id.floor_char_boundary(shared);
        let page = &mut self.pages[count / PAGE];
        page.rests.push_str(&id[shared..]);
        page.cuts.push((shared as u32, page.rests.len() as u32));
        page.values.push(value);
        id.clone_into(&mut self.last);
    }

    /// The number of ids.
    pub fn len(&self) -> usize {
        self.pages.last().map_or(0, |last| (self.pages.len() - 1) * PAGE + last.values.len())
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    /// The id at `position`.
    pub fn id(&self, position: usize) -> String {
        let (page, place) = (&self.pages[position / PAGE], position % PAGE);
        // Backwards, so that a long neighbour costs nothing.
        let (mut parts, mut lacking) = ([""; WHOLE], usize::MAX);
        for place in (place - place % WHOLE..=place).rev() {
            let (shared, rest) = page.cut(place);
            parts[place % WHOLE] = &rest[..rest.len().min(lacking.saturating_sub(shared))];
            lacking = lacking.min(shared);
        }
        parts.concat()
    }

    /// The value at `position`.
    pub fn value(&self, position: usize) -> &T {
        &self.pages[position / PAGE].values[position % PAGE]
    }

    /// The same, to be changed.
    pub fn value_mut(&mut self, position: usize) -> &mut T {
        &mut self.pages[position / PAGE].values[position % PAGE]
    }

    /// Every value, in order.
    pub fn values(&self) -> impl Iterator<Item = &T> + Clone {
        self.pages.iter().flat_map(|page| &page.values)
    }

    /// Gives `visit` every id and its value, in order.
    pub fn for_each(&self, mut visit: impl FnMut(&str, &T)) {
        let mut id = String::new();
        for page in &self.pages {
            for (place, value) in page.values.iter().enumerate() {
                page.advance(place, &mut id);
                visit(&id, value);
            }
        }
    }

    /// The same ids with other values.
    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> IdList<U> {
        let page = |Page { rests, cuts, values }: Page<T>| Page {
            rests,
            cuts,
            values: values.into_iter().map(&mut change).collect(),
        };
        IdList { pages: self.pages.into_iter().map(page).collect(), last: self.last }
    }

    /// Every id and its value, in order. Memory is given back on the way.
    pub fn drain(&mut self) -> impl Iterator<Item = (String, T)> + use<T> {
        std::mem::take(self).pages.into_iter().flat_map(|mut page| {
            let mut id = String::new();
            std::mem::take(&mut page.values).into_iter().enumerate().map(move |(place, value)| {
                page.advance(place, &mut id);
                (id.clone(), value)
            })
        })
    }
}

impl<S: AsRef<str>, T> Extend<(S, T)> for IdList<T> {
    fn extend<I: IntoIterator<Item = (S, T)>>(&mut self, entries: I) {
        entries.into_iter().for_each(|(id, value)| self.push(id.as_ref(), value));
    }
}

impl<S: AsRef<str>, T> FromIterator<(S, T)> for IdList<T> {
    fn from_iter<I: IntoIterator<Item = (S, T)>>(entries: I) -> Self {
        let mut list = Self::default();
        list.extend(entries);
        list
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        // `é` and `è` share their first byte.
        #[test]
        fn it_holds_what_a_plain_list_does(ids in prop::collection::vec("[aéè]{0,6}", 0..3 * PAGE)) {
            let plain: Vec<(String, usize)> = ids.iter().cloned().zip(0..).collect();
            let mut list: IdList<usize> = plain.iter().cloned().collect();
            let index = list.index();
            for (id, position) in &plain {
                prop_assert_eq!((&list.id(*position), list.value(*position)), (id, position));
                let first = ids.iter().position(|other| other == id).unwrap() as u32;
                prop_assert_eq!((index.firsts[*position], index.find(id, 7)), (first, Some(first)));
            }
            prop_assert_eq!(index.find("absent", 0), None);
            prop_assert_eq!(Vec::from_iter(list.drain()), plain);
        }
    }
}
