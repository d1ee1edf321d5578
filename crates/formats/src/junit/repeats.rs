//! What it means when an id comes twice.

use std::hash::BuildHasher;

use firstfail_core::history::Status;
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Producer, TestResult};

/// Leaves one result for each test of a report by `producer`.
pub(super) fn resolve(results: &mut Vec<TestResult>, producer: Producer) {
    match producer {
        Producer::JavaScript => number_namesakes(results),
        Producer::Pytest => merge(results, rerun),
        Producer::Nextest | Producer::Unknown => merge(results, retried),
    }
}

/// Leaves one result for each test of several reports of one run: its worst verdict, since the
/// reports may come from different platforms, and its longest time.
pub fn combine(results: &mut Vec<TestResult>) {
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

fn merge(results: &mut Vec<TestResult>, verdict: fn(Status, Status) -> Status) {
    let repeats = repeats(results);
    for &(first, repeat) in &repeats {
        let TestResult { status, seconds, .. } = results[repeat];
        let kept = &mut results[first];
        if kept.status == Status::Skip || status != Status::Skip && seconds > kept.seconds {
            kept.seconds = seconds;
        }
        kept.status = verdict(kept.status, status);
    }
    let mut dropped = repeats.into_iter().map(|(_, repeat)| repeat).peekable();
    let mut positions = 0..;
    results.retain(|_| dropped.next_if_eq(&positions.next().unwrap_or_default()).is_none());
}

fn number_namesakes(results: &mut Vec<TestResult>) {
    let mut counts = FxHashMap::default();
    for (first, repeat) in repeats(results) {
        let count = counts.entry(first).and_modify(|count| *count += 1).or_insert(2);
        results[repeat].id += &format!(" #{count}");
    }
    // A numbered title can equal one that was written that way.
    combine(results);
}

/// For each result whose id came before, the positions of the first with that id and of itself.
fn repeats(results: &[TestResult]) -> Vec<(usize, usize)> {
    // Positions take a fifth of the memory that references to the ids would.
    let mut firsts = HashTable::<u32>::with_capacity(results.len());
    let id = |&at: &u32| results[at as usize].id.as_str();
    let hash = |at: &u32| FxBuildHasher.hash_one(id(at));
    let mut repeats = Vec::new();
    for at in 0..results.len() as u32 {
        let first = *firsts.entry(hash(&at), |it| id(it) == id(&at), hash).or_insert(at).get();
        repeats.extend((first != at).then_some((first as usize, at as usize)));
    }
    repeats
}
