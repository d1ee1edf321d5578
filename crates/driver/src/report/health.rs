//! The tests that cost a project time or trust.

use std::cmp::Reverse;

use firstfail_core::Suite;
use firstfail_core::history::Status;
use firstfail_store::{KnownTest, Memory, Restraint};
use rustc_hash::FxHashSet;
use serde::Serialize;

/// A test that has started to fail this often is worth a look, whatever was edited.
const MANY_BREAKS: u32 = 3;

/// A test's time.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Slow {
    /// Its id.
    pub test: String,
    /// Its usual time.
    pub seconds: f64,
    /// Its share of all tests' time.
    pub share: f64,
    /// The same, with all slower tests.
    pub cumulative_share: f64,
}

/// How steady a test's verdicts are.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Unsteady {
    /// Its id.
    pub test: String,
    /// The kept runs in which it was not skipped.
    pub runs: u32,
    /// Those in which it both failed and passed.
    pub flaky: u32,
    /// Those in which it failed.
    pub failed: u32,
    /// How often it went from passing to failing.
    pub breaks: u32,
    /// How often its verdict changed with no known edit since the one before.
    pub flips_without_edit: Option<u32>,
}

/// A test that keeps its place in the order.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct OrderDependent {
    /// Its id.
    pub test: String,
    /// How it depends on the order.
    pub cause: &'static str,
}

pub(super) fn slow(suite: &Suite) -> Vec<Slow> {
    // The others' costs are guesses.
    let mut is_timed = vec![false; suite.tests.len()];
    for outcome in suite.history.iter().flat_map(|run| &run.outcomes) {
        is_timed[outcome.test as usize] |= outcome.status != Status::Skip;
    }
    let mut timed: Vec<_> =
        suite.tests.iter().zip(is_timed).filter_map(|(it, is)| is.then_some(it)).collect();
    timed.sort_by(|a, b| b.cost.total_cmp(&a.cost));
    let total = timed.iter().map(|test| test.cost).sum::<f64>().max(f64::MIN_POSITIVE);
    let mut sum = 0.0;
    let entries = timed.into_iter().map(|test| {
        sum += test.cost;
        Slow {
            test: test.id.clone(),
            seconds: test.cost,
            share: test.cost / total,
            cumulative_share: sum / total,
        }
    });
    entries.collect()
}

/// The flaky tests, and the others that flip.
pub(super) fn unsteady(suite: &Suite, knows_edits: bool) -> (Vec<Unsteady>, Vec<Unsteady>) {
    let blank = Unsteady { flips_without_edit: knows_edits.then_some(0), ..Unsteady::default() };
    let mut all = vec![blank; suite.tests.len()];
    // By test, whether it last failed, and how many runs with edits there had then been.
    let mut latest: Vec<Option<(bool, u32)>> = vec![None; suite.tests.len()];
    let mut edits = 0;
    for run in &suite.history {
        edits += u32::from(!run.changed_files.is_empty());
        for outcome in run.outcomes.iter().filter(|outcome| outcome.status != Status::Skip) {
            let (tally, failed) = (&mut all[outcome.test as usize], outcome.status == Status::Fail);
            tally.runs += 1;
            tally.flaky += u32::from(outcome.status == Status::Flaky);
            tally.failed += u32::from(failed);
            let before = latest[outcome.test as usize].replace((failed, edits));
            tally.breaks += u32::from(failed && before.is_some_and(|(had_failed, _)| !had_failed));
            if let Some(flips) = &mut tally.flips_without_edit {
                *flips += u32::from(before == Some((!failed, edits)));
            }
        }
    }
    let is_unsteady =
        |it: &Unsteady| it.flaky > 0 || it.breaks >= MANY_BREAKS || it.flips_without_edit > Some(0);
    let named = all.into_iter().zip(&suite.tests).filter(|(tally, _)| is_unsteady(tally));
    let mut named: Vec<Unsteady> =
        named.map(|(tally, test)| Unsteady { test: test.id.clone(), ..tally }).collect();
    named.sort_by_key(|it| Reverse((it.flaky, it.flips_without_edit, it.breaks)));
    named.into_iter().partition(|it| it.flaky > 0)
}

pub(super) fn order_dependent(suite: &Suite, memory: Memory) -> Vec<OrderDependent> {
    let existing: FxHashSet<&str> = suite.tests.iter().map(|test| test.id.as_str()).collect();
    let entry = |KnownTest { name, restraint, .. }| {
        let cause = match restraint {
            Restraint::Free => return None,
            Restraint::Unmoved => "needs an earlier test",
            Restraint::Barrier => "is broken by other tests",
        };
        existing.contains(name.as_str()).then_some(OrderDependent { test: name, cause })
    };
    memory.tests.into_iter().filter_map(entry).collect()
}
