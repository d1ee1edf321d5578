//! A run's verdicts and times, as they are stored.

use firstfail_core::history::{Outcome, Status};
use serde::{Deserialize, Serialize};

use super::TestOutcome;
use crate::blob::{self, damaged};
use crate::error::Result;

/// A status is stored as its position here.
pub const STATUSES: [Status; 4] = [Status::Pass, Status::Fail, Status::Flaky, Status::Skip];
/// A year: longer times are mistakes, and their sums could overflow.
const LONGEST_MICROSECONDS: u64 = 365 * 24 * 3600 * 1_000_000;

/// Like values lie together, as they compress best so.
#[derive(Default, Serialize, Deserialize)]
struct Columns {
    #[serde(with = "blob::gaps")]
    tests: Vec<u32>,
    #[serde(with = "blob::bytes")]
    statuses: Vec<u8>,
    microseconds: Vec<u64>,
}

/// `outcome` gives that of the test at a position of `tests`. Of several of one test, the first counts.
pub fn encode(tests: &[u32], outcome: impl Fn(usize) -> TestOutcome) -> Result<Vec<u8>> {
    let mut order: Vec<u32> = (0..tests.len() as u32).collect();
    order.sort_unstable_by_key(|&at| (tests[at as usize], at));
    order.dedup_by_key(|at| tests[*at as usize]);
    let outcomes = || order.iter().map(|&at| outcome(at as usize));
    let code =
        |outcome: TestOutcome| STATUSES.iter().take_while(|&&it| it != outcome.status).count();
    let statuses = outcomes().map(|outcome| code(outcome) as u8).collect();
    let microseconds = outcomes().map(|outcome| microseconds(outcome.seconds)).collect();
    order.iter_mut().for_each(|at| *at = tests[*at as usize]);
    let packed = blob::pack(&Columns { tests: order, statuses, microseconds });
    blob::deflate(&packed)
}

/// In order of test, each of which has a number below `tests`.
pub fn decode(frame: &[u8], tests: usize) -> Result<Vec<Outcome>> {
    // No outcome takes more than 16 bytes.
    if blob::inflated_length(frame)? > 16 * (tests as u64 + 2) {
        return Err(damaged("a run is longer than its tests allow"));
    }
    let Columns { tests: numbers, statuses, microseconds } = blob::decompress(frame)?;
    let is_sound = [statuses.len(), microseconds.len()] == [numbers.len(); 2]
        && numbers.is_sorted_by(|a, b| a < b)
        && numbers.last().is_none_or(|&last| (last as usize) < tests)
        && statuses.iter().all(|&status| usize::from(status) < STATUSES.len())
        && microseconds.iter().all(|&time| time <= LONGEST_MICROSECONDS);
    let outcome = |((test, status), time): ((u32, u8), u64)| Outcome {
        test,
        status: STATUSES[usize::from(status)],
        seconds: seconds(time),
    };
    is_sound
        .then(|| numbers.into_iter().zip(statuses).zip(microseconds).map(outcome).collect())
        .ok_or_else(|| damaged("a run has impossible outcomes"))
}

/// Makes one run of the outcomes of a build's shards, oldest first. A test that ran twice, as when a
/// job is retried, is flaky if the verdicts differ.
pub fn combine(outcomes: &mut Vec<Outcome>) {
    outcomes.sort_by_key(|outcome| outcome.test);
    outcomes.dedup_by(|later, kept| {
        if later.test == kept.test && later.status != Status::Skip {
            let agrees = [later.status, Status::Skip].contains(&kept.status);
            *kept = Outcome { status: if agrees { later.status } else { Status::Flaky }, ..*later };
        }
        later.test == kept.test
    });
}

pub fn microseconds(seconds: f64) -> u64 {
    ((seconds * 1e6).round() as u64).min(LONGEST_MICROSECONDS)
}

pub fn seconds(microseconds: u64) -> f64 {
    microseconds as f64 / 1e6
}
