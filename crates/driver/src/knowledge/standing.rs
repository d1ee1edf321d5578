//! What the pending change means for each test: whether to run it, and whether to record it again.

use firstfail_core::history::Status;
use firstfail_store::Fidelity;

use super::changes::Baseline;
use super::{Knowledge, View, reach};

/// One test's standing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Standing {
    /// Its last pass may no longer hold.
    pub is_affected: bool,
    /// How far its stored coverage describes what it runs today.
    pub fidelity: Fidelity,
    pub needs_recording: bool,
}

/// The standing of each test of a view.
pub struct Standings {
    pub tests: Vec<Standing>,
    /// A changed file that had to be taken to affect every test.
    pub unbounded: Option<String>,
}

impl Knowledge {
    pub fn standings(&self, view: &View) -> Standings {
        let mut tests: Vec<Standing> =
            view.known.iter().map(|&known| self.standing_without_change(known)).collect();
        let mut unbounded = None;
        for (&baseline, compared) in view
            .compared
            .iter()
            .filter(|&(&baseline, _)| self.changes.since(baseline).next().is_some())
        {
            let reached = reach::reached(self, view, baseline);
            unbounded = unbounded.or(reached.as_ref().err().map(|&path| path.to_owned()));
            for test in compared.iter().map(|&test| test as usize) {
                let is_reached = reached.as_ref().map_or(true, |reached| reached(test));
                let standing = &mut tests[test];
                standing.is_affected |= is_reached || standing.fidelity != Fidelity::Complete;
                if is_reached && baseline != Baseline::Git {
                    standing.fidelity = Fidelity::Outdated;
                    standing.needs_recording = !self.is_usually_skipped(view.known[test]);
                }
            }
        }
        Standings { tests, unbounded }
    }

    fn standing_without_change(&self, known: Option<usize>) -> Standing {
        let state = known
            .and_then(|known| self.memory.tests[known].state.as_ref())
            .filter(|state| state.is_own);
        let has_passed = known.is_some_and(|known| {
            matches!(self.pasts[known].last_status, Some(Status::Pass) | None)
        });
        let fidelity = state.map_or(Fidelity::Outdated, |state| state.fidelity);
        Standing {
            is_affected: !has_passed || state.is_none_or(|state| state.passed_on.is_none()),
            fidelity,
            needs_recording: fidelity == Fidelity::Outdated && !self.is_usually_skipped(known),
        }
    }

    /// Waiting to record such a test would keep instrumentation on in every run.
    fn is_usually_skipped(&self, known: Option<usize>) -> bool {
        known.is_some_and(|known| self.pasts[known].last_status == Some(Status::Skip))
    }

    /// Whether any test may need recording, as far as can be told before the tests are listed.
    pub fn may_need_recording(&self) -> bool {
        let mut listed_before = (0..self.memory.tests.len())
            .filter(|&known| self.is_listed_by_runner(known))
            .peekable();
        listed_before.peek().is_none()
            || !self.changes.files.is_empty()
            || listed_before.any(|known| self.standing_without_change(Some(known)).needs_recording)
    }

    /// Tests of other runners, and those that only reports name, are none of this run's business.
    fn is_listed_by_runner(&self, known: usize) -> bool {
        let test = &self.memory.tests[known];
        test.runner.is_some() && test.runner == self.runner
    }
}
