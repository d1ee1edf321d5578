//! Putting a trial's findings together as a suite.

use anyhow::Result;
use firstfail_core::{Change, Fault, Suite, TestIndex, make_set};
use rustc_hash::FxHashMap;

use super::attempt::Outcome;
use super::baseline::Baseline;
use super::{Candidate, reading};
use crate::Project;

/// A version's change holds all its patches that were tried in full, harmless ones too. Tests that
/// were set aside later on are taken out of `outcomes`.
pub fn suite(
    copy: &Project,
    baseline: &Baseline,
    candidates: &[Candidate],
    outcomes: &mut [Outcome],
) -> Result<Suite> {
    let mut suite = reading::suite(copy, &baseline.tests)?;
    let is_recorded = suite.coverage.is_some();
    for (test, &(seconds, is_estimate)) in suite.tests.iter_mut().zip(&baseline.times) {
        // A runner that times only groups has timed each test alone to record it.
        if !(is_estimate && is_recorded) {
            test.cost = seconds;
        }
    }
    let positions: FxHashMap<&String, TestIndex> =
        baseline.tests.iter().map(|test| &test.id).zip(0..).collect();
    for (candidate, outcome) in candidates.iter().zip(&mut *outcomes) {
        let Outcome::Revealed(ids) = outcome else { continue };
        ids.retain(|id| positions.contains_key(id));
        let mut tests: Vec<TestIndex> = ids.iter().map(|id| positions[id]).collect();
        make_set(&mut tests);
        if tests.is_empty() {
            *outcome = Outcome::Harmless;
            continue;
        }
        let change = Some(candidate.version.clone());
        suite.faults.push(Fault { id: candidate.name.clone(), tests, change, cost: None });
    }
    for version in suite.faults.iter().filter_map(|fault| fault.change.as_ref()) {
        if suite.changes.iter().any(|change| change.id == *version) {
            continue;
        }
        let parts = candidates.iter().zip(&*outcomes).filter(|(candidate, outcome)| {
            candidate.version == *version
                && matches!(outcome, Outcome::Revealed(_) | Outcome::Harmless)
        });
        let patches: Vec<_> = parts.flat_map(|(candidate, _)| &candidate.contents).collect();
        let edits = reading::edits(copy, &baseline.tests, &patches)?;
        suite.changes.push(Change { id: version.clone(), edits });
    }
    Ok(suite)
}
