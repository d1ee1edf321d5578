//! Dividing a subject's faults among its versions.

use rustc_hash::FxHashSet;

use super::{Design, Facts, FaultCounts, Subject};
use crate::{Change, Fault, Level, LineKind, Suite};

/// A version, before it is measured.
pub(super) struct Draft<'a> {
    pub name: &'a str,
    /// `None` where only the version's name is known, and not what changed.
    pub change: Option<&'a Change>,
    /// Positions in the suite's faults.
    pub faults: Vec<usize>,
}

/// By fault, whether an earlier one of its change has just the same tests. No order can tell the
/// two apart, so they are one piece of evidence.
pub(super) fn twins(suite: &Suite) -> Vec<bool> {
    let mut seen = FxHashSet::default();
    suite
        .faults
        .iter()
        .map(|it| !it.tests.is_empty() && !seen.insert((&it.change, &it.tests)))
        .collect()
}

/// The versions that have a revealed fault. A fault that names no change is in all of them.
pub(super) fn drafts<'a>(suite: &'a Suite, design: &Design) -> Vec<Draft<'a>> {
    let all = || 0..suite.faults.len();
    let of_change = |change: &'a Change| {
        let is_in =
            |&at: &usize| suite.faults[at].change.as_ref().is_none_or(|id| *id == change.id);
        Draft { name: &change.id, change: Some(change), faults: all().filter(is_in).collect() }
    };
    let alone = |(at, fault): (usize, &'a Fault)| {
        let change = suite.change(fault.change.as_deref()).ok().flatten();
        Draft { name: &fault.id, change, faults: vec![at] }
    };
    let mut drafts: Vec<Draft> = match suite.changes.as_slice() {
        _ if design.each_fault => {
            let twins = twins(suite);
            suite.faults.iter().enumerate().filter(|&(at, _)| !twins[at]).map(alone).collect()
        }
        [] => vec![Draft { name: "", change: None, faults: all().collect() }],
        changes => changes.iter().map(of_change).collect(),
    };
    drafts.retain(|draft| draft.faults.iter().any(|&at| !suite.faults[at].tests.is_empty()));
    for draft in &mut drafts {
        draft.change = draft.change.filter(|change| !change.edits.is_empty());
    }
    drafts
}

impl Draft<'_> {
    pub fn changed_lines(&self) -> Option<usize> {
        let lines = self.change?.edits.iter().flat_map(|edit| &edit.lines);
        Some(lines.filter(|line| line.kind != LineKind::Dependent).count())
    }

    pub fn counts(&self, suite: &Suite) -> FaultCounts {
        FaultCounts::of(self.faults.iter().map(|&at| suite.faults[at].hardness(suite.tests.len())))
    }
}

pub(super) fn facts(Subject { name, suite }: &Subject) -> Facts {
    let covered_at = |level| suite.coverage_at(level).ok().map(|rows| rows.used_columns());
    Facts {
        name: name.clone(),
        tests: suite.tests.len(),
        statements: suite.statement_count().or_else(|| covered_at(Level::Statement)),
        functions: covered_at(Level::Function),
        operations: suite.profile.as_ref().map(|profile| profile.operations.len()),
        cost: suite.costs().iter().sum(),
        has_costs: suite.tests.iter().any(|test| test.cost != 1.0),
        faults: FaultCounts::of(suite.faults.iter().map(|it| it.hardness(suite.tests.len()))),
    }
}
