//! What it means when an id comes twice.

use firstfail_core::IdList;
use firstfail_core::history::Status;
use rustc_hash::FxHashMap;

use super::{Producer, TestResult};

/// Leaves one result for each test of a report by `producer`.
pub(super) fn resolve(results: &mut IdList<TestResult>, producer: Producer) {
    match producer {
        Producer::JavaScript => number_namesakes(results),
        Producer::Pytest => merge(results, rerun),
        Producer::Nextest | Producer::Unknown => merge(results, retried),
    }
}

/// Leaves one result for each test of several reports of one run: its worst verdict, since the
/// reports may come from different platforms, and its longest time.
pub fn combine(results: &mut IdList<TestResult>) {
    merge(results, worst);
}

fn worst(first: Status, second: Status) -> Status {
    [Status::Fail, Status::Flaky, Status::Pass]
        .into_iter()
        .find(|&status| status == first || status == second)
        .unwrap_or(Status::Skip)
}

/// pytest-rerunfailures writes a failed attempt as a bare `testcase`, just like a pass.
fn rerun(first: Status, second: Status) -> Status {
    match (first, second) {
        (Status::Pass, Status::Pass) => Status::Flaky,
        _ => worst(first, second),
    }
}

fn retried(first: Status, second: Status) -> Status {
    match (first, second) {
        (Status::Skip, other) | (other, Status::Skip) => other,
        _ if first == second => first,
        _ => Status::Flaky,
    }
}

fn merge(results: &mut IdList<TestResult>, verdict: fn(Status, Status) -> Status) {
    let firsts = results.index().firsts;
    let is_repeat = |position: usize| firsts[position] as usize != position;
    for repeat in (0..firsts.len()).filter(|&position| is_repeat(position)) {
        let TestResult { status, seconds } = *results.value(repeat);
        let kept = results.value_mut(firsts[repeat] as usize);
        if kept.status == Status::Skip || status != Status::Skip && seconds > kept.seconds {
            kept.seconds = seconds;
        }
        kept.status = verdict(kept.status, status);
    }
    if (0..firsts.len()).any(is_repeat) {
        let kept = results.drain().enumerate().filter(|&(position, _)| !is_repeat(position));
        *results = kept.map(|(_, entry)| entry).collect();
    }
}

fn number_namesakes(results: &mut IdList<TestResult>) {
    let (firsts, mut counts) = (results.index().firsts, FxHashMap::default());
    for ((mut id, result), first) in results.drain().zip(firsts) {
        if first as usize != results.len() {
            let count = counts.entry(first).and_modify(|count| *count += 1).or_insert(2);
            id += &format!(" #{count}");
        }
        results.push(&id, result);
    }
    // A numbered title can equal one that was written that way.
    if !counts.is_empty() {
        combine(results);
    }
}
