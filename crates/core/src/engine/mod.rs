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
mod queue;
mod score;
mod twins;

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::hint::black_box;

pub(crate) use gain::cover;
pub use gain::{Exposure, Gain};
use queue::{Candidate, Queue};
use rayon::prelude::*;
use score::Score;
pub use score::Stake;
use twins::Twins;

use crate::{Rows, TestIndex};

const BATCH: usize = 64;
/// Fetching a row from memory takes as long as scoring about this many items.
const ITEMS_A_FETCH: usize = 30;
/// Or as copying about this many weights.
const WEIGHTS_A_FETCH: usize = 500;
/// Less work than this is done before another thread could wake.
const LEAST_SHARED_ITEMS: usize = 30_000;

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
/// Weights only fall between resets, so an old score is an upper bound, and only the tests near the
/// top of the queue are scored again. Tests with equal rows share one place in the queue.
pub struct Greedy<G: Gain, R = Rows<G>> {
    rows: R,
    stakes: Vec<Stake>,
    feedback: Feedback,
    initial: Vec<G::Weight>,
    weights: Vec<G::Weight>,
    twins: Twins,
    queue: Queue,
    /// Tests whose score has fallen to zero since the last reset.
    spent: Vec<TestIndex>,
    /// The tests that have lowered the weights since the last reset.
    passed: Vec<TestIndex>,
    scoreless: std::vec::IntoIter<TestIndex>,
    /// Room for the scores of a band.
    scores: Vec<Option<Score>>,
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
            queue: Queue::default(),
            passed: Vec::new(),
            scores: Vec::new(),
        }
    }

    fn reset(&mut self) {
        if self.passed.len() * WEIGHTS_A_FETCH > self.weights.len() {
            self.weights.copy_from_slice(&self.initial);
        } else {
            for item in self.passed.iter().flat_map(|&test| self.rows.borrow().row(test as usize)) {
                self.weights[item.slot()] = self.initial[item.slot()];
            }
        }
        self.passed.clear();
        let spent = std::mem::take(&mut self.spent);
        self.enqueue_all(&spent);
    }

    fn enqueue(&mut self, test: TestIndex, score: Option<Score>) {
        let scored_after = self.passed.len() as u32;
        match score {
            Some(score) => self.queue.push(Candidate { score, test: Reverse(test), scored_after }),
            None => self.spent.push(test),
        }
    }

    fn enqueue_all(&mut self, tests: &[TestIndex]) {
        if self.passed.is_empty() {
            return tests
                .iter()
                .for_each(|&test| self.enqueue(test, Some(self.twins.first_score(test))));
        }
        let (rows, weights, stakes) = (self.rows.borrow(), &self.weights[..], &self.stakes[..]);
        let score_batch = |(batch, scores): (&[TestIndex], &mut [Option<Score>])| {
            // Reading the ends of each row first has the processor fetch them all at once, which
            // nearly halves the time for a million tests.
            for &test in batch {
                let row = rows.row(test as usize);
                black_box((row.first().copied(), row.last().copied(), stakes[test as usize].cost));
            }
            for (&test, score) in batch.iter().zip(scores) {
                *score = stakes[test as usize].score(G::gain(rows.row(test as usize), weights));
            }
        };
        let mut scores = std::mem::take(&mut self.scores);
        scores.resize(tests.len(), None);
        if tests.len() * (rows.items().len() / rows.len() + ITEMS_A_FETCH) < LEAST_SHARED_ITEMS {
            tests.chunks(BATCH).zip(scores.chunks_mut(BATCH)).for_each(score_batch);
        } else {
            tests.par_chunks(BATCH).zip(scores.par_chunks_mut(BATCH)).for_each(score_batch);
        }
        tests.iter().zip(&scores).for_each(|(&test, &score)| self.enqueue(test, score));
        self.scores = scores;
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
            match self.queue.pop() {
                Some(Candidate { test: Reverse(test), scored_after, .. }) => {
                    if scored_after as usize == self.passed.len() {
                        self.pass(test);
                        self.enqueue_all(self.twins.next(test).as_slice());
                        return Some(test);
                    }
                    self.enqueue_all(&[test]);
                }
                None => match self.queue.open_next_band() {
                    Some(tests) => self.enqueue_all(&tests),
                    None if self.spent.is_empty() => return self.scoreless.next(),
                    None => self.reset(),
                },
            }
        }
    }
}
