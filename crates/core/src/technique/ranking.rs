//! An order as a stream.

use crate::{Suite, TestIndex};

/// A test's place in a ranking.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ranked {
    /// The test.
    pub test: TestIndex,
    /// Whether there is a reason to move it. Under `risk` that takes evidence from the change or
    /// the test's history; other techniques move every test.
    pub moves: bool,
}

/// Every test once, best first, computed as it is read.
pub struct Ranking<'a> {
    tests: Box<dyn Iterator<Item = TestIndex> + 'a>,
    /// By test.
    moves: Vec<bool>,
}

impl<'a> Ranking<'a> {
    pub(crate) fn new(
        tests: impl IntoIterator<Item = TestIndex, IntoIter: 'a>,
        moves: Vec<bool>,
    ) -> Self {
        Self { tests: Box::new(tests.into_iter()), moves }
    }

    /// A ranking in which every test of `suite` moves.
    pub(crate) fn of_all(
        suite: &Suite,
        tests: impl IntoIterator<Item = TestIndex, IntoIter: 'a>,
    ) -> Self {
        Self::new(tests, vec![true; suite.tests.len()])
    }

    /// The tests that move. Those behind the last of them are never ranked.
    pub fn moving(self) -> Vec<TestIndex> {
        let count = self.moves.iter().filter(|&&moves| moves).count();
        self.filter(|ranked| ranked.moves).take(count).map(|ranked| ranked.test).collect()
    }
}

impl Iterator for Ranking<'_> {
    type Item = Ranked;

    fn next(&mut self) -> Option<Ranked> {
        self.tests.next().map(|test| Ranked { test, moves: self.moves[test as usize] })
    }
}
