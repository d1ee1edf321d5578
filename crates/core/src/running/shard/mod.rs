//! Sharing a workload out among machines.

mod packing;
mod pieces;

use std::fmt;
use std::str::FromStr;

use self::packing::Packer;
use super::Workload;
use crate::TestIndex;

/// A balance that parts more tests from their neighbours has to be this much faster.
const NEGLIGIBLE: f64 = 1e-4;
/// For each shard, how many of the longest pieces an attempt places with no regard to their groups.
const SINGLED_OUT: [usize; 5] = [0, 1, 4, 16, 64];

/// One of several machines that share a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

/// Numbers that name no shard.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("a shard is I/N, such as 1/4, with I from 1 to N and N at most {}", Shard::MOST)]
pub struct ShardError;

impl Shard {
    /// The most shards that a run can have.
    pub const MOST: usize = 1000;

    /// The shard at `index`, from 0, of `count`.
    pub fn new(index: usize, count: usize) -> Result<Self, ShardError> {
        (index < count && count <= Self::MOST).then_some(Self { index, count }).ok_or(ShardError)
    }

    /// From 0.
    pub fn index(self) -> usize {
        self.index
    }

    /// How many shards share the run.
    pub fn count(self) -> usize {
        self.count
    }
}

impl FromStr for Shard {
    type Err = ShardError;

    fn from_str(text: &str) -> Result<Self, ShardError> {
        let number = |text: &str| text.trim().parse::<usize>().map_err(|_| ShardError);
        let (position, count) = text.split_once('/').ok_or(ShardError)?;
        Self::new(number(position)?.checked_sub(1).ok_or(ShardError)?, number(count)?)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index + 1, self.count)
    }
}

/// Which tests belong together. Groups and functions are numbered from 0, below the number of tests.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Kinship {
    /// By test. A group is parted only for the sake of the balance or of the tests at risk.
    pub groups: Vec<u32>,
    /// By test. A function's cases are parted only if parting groups is not enough.
    pub functions: Vec<u32>,
    /// Tests that are never parted, besides those that [`Job::after`](super::Job::after) joins.
    pub ties: Vec<(TestIndex, TestIndex)>,
}

/// Tests dealt to shards.
#[derive(Debug, Clone, PartialEq)]
pub struct Balance {
    /// By test, the index of its shard.
    pub shards: Vec<usize>,
    /// By shard, the time of its tests, with each of their set-ups made once.
    pub seconds: Vec<f64>,
}

impl Balance {
    /// The time of the slowest shard.
    pub fn slowest(&self) -> f64 {
        self.seconds.iter().copied().fold(0.0, f64::max)
    }
}

impl Workload {
    /// Deals the tests to `count` shards so that the slowest ends soonest, and the first tests of
    /// `at_risk` are on different shards.
    pub fn balance(&self, count: usize, kinship: &Kinship, at_risk: &[TestIndex]) -> Balance {
        let mut best: Option<Balance> = None;
        for keeps_functions in [true, false] {
            let pieces = self.pieces(kinship, keeps_functions);
            let packer = Packer::new(self, &pieces, count, at_risk);
            for singled_out in SINGLED_OUT {
                let beats = |seconds: f64| {
                    best.as_ref().is_none_or(|best| best.slowest() > seconds * (1.0 + NEGLIGIBLE))
                };
                if beats(packer.bound) {
                    let balance = packer.pack(singled_out * count);
                    if beats(balance.slowest()) {
                        best = Some(balance);
                    }
                }
            }
        }
        best.expect("the first attempt is kept")
    }

    /// Leaves the tests that are not `members` no time and no set-up, so that shares are of the rest.
    pub fn confine(&mut self, members: &[bool]) {
        let mut is_used = vec![false; self.setups.len()];
        for (job, &is_member) in self.jobs.iter_mut().zip(members) {
            if !is_member {
                (job.cost, job.setups) = (0.0, Vec::new());
            }
            job.setups.iter().for_each(|&setup| is_used[setup as usize] = true);
        }
        let unused = self.setups.iter_mut().zip(is_used).filter(|(_, is_used)| !is_used);
        unused.for_each(|(seconds, _)| *seconds = 0.0);
    }
}
