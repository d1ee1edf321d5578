//! The one greedy loop behind every coverage technique, `risk` and `minimize`.
//!
//! There are weighted hypotheses (units of coverage, for the thesis's techniques), and each test
//! has a chance of exposing some of them. The test with the highest
//! criticality · Σ weight · chance / cost goes next.
//!
//! ```
//! use firstfail_core::Rows;
//! use firstfail_core::engine::{Feedback, Greedy, Stake};
//!
//! let covers: Rows = [vec![0, 1], vec![0, 1, 2], vec![3]].into_iter().collect();
//! let stakes = vec![Stake { criticality: 1.0, cost: 1.0 }; 3];
//! let order: Vec<u32> = Greedy::new(covers, vec![1.0; 4], stakes, Feedback::Additional).collect();
//! assert_eq!(order, [1, 2, 0]);
//! ```

mod gain;
mod score;
mod twins;

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub(crate) use gain::cover;
pub use gain::{Exposure, Gain};
use score::Score;
pub use score::Stake;
use twins::Twins;

use crate::{Rows, TestIndex};

/// What a picked test does to the weights.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Feedback {
    /// Nothing: tests are ranked once.
    Total,
    /// It is taken to pass, so each weight is multiplied by 1 − chance. The weights are restored
    /// when no remaining test has a positive score.
    Additional,
}

/// Yields every test once, best first. Ties, and tests that never score, keep their native order.
///
/// Weights only fall between resets, so an old score is an upper bound, and only the test at the
/// top of the queue is ever scored again. Tests with equal rows share one place in the queue.
pub struct Greedy<G: Gain, R = Rows<G>> {
    rows: R,
    stakes: Vec<Stake>,
    feedback: Feedback,
    initial: Vec<G::Weight>,
    weights: Vec<G::Weight>,
    twins: Twins,
    queue: BinaryHeap<Candidate>,
    /// Tests whose score has fallen to zero since the last reset.
    spent: Vec<TestIndex>,
    /// The tests that have lowered the weights since the last reset.
    passed: Vec<TestIndex>,
    scoreless: std::vec::IntoIter<TestIndex>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    score: Score,
    test: Reverse<TestIndex>,
    /// How many tests had passed when it was scored.
    scored_after: u32,
}

impl<G: Gain, R: Borrow<Rows<G>>> Greedy<G, R> {
    /// Row i of `rows`, which may be owned or borrowed, and `stakes[i]` belong to test i.
    pub fn new(rows: R, weights: Vec<G::Weight>, stakes: Vec<Stake>, feedback: Feedback) -> Self {
        let mut twins = Twins::new(rows.borrow(), &weights, &stakes);
        Self {
            spent: std::mem::take(&mut twins.leaders),
            scoreless: std::mem::take(&mut twins.scoreless).into_iter(),
            rows,
            stakes,
            feedback,
            initial: weights.clone(),
            weights,
            twins,
            queue: BinaryHeap::new(),
            passed: Vec::new(),
        }
    }

    fn reset(&mut self) {
        for test in self.passed.drain(..) {
            for item in self.rows.borrow().row(test as usize) {
                self.weights[item.slot()] = self.initial[item.slot()];
            }
        }
        self.queue.extend(self.spent.drain(..).map(|test| Candidate {
            score: self.twins.first_score(test),
            test: Reverse(test),
            scored_after: 0,
        }));
    }

    /// Puts `test`, scored afresh, in the place of the queue's top.
    fn replace_top(&mut self, test: Option<TestIndex>) {
        let scored = test.and_then(|test| {
            let gain = G::gain(self.rows.borrow().row(test as usize), &self.weights);
            let score = self.stakes[test as usize].score(gain)?;
            Some(Candidate { score, test: Reverse(test), scored_after: self.passed.len() as u32 })
        });
        if let Some(candidate) = scored {
            self.queue.peek_mut().into_iter().for_each(|mut top| *top = candidate);
        } else {
            self.queue.pop();
            self.spent.extend(test);
        }
    }

    fn pass(&mut self, test: TestIndex) {
        if self.feedback == Feedback::Additional {
            for item in self.rows.borrow().row(test as usize) {
                item.discount(&mut self.weights[item.slot()]);
            }
            self.passed.push(test);
        }
    }
}

impl<G: Gain, R: Borrow<Rows<G>>> Iterator for Greedy<G, R> {
    type Item = TestIndex;

    fn next(&mut self) -> Option<TestIndex> {
        loop {
            let Some(Candidate { test: Reverse(test), scored_after, .. }) =
                self.queue.peek().copied()
            else {
                if self.spent.is_empty() {
                    return self.scoreless.next();
                }
                self.reset();
                continue;
            };
            if scored_after as usize == self.passed.len() {
                self.pass(test);
                self.replace_top(self.twins.next(test));
                return Some(test);
            }
            self.replace_top(Some(test));
        }
    }
}
