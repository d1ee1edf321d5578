//! The one greedy loop behind every coverage technique, `risk` and `minimize`.
//!
//! There are weighted hypotheses (units of coverage, for the thesis's techniques), and each test
//! has a chance of exposing some of them. The test with the highest
//! criticality · Σ weight · chance / cost goes next.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{Rows, TestIndex};

/// A hypothesis that a test can expose.
pub trait Exposure: Copy {
    /// A position in the weights.
    fn hypothesis(self) -> usize;
    /// The chance that the test exposes it, from 0 to 1.
    fn chance(self) -> f64;
}

/// A covered unit is exposed for certain.
impl Exposure for u32 {
    fn hypothesis(self) -> usize {
        self as usize
    }
    fn chance(self) -> f64 {
        1.0
    }
}

/// A hypothesis and the chance of exposing it.
impl Exposure for (u32, f32) {
    fn hypothesis(self) -> usize {
        self.0 as usize
    }
    fn chance(self) -> f64 {
        self.1.into()
    }
}

/// What a picked test does to the weights.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Feedback {
    /// Nothing: tests are ranked once.
    Total,
    /// It is taken to pass, so each weight is multiplied by 1 − chance. The weights are restored
    /// when no remaining test has a positive score.
    Additional,
}

/// A test's two factors in its score.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stake {
    /// Multiplies the gain.
    pub criticality: f64,
    /// Divides the gain. Tests of cost zero with any gain come first.
    pub cost: f64,
}

/// Orders scores: free tests first, then by the score to 12 significant digits.
type Key = (bool, u64);

/// Yields every test once, best first. Ties, and tests that never score, keep their native order.
///
/// Weights only fall between resets, so an old score is an upper bound, and only the test at the
/// top of the queue is ever scored again.
pub struct Greedy<E: Exposure> {
    exposures: Rows<E>,
    stakes: Vec<Stake>,
    feedback: Feedback,
    initial: Vec<f64>,
    weights: Vec<f64>,
    queue: BinaryHeap<(Key, Reverse<TestIndex>)>,
    /// Tests whose score has fallen to zero since the last reset.
    spent: Vec<TestIndex>,
    scoreless: std::vec::IntoIter<TestIndex>,
}

impl<E: Exposure> Greedy<E> {
    /// Row i of `exposures` and `stakes[i]` belong to test i.
    pub fn new(
        exposures: Rows<E>,
        weights: Vec<f64>,
        stakes: Vec<Stake>,
        feedback: Feedback,
    ) -> Self {
        let mut greedy = Self {
            spent: (0..stakes.len() as TestIndex).collect(),
            exposures,
            stakes,
            feedback,
            initial: weights,
            weights: Vec::new(),
            queue: BinaryHeap::new(),
            scoreless: Vec::new().into_iter(),
        };
        greedy.reset();
        greedy.scoreless = std::mem::take(&mut greedy.spent).into_iter();
        greedy
    }

    fn reset(&mut self) {
        self.weights.clone_from(&self.initial);
        for test in std::mem::take(&mut self.spent) {
            self.enqueue(test, self.key(test));
        }
    }

    fn enqueue(&mut self, test: TestIndex, key: Option<Key>) {
        match key {
            Some(key) => self.queue.push((key, Reverse(test))),
            None => self.spent.push(test),
        }
    }

    fn key(&self, test: TestIndex) -> Option<Key> {
        let Stake { criticality, cost } = self.stakes[test as usize];
        let row = self.exposures.row(test as usize);
        let gain: f64 = row.iter().map(|e| self.weights[e.hypothesis()] * e.chance()).sum();
        let score = criticality * gain / if cost == 0.0 { 1.0 } else { cost };
        (score > 0.0).then(|| (cost == 0.0, twelve_digits(score)))
    }
}

impl<E: Exposure> Iterator for Greedy<E> {
    type Item = TestIndex;

    fn next(&mut self) -> Option<TestIndex> {
        loop {
            let Some((bound, Reverse(test))) = self.queue.pop() else {
                if self.spent.is_empty() {
                    return self.scoreless.next();
                }
                self.reset();
                continue;
            };
            let key = self.key(test);
            if key != Some(bound) {
                self.enqueue(test, key);
                continue;
            }
            if self.feedback == Feedback::Additional {
                for exposure in self.exposures.row(test as usize) {
                    self.weights[exposure.hypothesis()] *= 1.0 - exposure.chance();
                }
            }
            return Some(test);
        }
    }
}

/// A positive score, rounded, as an integer that sorts as the score does.
fn twelve_digits(score: f64) -> u64 {
    format!("{score:.11e}").parse().unwrap_or(score).to_bits()
}
