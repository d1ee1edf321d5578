//! Evidence that needs no coverage: paths, names and files read.

use rustc_hash::FxHashMap;

use super::Context;
use crate::risk::hypothesis::{Cause, Hypothesis, Sink};
use crate::risk::kinship::last_name;
use crate::risk::parameters::{NAME_ALONE, NAMED, OWN_FILE};
use crate::risk::words::module_name;
use crate::{Edit, TestIndex};

pub(super) fn suspect<'a>(context: &Context<'a>, sink: Sink<'_, 'a>) {
    let Context { suite, change, lexicon, .. } = context;
    let readers: FxHashMap<&str, &[TestIndex]> =
        suite.reads.iter().map(|read| (read.path.as_str(), read.tests.as_slice())).collect();
    let is_covered = |edit: &Edit| {
        context.lines.as_ref().is_some_and(|lines| !lines.outlines.units(&edit.file).is_empty())
    };
    let all_recorded = (0..suite.tests.len() as TestIndex).all(|test| context.is_recorded(test));
    let mut residents = FxHashMap::<&str, Vec<TestIndex>>::default();
    if !(all_recorded && change.edits.iter().all(is_covered)) {
        for (test, index) in suite.tests.iter().zip(0..) {
            residents.entry(test.home()).or_default().push(index);
        }
    }
    for edit in change.edits.iter().filter(|edit| edit.alters_file()) {
        let file = edit.file.as_str();
        let words = lexicon.find(edit.names.iter().map(String::as_str).chain([module_name(file)]));
        let fault = |cause, weight, tests: &[TestIndex]| {
            let pending = tests.iter().filter(|&&test| edit.is_pending_for(test));
            let affinity = |&test| (test, (NAME_ALONE * lexicon.similarity(test, &words)).exp());
            context.fault(cause, weight, pending.map(affinity).collect())
        };
        if let Some(readers) = readers.get(file) {
            sink(fault(Cause::Reads(file), 1.0, readers));
        }
        if all_recorded && is_covered(edit) {
            continue;
        }
        // Where coverage knows both the file and the test, it has the better word.
        let mut guess = |mut hypothesis: Hypothesis<'a>| {
            if is_covered(edit) {
                hypothesis.chances.retain(|&(test, _)| !context.is_recorded(test));
            }
            sink(hypothesis);
        };
        // Some reports give a test's path from a source folder, not from the repository's root.
        let mut tails =
            [file].into_iter().chain(file.match_indices('/').map(|(at, _)| &file[at + 1..]));
        if let Some(own) = tails.find_map(|tail| residents.get(tail)) {
            let is_named = |test: &TestIndex| {
                let function = suite.tests[*test as usize].function();
                edit.names.iter().any(|name| last_name(name) == function)
            };
            let edited: Vec<TestIndex> = own.iter().copied().filter(is_named).collect();
            guess(fault(Cause::Edited, 1.0, &edited));
            guess(fault(Cause::OwnFile(file), OWN_FILE, own));
        }
        guess(fault(Cause::Words(file), NAMED, &lexicon.holders(&words)));
    }
}
