//! What ids say of how tests are related.

use rustc_hash::FxHashMap;

use super::parameters::LATER_CASE;
use crate::{Test, TestIndex, family};

impl Test {
    /// The name of the function that defines it.
    pub(super) fn function(&self) -> &str {
        last_name(family(&self.id))
    }

    /// The file that defines it, or else the outermost scope in its id.
    pub(super) fn home(&self) -> &str {
        self.file.as_deref().unwrap_or_else(|| self.id.split("::").next().unwrap_or_default())
    }
}

/// `total`, of `Cart.total` or `cart::total`.
pub(super) fn last_name(qualified: &str) -> &str {
    qualified.rsplit([':', '.', ' ']).next().unwrap_or_default()
}

/// The middle of `values`, or the mean of the middle two.
pub fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    let last = values.len().checked_sub(1)?;
    let mut nth = |place| *values.select_nth_unstable_by(place, f64::total_cmp).1;
    Some(nth(last / 2).midpoint(nth(last.div_ceil(2))))
}

/// The mean of some quantity for each family and file, for tests that lack their own.
#[derive(Default)]
pub(crate) struct Relatives<'a> {
    families: FxHashMap<&'a str, (f64, f64)>,
    homes: FxHashMap<&'a str, (f64, f64)>,
}

impl<'a> Relatives<'a> {
    pub fn new(known: impl Iterator<Item = (&'a Test, f64)>) -> Self {
        let mut all = Self::default();
        for (test, value) in known {
            for group in [all.families.entry(family(&test.id)), all.homes.entry(test.home())] {
                let (sum, count) = group.or_default();
                *sum += value;
                *count += 1.0;
            }
        }
        all
    }

    /// The mean in `test`'s family, or else in its file.
    pub fn mean(&self, test: &Test) -> Option<f64> {
        let group = self.families.get(family(&test.id)).or_else(|| self.homes.get(test.home()));
        group.map(|(sum, count)| sum / count)
    }
}

/// The cases of each parametrized test.
pub(super) struct Families<'a> {
    tests: &'a [Test],
    /// By test, the first test of its family.
    firsts: Vec<TestIndex>,
    /// By first test, the size of its family.
    sizes: Vec<u32>,
}

impl<'a> Families<'a> {
    pub fn new(tests: &'a [Test]) -> Self {
        let mut seen = FxHashMap::default();
        let first_of = |(test, index): (&'a Test, TestIndex)| match family(&test.id) {
            family if family.len() < test.id.len() => *seen.entry(family).or_insert(index),
            _ => index,
        };
        let firsts: Vec<TestIndex> = tests.iter().zip(0..).map(first_of).collect();
        let mut sizes = vec![0; tests.len()];
        firsts.iter().for_each(|&first| sizes[first as usize] += 1);
        Self { tests, firsts, sizes }
    }

    /// Names the family of `test`.
    fn first(&self, test: TestIndex) -> TestIndex {
        self.firsts[test as usize]
    }

    /// How much `test` counts when each family counts once.
    pub fn share(&self, test: TestIndex) -> f64 {
        1.0 / f64::from(self.sizes[self.first(test) as usize])
    }

    /// Turns the affinities of the tests that reach one fault into their chances of exposing it.
    /// Most regressions break only the test or two that were written to guard that behaviour, so
    /// the tests compete: the more reach the fault, the lower the chance of each.
    pub fn chances(&self, mut affinities: Vec<(TestIndex, f64)>) -> Vec<(TestIndex, f64)> {
        self.discount_later_cases(&mut affinities);
        let total: f64 = affinities.iter().map(|&(_, affinity)| affinity).sum();
        for (_, affinity) in &mut affinities {
            *affinity /= *affinity + total;
        }
        affinities
    }

    /// The cases of one test tend to pass or fail together.
    pub fn discount_later_cases(&self, affinities: &mut [(TestIndex, f64)]) {
        let mut cases: Vec<_> =
            affinities.iter_mut().filter(|(test, _)| self.share(*test) < 1.0).collect();
        // The bits of a cost, which is never negative, sort as it does.
        cases.sort_by_cached_key(|&&mut (test, _)| {
            (self.first(test), self.tests[test as usize].cost.to_bits(), test)
        });
        for family in cases.chunk_by_mut(|a, b| self.first(a.0) == self.first(b.0)) {
            for (case, place) in family.iter_mut().zip(1..) {
                case.1 *= f64::from(place).powf(LATER_CASE);
            }
        }
    }
}
