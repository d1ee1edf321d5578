//! The tests in waiting, by an upper bound on their scores.
//!
//! Most are scored again, and fall, before their turn comes, so sorting them would be wasted. They
//! lie unsorted in bands of similar bounds, and only the top band is a heap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::score::{Band, Score};
use crate::TestIndex;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    pub score: Score,
    pub test: Reverse<TestIndex>,
    /// How many tests had passed when it was scored.
    pub scored_after: u32,
}

#[derive(Default)]
pub(super) struct Queue {
    top: BinaryHeap<Candidate>,
    top_band: Option<Band>,
    lower: FxHashMap<Band, Vec<TestIndex>>,
    lower_bands: BinaryHeap<Band>,
}

impl Queue {
    #[inline]
    pub fn push(&mut self, candidate: Candidate) {
        let band = candidate.score.band();
        if self.top_band.is_some_and(|top| band >= top) {
            return self.top.push(candidate);
        }
        let tests = self.lower.entry(band).or_insert_with(|| {
            self.lower_bands.push(band);
            Vec::new()
        });
        tests.push(candidate.test.0);
    }

    /// The best of the top band.
    pub fn pop(&mut self) -> Option<Candidate> {
        self.top.pop()
    }

    /// Makes the next band the top one, and hands out its tests to be scored and pushed again.
    pub fn open_next_band(&mut self) -> Option<Vec<TestIndex>> {
        self.top_band = self.lower_bands.pop();
        self.lower.remove(&self.top_band?)
    }
}
