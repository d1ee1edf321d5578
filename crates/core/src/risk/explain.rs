//! The terms behind a rank, and the changed lines that no test reaches.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::evidence::{self, Past};
use super::hypothesis::{Cause, Hypothesis, Place};
use super::kinship::Families;
use super::sites::Outlines;
use crate::history::{Experience, Track};
use crate::{Change, LineKind, Suite, TestIndex, make_set};

/// One term of a test's gain.
#[derive(Debug, Clone, PartialEq)]
pub struct Reason<'a> {
    /// What may be broken.
    pub cause: Cause<'a>,
    /// The cause's weight times the test's chance of exposing it, before any test has passed.
    pub gain: f64,
}

/// For each of `tests`, its reasons, strongest first, and the track that history's reasons cite.
pub fn explain<'a>(
    suite: &'a Suite,
    change: Option<&'a Change>,
    experience: &Experience,
    tests: &[TestIndex],
) -> Vec<(Vec<Reason<'a>>, Track)> {
    let families = Families::new(&suite.tests);
    let past = Past::new(experience, suite.tests.len(), &families);
    let mut reasons: FxHashMap<TestIndex, Vec<Reason>> =
        tests.iter().map(|&test| (test, Vec::new())).collect();
    let mut note = |Hypothesis { cause, weight, chances, .. }: Hypothesis<'a>| {
        for (test, chance) in chances {
            if let Some(reasons) = reasons.get_mut(&test) {
                merge(reasons, Reason { cause, gain: weight * chance });
            }
        }
    };
    evidence::gather(suite, change, &families, &past, &mut note);
    reasons.values_mut().for_each(|reasons| reasons.sort_by(|a, b| b.gain.total_cmp(&a.gain)));
    tests.iter().map(|test| (reasons[test].clone(), past.track(*test))).collect()
}

/// Makes one reason of all that concern the same function or the same cause.
fn merge<'a>(reasons: &mut Vec<Reason<'a>>, new: Reason<'a>) {
    use Cause::{ChangedFunction, ChangedLines, DependentLines};
    for old in reasons.iter_mut().rev() {
        match (&mut old.cause, &new.cause) {
            (ChangedLines(a, lines), ChangedLines(b, more))
            | (DependentLines(a, lines), DependentLines(b, more))
                if a == b =>
            {
                *lines += more;
            }
            (ChangedLines(a, _), ChangedFunction(b)) if a == b => {}
            (a, b) if a == b => {}
            _ => continue,
        }
        old.gain += new.gain;
        return;
    }
    reasons.push(new);
}

/// Changed lines that no recorded test runs, and that do not run at load time either.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gap<'a> {
    /// Where they lie.
    pub place: Place<'a>,
    /// Ascending. Empty for a whole file that no test is known to run or read.
    pub lines: Vec<u32>,
}

/// The parts of `change` that no test covers; `None` if the suite's coverage cannot tell.
pub fn gaps<'a>(suite: &'a Suite, change: &'a Change) -> Option<Vec<Gap<'a>>> {
    let counts = suite.coverage.as_ref().filter(|rows| !rows.items().is_empty())?.column_counts();
    let outlines = Outlines::new(suite, suite.source.as_ref()?, change);
    let is_run = |unit| {
        counts.get(unit as usize).is_some_and(|&count| count > 0) || outlines.runs_at_load(unit)
    };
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
