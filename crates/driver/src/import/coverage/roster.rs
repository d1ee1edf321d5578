//! The tests that coverage can be of.

use firstfail_core::history::Status;
use firstfail_store::{Fidelity, Footprint, KnownTest, Memory, RunRecord, TestLesson};
use rustc_hash::FxHashMap;

/// Those of the store, then those of the runs being imported.
#[derive(Default)]
pub struct Roster {
    pub ids: Vec<String>,
    /// No run has named any test, so the names in coverage reports are the only ids there are.
    pub is_open: bool,
    stored: Vec<KnownTest>,
    positions: FxHashMap<String, usize>,
    /// The newest verdicts in the runs being imported.
    verdicts: FxHashMap<usize, Status>,
}

impl Roster {
    pub fn new(memory: Memory, runs: &[RunRecord]) -> Self {
        let is_open = runs.is_empty() && memory.experience.runs == 0;
        let mut roster = Self { is_open, ..Self::default() };
        for test in &memory.tests {
            roster.add(test.name.clone());
        }
        roster.stored = memory.tests;
        for run in runs {
            run.outcomes.for_each(|id, outcome| {
                let test = roster.add(id.to_owned());
                roster.verdicts.insert(test, outcome.status);
            });
        }
        roster
    }

    /// The position of `id`, which may be new.
    pub fn add(&mut self, id: String) -> usize {
        *self.positions.entry(id).or_insert_with_key(|id| {
            self.ids.push(id.clone());
            self.ids.len() - 1
        })
    }

    /// A test without a verdict is taken to have passed, so that only later edits are pending.
    pub fn lesson(&self, test: usize, footprint: Footprint) -> TestLesson {
        let status = self.verdicts.get(&test).copied().unwrap_or(Status::Pass);
        let stored = self.stored.get(test);
        TestLesson {
            name: self.ids[test].clone(),
            runner: stored.and_then(KnownTest::runner).map(str::to_owned),
            file: stored.and_then(KnownTest::file).map(str::to_owned),
            container: stored.and_then(KnownTest::container).unwrap_or_default().to_owned(),
            status: Some(status),
            footprint: (status != Status::Skip).then_some(footprint),
            // Reports do not show the data files that a test read.
            fidelity: Fidelity::Opaque,
            ..TestLesson::default()
        }
    }
}
