//! What the pending change means for each test: whether to run it, and whether to record it again.

use firstfail_core::history::Status;
use firstfail_core::{ChangedLine, Edit, LineKind, TestIndex};
use firstfail_runners::Footprint;
use firstfail_store::Fidelity;
use rustc_hash::FxHashSet;

use super::changes::{Baseline, FileChange};
use super::{Knowledge, View, reach, site};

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
    /// Unless it `selects`, every test counts as affected: following a result to all who may use it
    /// takes a look at every line of the project.
    pub fn standings(&self, view: &View, selects: bool) -> Standings {
        let mut tests: Vec<Standing> =
            view.known.iter().map(|&known| self.standing_without_change(known)).collect();
        let mut unbounded = None;
        for (&baseline, compared) in view
            .compared
            .iter()
            .filter(|&(&baseline, _)| self.changes.since(baseline).next().is_some())
        {
            let reached = reach::reached(self, view, baseline, selects && view.shares_results);
            unbounded = unbounded.or(reached.at_all.as_ref().err().map(|&path| path.to_owned()));
            for test in compared.iter().map(|&test| test as usize) {
                let is_in = |tests: &Result<Vec<bool>, &str>| {
                    tests.as_ref().map_or(true, |tests| tests[test])
                };
                let standing = &mut tests[test];
                standing.is_affected |=
                    is_in(&reached.at_all) || standing.fidelity != Fidelity::Complete;
                if is_in(&reached.directly) && baseline != Baseline::Git {
                    standing.fidelity = Fidelity::Outdated;
                    standing.needs_recording = !self.is_usually_skipped(view.known[test]);
                }
            }
        }
        // Nothing tells whether a file is as it was on another machine that withheld its digest.
        for (baseline, compared) in &view.compared {
            let mut withheld = self.changes.withheld.get(baseline).into_iter().flatten();
            if let Some(path) = withheld.find(|path| !self.affects_none.matches(path)) {
                unbounded.get_or_insert_with(|| path.clone());
                compared.iter().for_each(|&test| tests[test as usize].is_affected = true);
            }
        }
        tests.iter_mut().for_each(|standing| standing.is_affected |= !selects);
        Standings { tests, unbounded }
    }

    fn standing_without_change(&self, known: Option<usize>) -> Standing {
        let state = known
            .and_then(|known| self.memory.tests[known].state.as_ref())
            .filter(|state| state.is_own);
        let has_passed =
            known.is_some_and(|known| matches!(self.last_status(known), Some(Status::Pass) | None));
        let fidelity = state.map_or(Fidelity::Outdated, |state| state.fidelity);
        Standing {
            is_affected: !has_passed || state.is_none_or(|state| state.passed_on.is_none()),
            fidelity,
            needs_recording: fidelity == Fidelity::Outdated && !self.is_usually_skipped(known),
        }
    }

    /// Waiting to record such a test would keep instrumentation on in every run.
    fn is_usually_skipped(&self, known: Option<usize>) -> bool {
        known.is_some_and(|known| self.last_status(known) == Some(Status::Skip))
    }

    /// Whether any test may need recording, as far as can be told before the tests are listed.
    pub fn may_need_recording(&self) -> bool {
        let needs_recording = |known| self.standing_without_change(Some(known)).needs_recording;
        !self.changes.files.is_empty()
            || self.runners_tests().next().is_none()
            || self.runners_tests().any(needs_recording)
    }

    /// Whether what is known to run at load time still holds: every change lies inside a function
    /// that only tests run, and every test has been recorded before.
    pub fn knows_load_time(&self) -> bool {
        let is_inside_functions = |change: &FileChange| {
            let is_inside = |hunk| {
                self.code
                    .file(&change.path)
                    .and_then(|file| site::functions(&self.code, file, hunk))
                    .is_some()
            };
            !change.hunks.is_empty() && change.hunks.iter().all(is_inside)
        };
        self.code.load_time().next().is_some()
            && self.changes.files.iter().all(is_inside_functions)
            && self.runners_tests().all(|known| {
                self.was_recorded(known)
                    || self.memory.tests[known].unrecordable
                    || self.is_usually_skipped(Some(known))
            })
    }

    /// Whether a test has coverage from this configuration, however old.
    pub fn was_recorded(&self, known: usize) -> bool {
        self.memory.tests[known]
            .state
            .as_ref()
            .is_some_and(|state| state.is_own && state.coverage.is_some())
    }

    /// Whether a test is new, or ran changed code: by its stored coverage, or by `fresh`.
    pub fn touches_change(&self, view: &View, test: TestIndex, fresh: Option<&Footprint>) -> bool {
        let code = &self.code;
        let is_new = view.known[test as usize].is_none() && self.last_snapshot().is_some();
        let file = view.suite.tests[test as usize].file.as_deref();
        let is_own = |edit: &Edit| Some(edit.file.as_str()) == file && edit.alters_file();
        if view.change().edits.iter().any(|edit| {
            (is_new && is_own(edit)) || (edit.is_pending_for(test) && ran_lines_of(edit, fresh))
        }) {
            return true;
        }
        let Some(known) = view.models[test as usize] else { return false };
        let entered: FxHashSet<u32> = code
            .units_of(self.coverage(known))
            .into_iter()
            .map(|unit| code.function(unit))
            .collect();
        let is_touched = |edit: &Edit| {
            let function_at = |line: u32| {
                Some(code.function(code.units_at(code.file(&edit.file)?, 0..line + 1).next_back()?))
            };
            edit.lines
                .iter()
                .filter_map(|changed| function_at(changed.line))
                .any(|function| entered.contains(&function))
                || self.reads(known).any(|path| path == edit.file)
        };
        view.change().edits.iter().filter(|edit| edit.is_pending_for(test)).any(is_touched)
    }
}

fn ran_lines_of(edit: &Edit, footprint: Option<&Footprint>) -> bool {
    let lines = footprint.and_then(|footprint| footprint.lines.get(&edit.file));
    let line_of =
        |changed: &ChangedLine| changed.line + u32::from(changed.kind == LineKind::InsertedAfter);
    lines.is_some_and(|lines| edit.lines.iter().any(|changed| lines.contains(&line_of(changed))))
}
