//! Trying one patch.

use anyhow::Result;
use firstfail_core::{Fault, Hardness};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::Options;
use super::baseline::Baseline;
use super::pass::{Passes, Task, Verdict};
use super::reading;
use super::sweep::{Cut, sweep};
use super::workshop::Contents;

/// What came of a patch.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// These tests fail or hang with it, twice.
    Revealed(Vec<String>),
    /// No test notices it.
    Harmless,
    /// It does not fit the project's files, for this reason.
    DoesNotApply(String),
    /// The tests cannot be built or loaded with it.
    DoesNotBuild,
    /// It hangs the build, or more than a few tests.
    Hangs,
    /// Over a fifth of the tests reveal it, and the rest were not run.
    Trivial,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Attempt {
    pub outcome: Outcome,
    /// Tests that may do the same without the patch: they failed only once, or they hung.
    pub waverers: Vec<String>,
}

impl From<Outcome> for Attempt {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, waverers: Vec::new() }
    }
}

impl From<Cut> for Attempt {
    fn from(cut: Cut) -> Self {
        Self::from(match cut {
            Cut::DoesNotBuild => Outcome::DoesNotBuild,
            Cut::Hangs => Outcome::Hangs,
            Cut::FailureLimit => Outcome::Trivial,
        })
    }
}

pub fn attempt(
    passes: &Passes,
    options: &Options,
    baseline: &Baseline,
    contents: &Contents,
) -> Result<Attempt> {
    passes.workshop.with(contents, || {
        let tests = if options.only_affected {
            reading::affected(&passes.project, &baseline.tests)?
        } else {
            baseline.tests.iter().map(|test| test.id.clone()).collect()
        };
        let trusted: FxHashSet<String> = tests.iter().cloned().collect();
        let task = Task {
            tests: Some(tests),
            failure_limit: options.skips_trivial.then(|| fewest_for_trivial(baseline.tests.len())),
            patience: Some(baseline.patience(options.timeout)),
            ..Task::default()
        };
        let first = match sweep(passes, &task)? {
            Ok(first) => first,
            Err(cut) => return Ok(cut.into()),
        };
        let trusted = |verdict| first.with(verdict).filter(|&id| trusted.contains(id)).cloned();
        let mut failed: Vec<String> = trusted(Verdict::Fail).collect();
        let mut waverers: Vec<String> = trusted(Verdict::Flaky).collect();
        if !failed.is_empty() {
            let again = match sweep(
                passes,
                &Task { tests: Some(failed.clone()), failure_limit: None, ..task },
            )? {
                Ok(again) => again,
                Err(cut) => return Ok(cut.into()),
            };
            let confirmed: FxHashSet<&String> =
                again.with(Verdict::Fail).chain(again.with(Verdict::Hang)).collect();
            waverers.extend(failed.extract_if(.., |id| !confirmed.contains(id)));
        }
        failed.extend(trusted(Verdict::Hang));
        waverers.extend(trusted(Verdict::Hang));
        let outcome = if failed.is_empty() { Outcome::Harmless } else { Outcome::Revealed(failed) };
        Ok(Attempt { outcome, waverers })
    })
}

fn fewest_for_trivial(tests: usize) -> usize {
    let mut fault = Fault::default();
    while fault.hardness(tests) != Some(Hardness::Trivial) {
        fault.tests.push(0);
    }
    fault.tests.len()
}
