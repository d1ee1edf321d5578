//! Finds known tests by the names that coverage reports can give them.
//!
//! LCOV allows only word characters in a test's name, and a file's name cannot hold every id.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

const SOURCE_EXTENSIONS: [&str; 18] = [
    "bats", "c", "cc", "cjs", "cpp", "go", "js", "jsx", "mjs", "php", "pl", "py", "rb", "rs", "sh",
    "t", "ts", "tsx",
];
/// Each part of an id that is tried costs a copy of it.
const MOST_PARTS: usize = 16;
/// From the strictest to the loosest.
const SPELLINGS: [fn(&str) -> String; 3] = [underscored, words, words_without_extensions];

/// What a name stands for.
#[derive(Debug, PartialEq, Eq)]
pub enum Found<'a> {
    /// One test, or those of one file, class or parametrized function.
    Tests(&'a [usize]),
    Ambiguous,
}

pub struct Spellings<'a> {
    ids: &'a [String],
    /// Each id, and each start of one that names a file, class or function.
    scopes: FxHashMap<&'a str, Vec<usize>>,
    keys: [OnceCell<FxHashMap<String, Key<'a>>>; 3],
}

struct Key<'a> {
    /// Whether it is all of its scope, and whether that is one test's id.
    rank: (bool, bool),
    /// `None` if several rank the same.
    scope: Option<&'a str>,
}

impl<'a> Spellings<'a> {
    pub fn new(ids: &'a [String]) -> Self {
        let mut scopes: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (test, id) in ids.iter().enumerate() {
            let head = before_arguments(id);
            let ends = head.match_indices("::").take(MOST_PARTS).map(|(at, _)| at);
            for end in ends.chain((head.len() < id.len()).then_some(head.len())) {
                scopes.entry(&id[..end]).or_default().push(test);
            }
        }
        scopes.extend(ids.iter().enumerate().map(|(test, id)| (id.as_str(), vec![test])));
        Self { ids, scopes, keys: Default::default() }
    }

    /// Whether `name` needs no respelling.
    pub fn has(&self, name: &str) -> bool {
        self.scopes.contains_key(name)
    }

    /// By all of an id or its end, or else by a whole id that the name ends in.
    pub fn find(&self, name: &str) -> Option<Found<'_>> {
        if let Some(tests) = self.scopes.get(name) {
            return Some(Found::Tests(tests));
        }
        let key = |name: &str| {
            let mut tiers = SPELLINGS.iter().zip(&self.keys);
            tiers
                .find_map(|(spell, keys)| keys.get_or_init(|| self.index(*spell)).get(&spell(name)))
        };
        let found = key(name).or_else(|| ends(name).filter_map(key).find(|key| key.rank.0))?;
        Some(found.scope.map_or(Found::Ambiguous, |scope| Found::Tests(&self.scopes[scope])))
    }

    fn index(&self, spell: fn(&str) -> String) -> FxHashMap<String, Key<'a>> {
        let mut keys: FxHashMap<String, Key> = FxHashMap::default();
        for (&scope, tests) in &self.scopes {
            for end in ends(scope) {
                let rank = (end.len() == scope.len(), self.ids[tests[0]] == scope);
                let key = keys.entry(spell(end)).or_insert(Key { rank, scope: Some(scope) });
                if rank > key.rank {
                    *key = Key { rank, scope: Some(scope) };
                } else if rank == key.rank && key.scope != Some(scope) {
                    key.scope = None;
                }
            }
        }
        keys.remove("");
        keys
    }
}

fn before_arguments(id: &str) -> &str {
    id.split(['[', '(']).next().unwrap_or(id)
}

/// The name, and what follows each separator in it.
fn ends(name: &str) -> impl Iterator<Item = &str> {
    let separators = before_arguments(name).rmatch_indices(['/', ':', '.', '#', '$', ' ', '-']);
    let mut starts: Vec<usize> = separators.take(MOST_PARTS).map(|(at, _)| at + 1).collect();
    starts.push(0);
    let is_extension = |end: &&str| SOURCE_EXTENSIONS.contains(end) && end.len() < name.len();
    starts
        .into_iter()
        .rev()
        .map(|at| &name[at..])
        .filter(move |end| !end.starts_with(':') && !is_extension(end))
}

/// As `lcov --test-name` has it.
fn underscored(name: &str) -> String {
    name.replace(|character: char| !character.is_alphanumeric(), "_")
}

fn split(name: &str) -> impl Iterator<Item = &str> {
    name.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn words(name: &str) -> String {
    split(name).collect::<Vec<_>>().join("_")
}

/// `tests.cart.total` for `tests/cart.py::total`.
fn words_without_extensions(name: &str) -> String {
    let parts = name.split("::").map(|part| match part.rsplit_once('.') {
        Some((stem, extension)) if SOURCE_EXTENSIONS.contains(&extension) => stem,
        _ => part,
    });
    parts.flat_map(split).collect::<Vec<_>>().join("_")
}

#[test]
fn names_find_the_tests_that_they_spell() {
    let ids = [
        "tests/test_cart.py::test_sum[-1]",
        "tests/test_cart.py::test_sum[1]",
        "tests/test_cart.py::test_empty",
        "tests/test_tax.py::test_empty",
        "com.shop.CartTest::total()",
        "checks/backref.sh",
        "TaxTest::rate",
    ]
    .map(String::from);
    let spellings = Spellings::new(&ids);
    for (name, tests) in [
        ("tests_test_cart_py__test_sum__1_", &[0][..]),
        ("test_sum_1_", &[1]),
        ("test_sum", &[0, 1]),
        ("tests.test_tax.test_empty", &[3]),
        ("test_cart", &[0, 1, 2]),
        ("CartTest#total", &[4]),
        ("backref", &[5]),
        ("backref_sh", &[5]),
        ("com.shop.TaxTest.rate", &[6]),
    ] {
        assert_eq!(spellings.find(name), Some(Found::Tests(tests)), "{name}");
    }
    assert_eq!(spellings.find("test_empty"), Some(Found::Ambiguous));
    for name in ["empty", "OtherTest.total", "sh", "1", ""] {
        assert_eq!(spellings.find(name), None, "{name}");
    }
}
