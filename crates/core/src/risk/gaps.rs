//! The changed lines that no test reaches.

use std::collections::BTreeMap;

use super::hypothesis::Place;
use super::sites::Outlines;
use crate::{Change, LineKind, Suite, TestIndex, make_set};

/// Changed lines that no recorded test runs, and that do not run at load time either.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gap<'a> {
    /// Where they lie.
    pub place: Place<'a>,
    /// Ascending. Empty for a whole file that no test is known to run or read.
    pub lines: Vec<u32>,
}

/// The parts of `change` that no test covers; `None` if the suite's coverage cannot tell, as while
/// some tests have yet to run.
pub fn gaps<'a>(suite: &'a Suite, change: &'a Change) -> Option<Vec<Gap<'a>>> {
    let (coverage, source) = suite.coverage_in_source()?;
    let experience = suite.experience();
    let is_unknown =
        |test| experience.is_new(&experience.track(test)) && !coverage.is_recorded(test);
    if (0..suite.tests.len() as TestIndex).any(is_unknown) {
        return None;
    }
    let counts = coverage.sums_by_unit(source.units.len(), |_| 1);
    let outlines = Outlines::new(suite, source, change);
    let is_run = |unit| counts[unit as usize] > 0 || outlines.runs_at_load(unit);
    let mut gaps = BTreeMap::<(&str, &str), Vec<u32>>::new();
    for edit in change.edits.iter().filter(|edit| edit.alters_file()) {
        let is_read =
            suite.reads.iter().any(|read| read.path == edit.file && !read.tests.is_empty());
        let units = outlines.units(&edit.file);
        if units.is_empty() || edit.lines.is_empty() {
            if !is_read && !units.iter().any(|&unit| is_run(unit)) {
                gaps.entry((&edit.file, "")).or_default();
            }
            continue;
        }
        for (function, sites) in outlines.locate(edit).functions {
            for sites in sites.chunk_by(|a, b| a.line == b.line) {
                let line = sites[0].line;
                if line.kind != LineKind::Dependent && !sites.iter().any(|site| is_run(site.unit)) {
                    let place = (edit.file.as_str(), outlines.function_name(function));
                    gaps.entry(place).or_default().push(line.line);
                }
            }
        }
    }
    let gap = |((file, function), mut lines)| {
        make_set(&mut lines);
        Gap { place: Place { file, function }, lines }
    };
    Some(gaps.into_iter().map(gap).collect())
}
