//! Puts runs in time order, and makes records of them.

use std::time::{Duration, SystemTime};

use firstfail_core::IdList;
use firstfail_core::risk::median;
use firstfail_formats::junit::TestResult;
use firstfail_store::{RunRecord, TestOutcome};
use rustc_hash::FxHashMap;

use super::grouping::Undated;

/// Files saved within this time of each other were copied together, in no telling order.
const ONE_COPY: Duration = Duration::from_secs(60);

/// Oldest first: by the reports' timestamps, or else the files' times, and then by name.
pub fn date(mut runs: Vec<Undated>) -> Vec<RunRecord> {
    let undated = || runs.iter().filter(|run| run.timestamp.is_none()).map(|run| run.modified);
    let copied = undated().max().filter(|&last| undated().all(|time| time + ONE_COPY >= last));
    let start = |run: &Undated| {
        run.timestamp.unwrap_or_else(|| microseconds(copied.unwrap_or(run.modified)))
    };
    runs.sort_by_cached_key(|run| (start(run), natural_key(&run.path.to_string_lossy())));

    let mut copies = FxHashMap::<u128, u32>::default();
    let mut records = Vec::new();
    for run in runs {
        // Without a timestamp, two runs can say exactly the same; with one, they are one run.
        let copy = *copies.entry(run.digest).and_modify(|copy| *copy += 1).or_default();
        if copy == 0 || run.timestamp.is_none() {
            records.push(RunRecord {
                id: format!("{:032x}", run.digest.wrapping_add(copy.into())),
                started: start(&run),
                outcomes: outcomes(run.results),
                changed_files: Vec::new(),
            });
        }
    }
    // A local time without its zone can lie ahead, and would then hide the next real run.
    let mut next = microseconds(SystemTime::now());
    for record in records.iter_mut().rev() {
        record.started = record.started.min(next - 1);
        next = record.started;
    }
    records
}

/// A test without a time takes the middle one of its run.
fn outcomes(results: IdList<TestResult>) -> IdList<TestOutcome> {
    let is_untimed = results.values().any(|result| result.seconds().is_none());
    let times = results.values().filter_map(|result| result.seconds());
    let usual = is_untimed.then(|| median(times)).flatten().unwrap_or(0.0);
    results.map(|it| TestOutcome { status: it.status, seconds: it.seconds().unwrap_or(usual) })
}

pub fn microseconds(time: SystemTime) -> i64 {
    time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_micros() as i64)
}

/// Sorts `run-9` before `run-10`.
fn natural_key(name: &str) -> Vec<(usize, Vec<u8>)> {
    let parts = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key = |part: &[u8]| {
        let digits = part.iter().skip_while(|&&digit| digit == b'0');
        match part[0].is_ascii_digit() {
            true => (digits.clone().count(), digits.copied().collect()),
            false => (usize::MAX, part.to_vec()),
        }
    };
    parts.map(key).collect()
}
