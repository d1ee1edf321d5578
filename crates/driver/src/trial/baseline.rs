//! What the runs without a patch say: which tests can be trusted, and what they cost.

use firstfail_runners::ListedTest;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::journal::{Journal, Step, sweeps};
use super::pass::{Entry, Verdict, Waits};
use crate::knowledge::median;

/// A wait counts as a hang at this many times the longest without a patch, plus the margin.
const PATIENCE_FACTOR: f64 = 5.0;
const PATIENCE_MARGIN: f64 = 10.0;

/// Why a test is not in the suite.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unfit {
    /// It both passed and failed without a patch.
    Flaky,
    /// It fails in reverse order, and only then.
    OrderDependent,
    /// It never passed.
    Failing,
    /// Its id differs from run to run.
    Unlisted,
    /// The runner skips it.
    Skipped,
}

pub struct Baseline {
    /// In native order.
    pub tests: Vec<ListedTest>,
    /// By test: its median time, and whether the runner only estimated it.
    pub times: Vec<(f64, bool)>,
    pub unfit: Vec<(String, Unfit)>,
    /// The longest.
    pub waits: Waits,
}

impl Baseline {
    pub fn of(journal: &Journal) -> Self {
        let mut verdicts: FxHashMap<&str, Vec<(Verdict, bool)>> = FxHashMap::default();
        let rechecks = journal.steps.iter().filter_map(|step| match step {
            Step::Rechecked(sweep) => Some((sweep, false)),
            _ => None,
        });
        for (sweep, is_reversed) in sweeps(&journal.steps).chain(rechecks) {
            for entry in &sweep.entries {
                verdicts
                    .entry(&entry.id)
                    .or_default()
                    .extend(entry.verdict.map(|verdict| (verdict, is_reversed)));
            }
        }
        let mut timings: FxHashMap<&str, Vec<&Entry>> = FxHashMap::default();
        for (sweep, _) in sweeps(journal.since(|step| matches!(step, Step::Retimed))) {
            sweep
                .entries
                .iter()
                .for_each(|entry| timings.entry(&entry.id).or_default().push(entry));
        }
        let all: Vec<_> = sweeps(&journal.steps).map(|(sweep, _)| sweep).collect();
        let waits = all.iter().fold(Waits::default(), |waits, sweep| waits.or_longer(sweep.waits));
        let mut baseline = Self { tests: Vec::new(), times: Vec::new(), unfit: Vec::new(), waits };
        for Entry { id, file, container, .. } in
            all.iter().take(1).flat_map(|sweep| sweep.entries.clone())
        {
            if let Some(unfit) = judge(&verdicts[id.as_str()], all.len()) {
                baseline.unfit.push((id, unfit));
                continue;
            }
            let timings = timings.get(id.as_str()).map_or(&[][..], Vec::as_slice);
            let is_estimate = timings.iter().all(|entry| entry.is_estimate);
            let best = timings.iter().filter(|entry| entry.is_estimate == is_estimate);
            let seconds = median(best.map(|entry| entry.seconds).collect()).unwrap_or_default();
            baseline.times.push((seconds, is_estimate));
            baseline.tests.push(ListedTest { id, file, container, ..ListedTest::default() });
        }
        baseline
    }

    /// How long to wait for news, given the user's `timeout` for one test.
    pub fn patience(&self, timeout: Option<f64>) -> Waits {
        let silence = timeout.unwrap_or(PATIENCE_MARGIN + PATIENCE_FACTOR * self.waits.silence);
        Waits { start: silence + PATIENCE_FACTOR * self.waits.start, silence }
    }
}

/// Each verdict comes with whether the order was reversed.
fn judge(verdicts: &[(Verdict, bool)], sweeps: usize) -> Option<Unfit> {
    let has = |wanted| verdicts.iter().any(|&(verdict, _)| verdict == wanted);
    let fails_only_reversed =
        |&(verdict, is_reversed): &(Verdict, bool)| (verdict != Verdict::Pass) == is_reversed;
    if verdicts.len() < sweeps {
        Some(Unfit::Unlisted)
    } else if verdicts.iter().all(|&(verdict, _)| verdict == Verdict::Pass) {
        None
    } else if verdicts.iter().all(|&(verdict, _)| verdict == Verdict::Skip) {
        Some(Unfit::Skipped)
    } else if !has(Verdict::Pass) && !has(Verdict::Flaky) {
        Some(Unfit::Failing)
    } else if verdicts.iter().all(fails_only_reversed) {
        Some(Unfit::OrderDependent)
    } else {
        Some(Unfit::Flaky)
    }
}
