//! Words that test ids share with changed code.

use rustc_hash::FxHashMap;

use super::kinship::Families;
use crate::{Rows, Test, TestIndex, make_set};

/// Words match by their first letters, so that `parse` meets `parsing`.
const STEM: usize = 4;

/// The words of the changed paths and names, and the tests whose ids hold them.
pub(super) struct Lexicon {
    numbers: FxHashMap<u64, u32>,
    words: Vec<Word>,
    /// By test, the numbers of its words.
    held: Rows,
}

struct Word {
    tests: Vec<TestIndex>,
    /// From 0 for a word in every id to 1 for a word in one.
    rarity: f64,
}

impl Lexicon {
    /// Looks for the words of `texts` in the ids and files of `tests`.
    pub fn new<'t>(
        texts: impl Iterator<Item = &'t str>,
        tests: &[Test],
        families: &Families,
    ) -> Self {
        let (mut numbers, mut words) = (FxHashMap::default(), Vec::new());
        for text in texts.flat_map(split) {
            numbers.entry(stem(text)).or_insert_with(|| {
                words.push(Word { tests: Vec::new(), rarity: 0.0 });
                words.len() as u32 - 1
            });
        }
        let mut lexicon = Self { numbers, words, held: Rows::default() };
        for (test, index) in tests.iter().zip(0..) {
            let file = test.file.as_deref().filter(|file| !test.id.starts_with(file));
            let held = lexicon.find([test.id.as_str(), file.map_or("", module_name)]);
            held.iter().for_each(|&word| lexicon.words[word as usize].tests.push(index));
            lexicon.held.push(held);
        }
        let all: f64 = (0..tests.len() as TestIndex).map(|test| families.share(test)).sum();
        for word in &mut lexicon.words {
            let holders: f64 = word.tests.iter().map(|&test| families.share(test)).sum();
            word.rarity = (all / holders.max(1.0)).ln().max(0.0) / all.max(2.0).ln();
        }
        lexicon
    }

    /// The numbers of the known words in `texts`, ascending.
    pub fn find<'t>(&self, texts: impl IntoIterator<Item = &'t str>) -> Vec<u32> {
        let number = |text| self.numbers.get(&stem(text)).copied();
        let mut found = texts.into_iter().flat_map(split).filter_map(number).collect();
        make_set(&mut found);
        found
    }

    /// The summed rarity of the `words` that `test` holds.
    pub fn similarity(&self, test: TestIndex, words: &[u32]) -> f64 {
        let held = self.held.row(test as usize).iter();
        let shared = held.filter(|word| words.binary_search(word).is_ok());
        shared.map(|&word| self.words[word as usize].rarity).sum()
    }

    /// The tests that hold one of `words` that tells them from most others.
    pub fn holders(&self, words: &[u32]) -> Vec<TestIndex> {
        let words = words.iter().map(|&word| &self.words[word as usize]);
        let telling = words.filter(|word| self.is_telling(word));
        let mut tests = telling.flat_map(|word| &word.tests).copied().collect();
        make_set(&mut tests);
        tests
    }

    fn is_telling(&self, word: &Word) -> bool {
        word.rarity > 0.0 && word.tests.len() * 3 <= self.held.len() * 2
    }
}

/// What a file is known as: its name without extensions, or its folder's for an entry file.
pub(super) fn module_name(path: &str) -> &str {
    let mut parts = path.rsplit('/').filter_map(|part| part.split('.').find(|it| !it.is_empty()));
    let is_entry = |name: &&str| matches!(*name, "__init__" | "mod" | "lib" | "index" | "src");
    parts.find(|name| !is_entry(name)).unwrap_or_default()
}

/// The words of `snake_case`, `CamelCase` and `HTTPServer`. Single letters are none.
fn split(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let is_small = |at: usize| bytes.get(at).is_some_and(|it| it.is_ascii_lowercase() || *it > 127);
    let is_capital = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_uppercase);
    let mut end = 0;
    let next = move || {
        let start = (end..bytes.len()).find(|&at| is_small(at) || is_capital(at))?;
        end = start + 1;
        if is_small(start) || is_small(end) {
            while is_small(end) {
                end += 1;
            }
        } else {
            while is_capital(end) && !is_small(end + 1) {
                end += 1;
            }
        }
        Some(&text[start..end])
    };
    std::iter::from_fn(next).filter(|word| word.len() > 1)
}

/// A word's first letters, in lower case and without a plural's `s`, packed into a number.
fn stem(word: &str) -> u64 {
    let singular = word.strip_suffix('s').filter(|rest| rest.len() > 2 && !rest.ends_with('s'));
    let letters = singular.unwrap_or(word).chars().take(STEM);
    letters.fold(0, |packed, letter| packed << 12 ^ u64::from(letter.to_ascii_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_at_case_and_punctuation() {
        let words: Vec<_> = split("tests/a_größe.py::HTTPServer2.getURL[x]").collect();
        assert_eq!(words, ["tests", "größe", "py", "HTTP", "Server", "get", "URL"]);
    }

    #[test]
    fn inflections_share_a_stem() {
        assert_eq!(stem("Carts"), stem("cart"));
        assert_eq!(stem("formatting"), stem("formats"));
        assert_ne!(stem("cart"), stem("card"));
    }

    #[test]
    fn an_entry_file_goes_by_its_folder() {
        let paths = ["shop/cart.test.js", "cart/__init__.py", "crates/cart/src/lib.rs"];
        assert_eq!(paths.map(module_name), ["cart"; 3]);
    }
}
